/* A result by its writes, for a target that has `writes`. */
#ifndef IDEMRIG_REPORTS_WRITES_H
#define IDEMRIG_REPORTS_WRITES_H

#include <jansson.h>
#include <stdbool.h>

/* How reports and --write name the target's own `write` beside those of `writes`. */
#define PLAIN_WRITE "write"

#define UNUSED_MEANING "set in the target, used by no scenario"

/* The write of a scenario's result, or of a baseline's entry. */
const char *write_of(const json_t *object);

/* "kill-anywhere", or "payouts/kill-anywhere" under `writes`, for either of those. Interned. */
const char *scenario_label(const json_t *object);

/* The result of that scenario on that write, or NULL. Borrowed. */
json_t *result_find(const json_t *result, const char *write, const char *id);

bool result_has_writes(const json_t *result);

/*
 * For each write by name, a result that has only its "scenarios" and what was "learned" of it. A
 * new object, with one member for a target without `writes`.
 */
json_t *result_split(const json_t *result);

/*
 * Some of the members of `parts` (result_split) in words, such as "orders, refunds" or "all but
 * payouts". It is empty for all of them. The caller frees.
 */
char *writes_in_words(const json_t *names, json_t *parts);

/* The settings that no scenario used, as a new array of texts such as "refused (of orders)". */
json_t *result_unused(const json_t *result);

/*
 * The table of writes, as a new array of rows of texts. The first row is the heading. There is a
 * column for each cause, which counts the scenarios that show it.
 */
json_t *writes_table(const json_t *result);

#endif
