/* What a case of a scenario asks of the target and of the studies, read off its steps. */
#ifndef IDEMRIG_ENGINE_NEEDS_H
#define IDEMRIG_ENGINE_NEEDS_H

#include "harness/base/error.h"

#include <jansson.h>

/* In an order in which they can run. */
enum study { STUDY_RETENTION, STUDY_PHASES, STUDY_LEASE, STUDY_TAKEOVER, STUDIES };

struct obstacle {
    struct error reason;
    const char *advice; /* lines for the target that would remove it, or NULL */
};

/* False if the case cannot apply, as far as `facts` tell so far. */
bool case_applies(const json_t *settings, const json_t *facts, const json_t *block,
                  struct obstacle *obstacle);

/* The studies that the case rests on, a bit for each. */
unsigned case_studies(const json_t *settings, const json_t *block);

bool case_moves_clock(const json_t *settings, const json_t *block);

/* What its `for_each` ranges over, as a new array; without one, a single null. */
json_t *case_range(const json_t *settings, const json_t *facts, const json_t *block);

/* The step that sweeps, or NULL. */
const json_t *case_sweeping_step(const json_t *settings, const json_t *block);

#endif
