/* The shards of a mutation run, put together. */
#ifndef IDEMRIG_MUTANTS_MERGE_H
#define IDEMRIG_MUTANTS_MERGE_H

#include "harness/base/error.h"

#include <jansson.h>

/*
 * The result (judge.h) of the unsharded run, as a new reference, from an array of the JSON reports
 * of all its shards. NULL if one is missing, is there twice or belongs to another run.
 */
json_t *mutation_merge(const json_t *reports, struct error *error);

#endif
