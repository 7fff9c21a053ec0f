/* What a trial reads of the subject's data: how often a marker shows, or a number. */
#ifndef IDEMRIG_TRIAL_COUNTERS_H
#define IDEMRIG_TRIAL_COUNTERS_H

#include "harness/judge/attribution.h"
#include "harness/trial/session.h"

struct counter {
    const char *name;
    const json_t *effect;
    struct call_context context; /* with only those values that the effect uses */
    char *marker;                /* NULL for a number */
    double last;
    double fresh; /* while counting */
    struct accounts accounts;
};

/* Whether one reading serves both. */
bool counters_share_reading(const struct counter *one, const struct counter *other);

/* Sets the `fresh` of all the trial's counters, making each reading once. */
bool counters_read(struct trial *trial);

#endif
