/* A result (docs/results.md) has one part for each write of its target. */
#ifndef IDEMRIG_JUDGE_PARTS_H
#define IDEMRIG_JUDGE_PARTS_H

#include <jansson.h>

/* How reports and --write name the target's own `write` beside those of `writes`. */
#define PLAIN_WRITE "write"

/* The write of a scenario's result, or of a baseline's entry. */
const char *write_of(const json_t *object);

/* The result of that scenario on that write, or NULL. Borrowed. */
json_t *result_find(const json_t *result, const char *write, const char *id);

/*
 * For each write by name, a result that has only its "scenarios" and what was "learned" of it. A
 * new object, with one member for a target without `writes`.
 */
json_t *result_split(const json_t *result);

#endif
