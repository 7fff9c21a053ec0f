/* One check spread over several runs, and their results joined again. */
#ifndef IDEMRIG_RUNNER_CHECK_SHARDS_H
#define IDEMRIG_RUNNER_CHECK_SHARDS_H

#include "runner/cli/options.h"

#include <jansson.h>

/*
 * The ids that a shard runs, as a new array: its share of `chosen`, and those of `chosen` that can
 * block them, so that each is blocked exactly if it would be in one whole run.
 */
json_t *shard_choose(const json_t *scenarios, const json_t *chosen, struct shard shard);

/* Notes in a shard's result what shards_merge needs. `whole` are the ids of an unsharded run. */
void shard_label(json_t *result, struct shard shard, const json_t *whole, const json_t *chosen);

/*
 * The result of the whole check as a new reference, from an array of every shard's. NULL if one is
 * missing, repeated or of another run.
 */
json_t *shards_merge(const json_t *results, struct error *error);

#endif
