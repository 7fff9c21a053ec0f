/* When a fault that did not land as aimed is injected again, and what is done differently then. */
#ifndef IDEMRIG_TRIAL_REPEATS_H
#define IDEMRIG_TRIAL_REPEATS_H

#include "harness/trial/trial.h"

/*
 * Whether the trial's fault should be injected again, in a new trial, because it did not land as
 * aimed. `is_surprise` says that it ended otherwise than the map of steps suggests. A trial with a
 * finding is never repeated. Keeps count in the executor, so call it once for each trial.
 */
bool trial_is_worth_repeating(const struct trial *trial, bool is_surprise);

/* What the repeats so far have changed: each doubles our patience, up to a limit. */
int64_t executor_stretch_ms(const struct executor *executor, int64_t ms);
bool executor_aims_loosely(const struct executor *executor);
bool executor_avoids_interference(const struct executor *executor);

#endif
