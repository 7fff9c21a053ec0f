/* Runs a scenario: each of its cases, at each of its points. */
#ifndef IDEMRIG_ENGINE_SWEEP_H
#define IDEMRIG_ENGINE_SWEEP_H

#include "harness/engine/trial.h"

/* Its result, as a new object. */
json_t *sweep_scenario(struct executor *executor, const json_t *scenario);

/* A guess at how long that takes, from what `facts` hold so far. */
int64_t sweep_estimate_ms(const json_t *settings, const json_t *facts, const json_t *scenario);

#endif
