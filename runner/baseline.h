/* Known findings: an array of entries, each with a "scenario", a "rule" and a "reason". */
#ifndef IDEMRIG_RUNNER_BASELINE_H
#define IDEMRIG_RUNNER_BASELINE_H

#include "harness/base/error.h"

#include <jansson.h>

/* A new array, or NULL on a bad file. */
json_t *baseline_load(const char *path, struct error *error);
bool baseline_save(const char *path, const json_t *entries, struct error *error);

/*
 * Gives each listed finding of a check's result its reason as "known", and the result a "baseline"
 * with the "stale" entries. An entry whose scenario was left out or undecided is not judged.
 * `entries` may be NULL, which leaves every finding new.
 */
void baseline_apply(json_t *result, const json_t *entries);

/* Drops the stale entries and adds the result's new findings. */
void baseline_update(json_t *entries, const json_t *result);

#endif
