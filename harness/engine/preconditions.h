/* What a case of a scenario asks of the target and of the discoveries, read off its steps. */
#ifndef IDEMRIG_ENGINE_PRECONDITIONS_H
#define IDEMRIG_ENGINE_PRECONDITIONS_H

#include "harness/judge/remark.h"

/* In an order in which they can run. */
enum discovery {
    DISCOVER_RETENTION,
    DISCOVER_PHASES,
    DISCOVER_LEASE,
    DISCOVER_TAKEOVER,
    DISCOVERIES
};

/* False if the case does not apply or cannot be tried, as far as `facts` tell so far. */
bool case_applies(const json_t *settings, const json_t *facts, const json_t *block,
                  struct remark *obstacle);

/*
 * Says why a write has no step for some case: `reason`, which is a skip, unless such a step may be
 * there and could not be seen. Always returns false.
 */
bool explain_no_step(const json_t *facts, const char *reason, struct remark *obstacle);

/* Whether it kills or holds a request, and so can only be as thorough as its steps are visible. */
bool case_stops_requests(const json_t *settings, const json_t *block);

/* The discoveries that the case rests on, a bit for each. */
unsigned case_discoveries(const json_t *settings, const json_t *block);

bool case_moves_clock(const json_t *settings, const json_t *block);

/* What its `for_each` ranges over, as a new array; without one, a single null. */
json_t *case_range(const json_t *settings, const json_t *facts, const json_t *block);

/* The step that sweeps, or NULL. */
const json_t *case_sweeping_step(const json_t *settings, const json_t *block);

#endif
