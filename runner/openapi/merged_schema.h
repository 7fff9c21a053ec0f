/*
 * What several JSON Schemas ask of one value, together: with `$ref` and `allOf` merged in, and one
 * branch of each `oneOf` and `anyOf`. Both dialects are read, that of OpenAPI 3.0 and that of 3.1.
 * Conditions (`not`, `if`) are passed over, since the server has the last word on a request.
 */
#ifndef IDEMRIG_RUNNER_OPENAPI_MERGED_SCHEMA_H
#define IDEMRIG_RUNNER_OPENAPI_MERGED_SCHEMA_H

#include "runner/openapi/references.h"

enum schema_type {
    SCHEMA_ANY,
    SCHEMA_STRING,
    SCHEMA_INTEGER,
    SCHEMA_NUMBER,
    SCHEMA_BOOLEAN,
    SCHEMA_ARRAY,
    SCHEMA_OBJECT,
};

/*
 * What is asked of a value that has no parts. It borrows from the file, and what is unsaid is NULL.
 */
struct facets {
    enum schema_type type;
    const char *format;
    const char *pattern;
    const char *description;
    const json_t *choice; /* the `const`, or a value that every `enum` allows */
    const json_t *example;
    double minimum, maximum; /* infinite if there is none */
    bool excludes_minimum, excludes_maximum;
    double multiple_of; /* 0 if there is none */
    size_t min_length, max_length;
};

struct merged_schema {
    struct facets facets;
    bool is_read_only;
    bool is_nullable;
    const json_t *dead_end; /* a part whose reference leads nowhere */

    json_t *properties; /* an array of schemas for each name */
    json_t *required;   /* as keys */
    json_t *others;     /* an array: the schemas of members that have no name here */
    size_t min_properties;

    json_t *items;             /* an array of schemas */
    const json_t *first_items; /* `prefixItems` */
    size_t min_items, max_items;

    const char *tag_name; /* a discriminator's member, and the value that names this branch */
    const char *tag;
    size_t branches; /* how many ways there were to choose branches */
    size_t work;     /* the schemas and members that were looked at */
};

/* `schemas` is an array. `branch` counts through the ways to choose, and wraps round. */
struct merged_schema schemas_merge(const struct references *references, const json_t *schemas,
                                   size_t branch);
void merged_schema_release(struct merged_schema *schema);

#endif
