/* Runs one check: a scheduler in this process, and its jobs in a job runner for each world. */
#ifndef IDEMRIG_RUNNER_JOBS_POOL_H
#define IDEMRIG_RUNNER_JOBS_POOL_H

#include "harness/scheduling/scheduler.h"
#include "harness/trial/facts.h"
#include "reports/screen.h"
#include "runner/jobs/early_findings.h"

struct pool_options {
    struct scheduler_options scheduler;
    size_t jobs;           /* the most worlds at once */
    size_t seat;           /* the core for a lone world that has others beside it, or 0 */
    const char *scratch;   /* an existing folder, in which each world gets one */
    const char *logs;      /* likewise, or NULL */
    struct screen *screen; /* for progress, or NULL */
    struct facts *facts;   /* receives what is learned, unless NULL */
    struct onlooker onlooker;
};

struct pool_result {
    json_t *report;   /* scheduler_report's, for the caller to drop */
    bool many_worlds; /* whether the scheduler came to allow them */
};

/* False if told to stop or no job runner could start. Either way, no job runner is left. */
bool pool_run(const struct target *target, const json_t *scenarios,
              const struct pool_options *options, struct pool_result *result, struct error *error);

#endif
