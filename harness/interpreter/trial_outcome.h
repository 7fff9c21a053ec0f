/* What one trial adds to its scenario's outcome. */
#ifndef IDEMRIG_INTERPRETER_TRIAL_OUTCOME_H
#define IDEMRIG_INTERPRETER_TRIAL_OUTCOME_H

#include "harness/judge/outcome.h"
#include "harness/trial/trial.h"

/* `name` is the case's, with what its `for_each` stands for in this trial; or NULL. */
void outcome_add_findings(struct outcome *outcome, const struct trial *trial, const char *name);

/* Notes what came of a fault at one step of a plain write, for the map of its steps. */
void outcome_add_point(struct outcome *outcome, const struct trial *trial,
                       struct fault_point point);

#endif
