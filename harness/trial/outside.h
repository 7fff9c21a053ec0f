/* What the guard's refusals (docs/safety.md) mean for a run's verdicts. */
#ifndef IDEMRIG_TRIAL_OUTSIDE_H
#define IDEMRIG_TRIAL_OUTSIDE_H

#include "harness/trial/trial.h"

/* Gives the error of a world that failed its code, which is the guard's if it stopped the world. */
bool outside_explain(const struct executor *executor, const struct error *error,
                     struct remark *why);

/* For the `trouble` of a first write: true, with `why` reworded, if a refusal may be its cause. */
bool outside_may_explain(const struct executor *executor, const char *trouble, struct remark *why);

/* False if a write that succeeds has nevertheless been refused a connection. */
bool outside_is_not_needed(struct executor *executor, struct remark *why);

/* Adds a sentence to the facts for each address that has been refused. */
void outside_note_refusals(struct executor *executor);

#endif
