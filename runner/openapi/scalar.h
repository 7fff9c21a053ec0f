/* Makes up a string, a number or a boolean that a schema allows and a server is likely to take. */
#ifndef IDEMRIG_RUNNER_OPENAPI_SCALAR_H
#define IDEMRIG_RUNNER_OPENAPI_SCALAR_H

#include "runner/openapi/merged_schema.h"

/*
 * A new value for the member `name`. `ordinal` is 0 but for the later items of a list, which may
 * have to differ. The caller has seen to it that `min_length` is of a sensible size.
 */
json_t *scalar_sample(const struct facets *facets, const char *name, size_t ordinal);

/* The format of a string. Where the schema names none, a name such as `email` may. Else NULL. */
const char *scalar_format(const struct facets *facets, const char *name);

#endif
