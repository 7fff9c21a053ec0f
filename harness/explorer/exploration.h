/*
 * One run of the scenario `explore`, in the parent process. It hands the search's plans out in
 * batches, takes their reports back in the same order, and adds them up to a result.
 */
#ifndef IDEMRIG_EXPLORER_EXPLORATION_H
#define IDEMRIG_EXPLORER_EXPLORATION_H

#include "harness/judge/remark.h"

#include <stdint.h>

struct exploration;

struct exploration_options {
    int faults;       /* the bound, to which a switch is added */
    bool is_thorough; /* it also searches at every step, to one fault less */
    bool is_shallow;  /* its bound is less than that of its scenario */
    bool fails_fast;
    size_t shard, shards; /* as in struct search_options */
};

struct exploration *exploration_new(struct exploration_options options);
void exploration_free(struct exploration *exploration);

/* A batch (batch.h) for one of `worlds` job runners, as a new object; or NULL if none is ready. */
json_t *exploration_take_batch(struct exploration *exploration, int worlds);

/* `reports` is NULL, and `failure` says why, if the batch could not be played. */
void exploration_finish_batch(struct exploration *exploration, const json_t *batch,
                              const json_t *reports, const struct remark *failure, int64_t ms);

/* Hands out no more, because time is up. */
void exploration_stop(struct exploration *exploration);

/* Whether every schedule with one fault and no boot has been played. A pass needs that much. */
bool exploration_has_least(const struct exploration *exploration);

bool exploration_is_over(struct exploration *exploration);

/* The time that job runners have spent on it. */
int64_t exploration_spent_ms(const struct exploration *exploration);

/* For a line of progress. The caller frees. */
char *exploration_describe(const struct exploration *exploration);

/* The scenario's result, as a new object. `doubt` may leave it undecided. */
json_t *exploration_conclude(struct exploration *exploration, const json_t *scenario,
                             const struct remark *doubt);

#endif
