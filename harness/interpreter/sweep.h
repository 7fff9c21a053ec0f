/* Runs a scenario: each of its cases, at each of its points. */
#ifndef IDEMRIG_INTERPRETER_SWEEP_H
#define IDEMRIG_INTERPRETER_SWEEP_H

#include "harness/interpreter/script.h"

/* Its result, as a new object. */
json_t *sweep_scenario(struct executor *executor, const struct script *script);

/* Guesses at how many trials and how long that takes, from what `facts` hold so far. */
int64_t sweep_count_trials(const json_t *settings, const struct facts *facts,
                           const struct script *script);
int64_t sweep_estimate_ms(const json_t *settings, const struct facts *facts,
                          const struct script *script);

#endif
