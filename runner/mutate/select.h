/* Which mutants a run tries: --only and --skip, then --since, --sample and --shard. */
#ifndef IDEMRIG_RUNNER_MUTATE_SELECT_H
#define IDEMRIG_RUNNER_MUTATE_SELECT_H

#include "runner/mutate/context.h"

/*
 * Sets the context's `selected`, and the `chosen` of its mutation. False if the options leave no
 * mutant to any shard.
 */
bool select_mutants(struct context *context, const struct list *mutants);

#endif
