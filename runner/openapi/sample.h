/*
 * Makes up a value that a schema allows, starting from an example if there is one. Its strings and
 * names are templates (template.h) that give the file's text as it is, braces included.
 */
#ifndef IDEMRIG_RUNNER_OPENAPI_SAMPLE_H
#define IDEMRIG_RUNNER_OPENAPI_SAMPLE_H

#include "harness/base/list.h"
#include "runner/openapi/merged_schema.h"

/* A place in a sample where a string or a number stands, or an optional one could. */
struct slot {
    char *pointer;
    char *name;           /* of its member; an item has that of its list */
    struct facets facets; /* with a type other than SCHEMA_ANY */
    bool is_filled;
    bool is_required;
    bool is_made_up; /* as opposed to taken from the file */
};

struct sample {
    json_t *value;
    struct list slots; /* of struct slot */
    bool is_cut_short; /* it lacks a required member that would have gone on for ever */
};

/* Zeroed, it gives the required members alone, from their own examples and the first branches. */
struct sample_style {
    const json_t *example; /* of the whole value, or NULL */
    size_t branch;
    bool ignores_examples; /* those within the schema */
    bool fills_optional;   /* members too, near the top of the member "body" */
};

enum { LARGEST_SAMPLE = 32 << 10 };

/*
 * A schema that contains itself gives a finite value. NULL if the value would be too large, or
 * needs a reference that leads nowhere. `dead_end` then gets the holder of that reference, or NULL.
 */
struct sample *sample_new(const struct references *references, const json_t *schema,
                          const struct sample_style *style, const json_t **dead_end);
void sample_free(struct sample *sample);

#endif
