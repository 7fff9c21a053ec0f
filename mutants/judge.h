/*
 * What the checks of a mutant prove. Results here are objects from scenario id to that scenario's
 * result; `unmutated` holds those of the unmutated copy.
 *
 * A mutation result, which the reports read, has "target", "seed", "seconds", "baseline", the
 * judged "mutants", the ids "never_red" and, if no mutant could be tried, a "problem". It also has
 *   "chosen"     the ids of the mutants of all shards, and "shard", [K, N], if it is one
 *   "thorough"   whether every test had its chance to go red
 *   "generated"  true, with a "score" (status.h), for generated mutants
 */
#ifndef IDEMRIG_MUTANTS_JUDGE_H
#define IDEMRIG_MUTANTS_JUDGE_H

#include <jansson.h>

/* Adds to a mutant's "killed_by" those of its "also_killed_by" that apply to this target. */
void judge_settle_killers(json_t *mutant, const json_t *unmutated);

/*
 * Takes a mutant's facts (catalogue.h) with its results as "scenarios". Sets "red", the ids that it
 * turned red. Sets "status" and "reason" too, unless a failure before the check has done so.
 * docs/mutation.md lists the statuses.
 */
void judge_mutant(json_t *mutant, const json_t *unmutated);

/* The ids that pass unmutated and that no judged mutant turned red, as a new array. */
json_t *judge_never_red(const json_t *mutants, const json_t *unmutated);

/*
 * Of the single expectations that the unmutated copy meets: how many were "tested", and as
 * "neverRed" those that no mutant turned red, such as "replay:7 marked". A new object.
 */
json_t *judge_expectations(const json_t *mutants, const json_t *unmutated);

/* Sets "never_red", "expectations" and "score" of a result whose mutants are all judged. */
void judge_conclude(json_t *result);

#endif
