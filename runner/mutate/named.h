/* The order of one `mutate` of named mutants: the unmutated copy first, then the mutants side by
 * side. */
#ifndef IDEMRIG_RUNNER_MUTATE_NAMED_H
#define IDEMRIG_RUNNER_MUTATE_NAMED_H

#include "runner/mutate/named_child.h"

/* Fills in `result` (mutants/judge.h). False if told to stop or no job runner could start. */
bool named_run(struct context *context, const struct list *mutants, json_t *result,
               struct error *error);

#endif
