/* What a run saw of how a server handles keys: its stores, and its design in a paragraph. */
#ifndef IDEMRIG_DIAGNOSIS_DESIGN_H
#define IDEMRIG_DIAGNOSIS_DESIGN_H

#include <jansson.h>
#include <stdbool.h>

/* Borrowed from what was learned. Each is a step of a write, or NULL if none was seen. */
struct design {
    const json_t *claim;
    const json_t *write;
    const json_t *keys; /* the claim, or else another step at the store of keys */
};

/* `learned` is that member of a result, for one write. It may be NULL. */
struct design design_read(const json_t *learned);

bool design_has_two_stores(const struct design *design);

/* What the patterns of `fixes` ask about: `keys`, `stores` and the habits. A new object. */
json_t *design_words(const struct design *design, const json_t *habits);

/* The file or service that the step changes, in words. */
const char *design_store_of(const json_t *step);

/* NULL if nothing was seen. The caller frees. */
char *design_describe(const json_t *learned, const json_t *habits);

#endif
