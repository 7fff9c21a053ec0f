/* What an unquoted scalar means under YAML 1.2's core schema, which libyaml leaves to its user. */
#ifndef IDEMRIG_INPUT_YAML_SCALAR_H
#define IDEMRIG_INPUT_YAML_SCALAR_H

#include <jansson.h>

/* A new value, or NULL for a number that is too large to hold. `no` and `on` stay text. */
json_t *yaml_scalar_value(const char *text);

#endif
