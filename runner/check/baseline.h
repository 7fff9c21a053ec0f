/*
 * What a gate lets through. A baseline is an object with two arrays of entries, as in its file:
 * "known" for findings, and "accepted" for scenarios that were not decided.
 */
#ifndef IDEMRIG_RUNNER_CHECK_BASELINE_H
#define IDEMRIG_RUNNER_CHECK_BASELINE_H

#include "harness/base/error.h"

#include <jansson.h>

/* New baselines. The second is NULL on a bad file. */
json_t *baseline_new(void);
json_t *baseline_load(const char *path, struct error *error);

bool baseline_save(const char *path, const json_t *baseline, struct error *error);

/*
 * Marks a check's result. A listed finding gets its entry's reason as "known", and a listed
 * scenario gets it as "accepted". The result gets a "baseline" with the "stale" entries.
 * `baseline` may be NULL, which only removes the marks that the result came with.
 */
void baseline_apply(json_t *result, const json_t *baseline);

/*
 * Drops the stale entries, narrows the broad ones to the findings that they cover, and adds the
 * new findings. Accepts the scenarios that this set-up can never decide, and returns their new
 * entries as a new array.
 */
json_t *baseline_update(json_t *baseline, const json_t *result);

#endif
