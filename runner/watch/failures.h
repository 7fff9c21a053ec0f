/* What has failed in the runs so far: to run first, and to compare the next result with. */
#ifndef IDEMRIG_RUNNER_WATCH_FAILURES_H
#define IDEMRIG_RUNNER_WATCH_FAILURES_H

#include "reports/screen.h"

#include <jansson.h>

/* Zeroed, no run has finished. Each holds results of scenarios, by their labels. */
struct failures {
    json_t *reported; /* by a finished run, and not seen to pass since */
    json_t *glimpsed; /* by the runs since then that were cut short */
};

/* Notes a scenario that is failing in a run under way. */
void failures_glimpse(struct failures *failures, const json_t *scenario);

/* Takes the results of a finished run, and says how they differ from those before. */
void failures_update(struct failures *failures, const json_t *scenarios, struct screen *screen);

/* For the `first` of struct scheduler_options. A new array. */
json_t *failures_list(const struct failures *failures);

void failures_release(struct failures *failures);

#endif
