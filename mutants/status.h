/*
 * What becomes of generated mutants, and the score that they add up to. docs/mutation.md lists the
 * statuses. A test's result has a "symptom" if it detected something: the status that this earns.
 */
#ifndef IDEMRIG_MUTANTS_STATUS_H
#define IDEMRIG_MUTANTS_STATUS_H

#include <jansson.h>
#include <stdbool.h>

/* Gives a scenario's result its "symptom", if any. `crashed` says that the subject did meanwhile.
 */
void status_diagnose(json_t *result, bool crashed);

/*
 * Takes a mutant's facts with "covered_by", its results as "scenarios" and perhaps a "status" from
 * a failure. Sets "status", "reason", "detected_by", "red" (by a finding) and, if it applies,
 * "stale".
 */
void status_decide(json_t *mutant, const json_t *unmutated);

/* Whether a status counts as a detection. */
bool status_is_detected(const char *status);

/* A new object: "statuses" with the count of each, "detected", "missed" and "stale". */
json_t *status_score(const json_t *mutants);

#endif
