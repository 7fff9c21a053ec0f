/*
 * An OpenAPI file, the files beside it that it refers to, and where each `$ref` in them leads. All
 * references are resolved while loading, so later code meets none that is circular.
 *
 * Two kinds lead nowhere. One that is neither a fragment nor a relative path is *remote*, and is
 * never fetched. One that names something missing is *broken*. Published files have those in parts
 * that no write needs, so it is for the caller to refuse one.
 */
#ifndef IDEMRIG_RUNNER_OPENAPI_REFERENCES_H
#define IDEMRIG_RUNNER_OPENAPI_REFERENCES_H

#include "harness/input/document.h"

struct references;

/* Takes over `document`, on failure too. NULL, with the place of the mistake, on a bad file. */
struct references *references_resolve(struct document *document, struct error *error);
void references_free(struct references *references);

/* What the `$ref` of `value` names. NULL if it has none, or one that leads nowhere. Borrowed. */
const json_t *references_step(const struct references *references, const json_t *value);

/*
 * The value at the end of a chain of references, which is `value` itself if it has no `$ref`. If
 * the result still has a `$ref`, that one leads nowhere. Borrowed.
 */
const json_t *references_follow(const struct references *references, const json_t *value);

bool references_is_broken(const struct references *references, const json_t *holder);

/* Says why the `$ref` of `holder` leads nowhere, with its place if it is broken. Returns false. */
bool references_explain(const struct references *references, const json_t *holder,
                        struct error *error);

/* How many are broken. If any is, `first` explains the first. */
size_t references_count_broken(const struct references *references, struct error *first);

/* A key for a value's identity, for JSON objects that serve as sets and tables. */
struct identity {
    char text[24];
};
struct identity identity_of(const json_t *value);

#endif
