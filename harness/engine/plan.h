/*
 * The order of one check: which jobs may run now, and what their replies add up to. The plan
 * lives in the parent process and starts nothing itself. Jobs and replies are JSON, so that they
 * can travel to the workers, each of which owns a rig (rig.h).
 */
#ifndef IDEMRIG_ENGINE_PLAN_H
#define IDEMRIG_ENGINE_PLAN_H

#include "harness/input/target.h"

#include <stdint.h>

struct plan;

struct plan_options {
    uint64_t seed;
    int64_t budget_ms; /* 0 for none */
    bool prove;        /* show that each scenario that passes can go red (proof.h) */
    bool hasty;        /* end each scenario at its first finding */
    bool quiet;        /* another run has shown what plan_found_quiet says */
};

/* `scenarios` are those selected, `control` among them. Both arguments must outlive the plan. */
struct plan *plan_new(const struct target *target, const json_t *scenarios,
                      const struct plan_options *options);
void plan_free(struct plan *plan);

/* False while a second world might share a store with the first. It can turn true later. */
bool plan_allows_many_worlds(const struct plan *plan);

/* Whether the server was seen to take no step but for a request, and none late. */
bool plan_found_quiet(const struct plan *plan);

/* A job that can start now, as a new reference, or NULL. Its "name" suits a progress line. */
json_t *plan_take_job(struct plan *plan);

/* Records a job's reply, or NULL if its worker died. Both are borrowed. */
void plan_finish_job(struct plan *plan, const json_t *job, const json_t *reply);

/* Whether `control` has run, and no scenario that is yet to start waits for a study. */
bool plan_has_learned_all(const struct plan *plan);

bool plan_is_done(const struct plan *plan);

/* The results decided so far, in the order in which they were decided. Borrowed. */
const json_t *plan_decided(const struct plan *plan);

/* The work left, in milliseconds of one worker; -1 until the subject has been measured. */
int64_t plan_estimate_ms(const struct plan *plan);

/* The whole result, as docs/results.md describes it. A new reference. */
json_t *plan_report(const struct plan *plan);

#endif
