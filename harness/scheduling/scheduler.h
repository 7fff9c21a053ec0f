/*
 * The order of one check: which jobs may run now, and what their replies add up to. The scheduler
 * lives in the parent process and starts nothing itself. Jobs and replies are JSON, so that they
 * can travel to the job runners, each of which owns an executor (run_job.h).
 */
#ifndef IDEMRIG_SCHEDULING_SCHEDULER_H
#define IDEMRIG_SCHEDULING_SCHEDULER_H

#include "harness/explorer/exploration.h"
#include "harness/input/target.h"

#include <stdint.h>

struct scheduler;

struct scheduler_options {
    uint64_t seed;
    int64_t budget_ms; /* 0 for none */
    bool prove;        /* show that each scenario that passes can go red (proof.h) */
    bool fails_fast;   /* end each scenario at its first finding */
    bool quiet;        /* another run has shown what scheduler_found_quiet says */
    int worlds;        /* the most that can be had; 0 for one */

    /* NULL, or an array of what to run before all else: objects with an "id" and any "write". */
    const json_t *first;

    /* For a scenario that explores. */
    struct exploration_options exploration; /* with no `faults`, the scenario's own bound holds */
    int time_share; /* with no budget, it may take so many times as long as all other jobs; 0 for as
                       long as it needs */
};

/*
 * `scenarios` are those selected, `control` among them. Both arguments must outlive the scheduler.
 */
struct scheduler *scheduler_new(const struct target *target, const json_t *scenarios,
                                const struct scheduler_options *options);
void scheduler_free(struct scheduler *scheduler);

/* False while a second world might share a store with the first. It can turn true later. */
bool scheduler_allows_many_worlds(const struct scheduler *scheduler);

/* Whether the server was seen to take no step but for a request, and none late. */
bool scheduler_found_quiet(const struct scheduler *scheduler);

/* A job that can start now, as a new reference, or NULL. Its "name" suits a progress line. */
json_t *scheduler_take_job(struct scheduler *scheduler);

/*
 * Once the budget is spent, gives up the scenarios that have not begun, so that the run need not
 * wait for a discovery that nothing will use. Call it also while no job runner is free.
 */
void scheduler_mind_budget(struct scheduler *scheduler);

/* Records a job's reply, or NULL if its job runner died. Both are borrowed. */
void scheduler_finish_job(struct scheduler *scheduler, const json_t *job_message,
                          const json_t *reply_message);

/* Whether `control` has run, and no scenario that is yet to start waits for a discovery. */
bool scheduler_has_learned_all(const struct scheduler *scheduler);

/* How many results there will be: one for each scenario on each write. */
size_t scheduler_count_scenarios(const struct scheduler *scheduler);

/* The ids of the scenarios that send a crowd, as a new array. */
json_t *scheduler_list_crowds(const struct scheduler *scheduler);

/* Whether the scenario has its result on every write. */
bool scheduler_has_decided(const struct scheduler *scheduler, const char *id);

bool scheduler_is_done(const struct scheduler *scheduler);

/* The results decided so far, in the order in which they were decided. Borrowed. */
const json_t *scheduler_decided(const struct scheduler *scheduler);

/* How far the exploration under way has come, for the caller to free; or NULL. */
char *scheduler_describe_exploration(const struct scheduler *scheduler);

bool scheduler_has_budget(const struct scheduler *scheduler);

/* All the work left, in milliseconds of one job runner; -1 until the subject has been measured. */
int64_t scheduler_estimate_ms(const struct scheduler *scheduler);

/* The whole result, as docs/results.md describes it. A new reference. */
json_t *scheduler_report(const struct scheduler *scheduler);

#endif
