/* The order of one `mutate` of named mutants: the unmutated copy first, then the mutants side by
 * side. */
#ifndef IDEMRIG_RUNNER_MUTATE_CAMPAIGN_H
#define IDEMRIG_RUNNER_MUTATE_CAMPAIGN_H

#include "runner/mutate/specimen.h"

/* Fills in `result` (mutants/judge.h). False if told to stop or no worker could start. */
bool campaign_run(struct bench *bench, const struct list *mutants, json_t *result,
                  struct error *error);

#endif
