/* The order of one `mutate`: the unmutated copy first, then the mutants side by side. */
#ifndef IDEMRIG_RUNNER_CAMPAIGN_H
#define IDEMRIG_RUNNER_CAMPAIGN_H

#include "runner/specimen.h"

/* A mutation result (mutants/judge.h), or NULL if told to stop or no worker could start. */
json_t *campaign_run(struct bench *bench, const struct list *mutants, struct error *error);

#endif
