/* The result of one `idemrig mutate`, or of one shard of it. It owns all that it points to. */
#ifndef IDEMRIG_MUTANTS_MUTATION_H
#define IDEMRIG_MUTANTS_MUTATION_H

#include "mutants/mutant.h"

#include <stdint.h>

struct mutation {
    enum mutant_kind kind;
    char *target; /* as it was typed */
    char *writes; /* the globs of --write, with commas between; or NULL */
    uint64_t seed;
    size_t shard_index;  /* from 1 */
    size_t shard_count;  /* 0 unless this is a shard */
    bool thorough;       /* whether all mutants were tried, so that never red means something */
    bool demands_red;    /* a test that is never red fails the run */
    json_t *chosen;      /* the ids of the mutants of all shards */
    json_t *unmutated;   /* the results of the tests on the unmutated copy, by id */
    struct list mutants; /* of struct mutant: those that were tried */
    char *problem;       /* why no mutant could be tried, or NULL */
    double seconds;
    double trying_seconds; /* the part of `seconds` that was spent on the mutants */

    /* judge_conclude fills these in, if the run is thorough and is no shard. */
    json_t *never_red; /* the ids of the tests that pass unmutated and were red on no mutant */
    size_t expectations_tested;
    json_t *expectations_never_red; /* such as "replay:7 marked"; NULL until it is filled in */
};

struct score {
    size_t with_status[STATUSES];
    size_t detected;
    size_t missed;
    size_t undecided;
    size_t stale;
};

struct mutation *mutation_new(enum mutant_kind kind, const char *target, uint64_t seed);

/* Takes NULL. */
void mutation_free(struct mutation *mutation);

/* Replaces the problem. `text` may be in any encoding. */
void mutation_set_problem(struct mutation *mutation, const char *text);

/* Whether some mutant's run was stopped at a failure before this test had run on it. */
bool mutation_cut_off(const struct mutation *mutation, const char *id);

struct score mutation_score(const struct mutation *mutation);

#endif
