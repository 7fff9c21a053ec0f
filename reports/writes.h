/* How reports tell writes apart, for a target that has `writes`. */
#ifndef IDEMRIG_REPORTS_WRITES_H
#define IDEMRIG_REPORTS_WRITES_H

#include "harness/judge/parts.h"

#include <stdbool.h>

#define UNUSED_MEANING "set in the target, used by no scenario"

/* "kill-anywhere", or "payouts/kill-anywhere" under `writes`, for either of those. Interned. */
const char *scenario_label(const json_t *object);

bool result_has_writes(const json_t *result);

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
