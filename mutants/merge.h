/* Saves the result of one shard of a mutation run, and puts the saved shards together again. */
#ifndef IDEMRIG_MUTANTS_MERGE_H
#define IDEMRIG_MUTANTS_MERGE_H

#include "harness/base/error.h"
#include "mutants/mutation.h"

/*
 * What a shard's report holds as `config.shardResult`, as a new object. It leaves out the sources,
 * which the rest of the report has.
 */
json_t *mutation_save_shard(const struct mutation *shard);

/*
 * The result of the unsharded run, from an array of the JSON reports of all its shards. NULL if one
 * is missing, is there twice or belongs to another run. The caller frees.
 */
struct mutation *mutation_merge(const json_t *reports, struct error *error);

#endif
