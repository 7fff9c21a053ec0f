/* Which mutants a run tries: --only and --skip, then --since, --sample and --shard. */
#ifndef IDEMRIG_RUNNER_MUTATE_SELECT_H
#define IDEMRIG_RUNNER_MUTATE_SELECT_H

#include "runner/cli/invocation.h"

/* A mutation result (mutants/judge.h) with nothing chosen or tried yet. */
json_t *select_new_result(const struct options *options);

/*
 * Chooses among `mutants`, an array of their facts, and notes that in `result`. Returns the ids of
 * this shard as a new array, or NULL if the options leave no mutant to any shard.
 */
json_t *select_mutants(const struct invocation *invocation, const json_t *mutants, json_t *result,
                       struct error *error);

#endif
