/* The JSON Schema keywords that judge one value, whatever its parts, and the words for them. */
#ifndef IDEMRIG_INPUT_SCHEMA_VALUE_H
#define IDEMRIG_INPUT_SCHEMA_VALUE_H

#include "harness/base/text.h"

#include <jansson.h>

/* `type` alone, or the types of `enum` and `const`. */
bool schema_type_fits(const json_t *rule, const json_t *value);

/* `type`, `enum`, `const`, `minimum`, `maximum`, `pattern`, `format` and the limits on size. */
bool schema_value_fits(const json_t *rule, const json_t *value);

/* Adds to the array `phrases` what the rule expects: its `title`, or words for its keywords. */
void schema_expectations(const json_t *rule, json_t *phrases);

/* Adds an array of phrases as "a, b or c". */
void schema_list_phrases(const json_t *phrases, struct buffer *out);

/* Adds "a list", "the number 60" and so on. */
void schema_describe(const json_t *value, struct buffer *out);

#endif
