/*
 * The tests, run once on a built copy: our scenarios, or the target's own `mutate.tests`. It sets
 * the environment and supervises processes, so it needs a child process (child.h) to itself.
 */
#ifndef IDEMRIG_RUNNER_MUTATE_TEST_RUN_H
#define IDEMRIG_RUNNER_MUTATE_TEST_RUN_H

#include "runner/mutate/context.h"

enum extent {
    UNTIL_DETECTED,
    UNTIL_LEARNED, /* all that the scenarios need to know of the subject */
    TO_THE_END,
};

struct test_run {
    const struct context *context;
    const char *copy;    /* see mutants/tree.h */
    const char *scratch; /* an existing folder for this test run alone */
    const char *logs;    /* likewise, or NULL */
    const char *tools;   /* to measure coverage with (mutants/toolchain.h), or NULL */
    int mutant;          /* the number to switch on; 0 for none */
    const json_t *ids;   /* the scenarios, in the order to try them; NULL for all */
    enum extent extent;
    const json_t *borrowed; /* replies by the name of the job that they make needless, or NULL */
    bool quiet;             /* as the unmutated copy's answer said */
    int64_t limit_ms;       /* for one answer, or for all of `mutate.tests`; 0 for the usual */
    bool skips_sleeps;      /* see rig_skip_sleeps */
};

/*
 * A new object:
 *   "scenarios"         results by id, in running order, with their symptoms (mutants/status.h)
 *   "status", "reason"  only after a failure that no one test accounts for
 *   "coverage"          if measured: the `tests` of a struct coverage, by the names of the jobs
 *   "replies"           if UNTIL_LEARNED: by the name of the job, in running order
 *   "log", "many_worlds", "quiet"
 */
json_t *test_run_execute(const struct test_run *run);

/* The target's `mutate.tests`, or NULL. */
const char *own_tests_command(const struct target *target);

#endif
