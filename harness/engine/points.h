/* The steps of a path at which a scenario's fault is to be tried. */
#ifndef IDEMRIG_ENGINE_POINTS_H
#define IDEMRIG_ENGINE_POINTS_H

#include "harness/judge/remark.h"

/*
 * Their indexes as a new array, the most telling first. `is_fallback` is set if the step's
 * `otherwise` had to be used.
 */
json_t *points_choose(const json_t *path, const json_t *step, bool *is_fallback);

/* Says why a step has none. */
void points_explain_none(const json_t *facts, const json_t *step, struct remark *why);

#endif
