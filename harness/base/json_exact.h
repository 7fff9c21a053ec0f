/*
 * JSON from a subject, whose numbers may be too large for jansson: an unsigned 64-bit id, say, or
 * 1e999. Each such number is kept as it was written, inside a stand-in object. Stand-ins compare
 * with json_equal, and become numbers again when the value is written out.
 */
#ifndef IDEMRIG_BASE_JSON_EXACT_H
#define IDEMRIG_BASE_JSON_EXACT_H

#include <jansson.h>

/* Any JSON value as a new reference, or NULL. Strings may hold a NUL. */
json_t *json_load_exact(const char *text, size_t size);

/* For JSON that a person typed: here a stand-in keeps each decimal that a double would round. */
json_t *json_load_keeping_decimals(const char *text);

/* json_dumps for any value, with more of jansson's flags in `layout`. The caller frees. */
char *json_dump_exact(const json_t *value, size_t layout);

/* The text of a number that has a stand-in, borrowed; NULL for any other value. */
const char *json_large_number(const json_t *value);

#endif
