/*
 * The tests, run once on a built copy: our scenarios, or the target's own `mutate.tests`. It sets
 * the environment and supervises processes, so it needs a task (tasks.h) to itself.
 */
#ifndef IDEMRIG_RUNNER_MUTATE_TEST_RUN_H
#define IDEMRIG_RUNNER_MUTATE_TEST_RUN_H

#include "mutants/probes.h"
#include "runner/mutate/tasks.h"

enum extent {
    UNTIL_DETECTED, /* stop at the first test that has a detection */
    /*
     * Stop once all is known that the scenarios need to know of the subject. The result then has
     * the `replies` of the jobs so far, by their names and in running order.
     */
    UNTIL_LEARNED,
    TO_THE_END,
};

struct kept_world;

struct test_run {
    const struct context *context;
    const char *copy;            /* see mutants/tree.h */
    const char *scratch;         /* an existing folder for this test run alone */
    const char *logs;            /* likewise, or NULL */
    const char *tools;           /* to measure coverage with (mutants/toolchain.h), or NULL */
    const struct probes *probes; /* or these, which were placed in `generation` */
    const struct generation *generation;
    struct kept_world *kept; /* for a mutant that was written into the copy; otherwise NULL */
    int mutant;              /* the number to switch on; 0 for none */
    const json_t *ids;       /* the scenarios, in the order to try them; NULL for all */
    enum extent extent;
    const json_t
        *borrowed;     /* replies to use in place of running jobs, by name and write; or NULL */
    bool quiet;        /* as the unmutated copy's result said */
    int64_t limit_ms;  /* for one answer, or for all of `mutate.tests`; 0 for the usual */
    bool skips_sleeps; /* see executor_skip_sleeps */
    size_t seat;       /* its task's */
};

/* Each result in `result->tests` comes with its detection (mutants/status.h), if it has one. */
void test_run_execute(const struct test_run *run, struct task_result *result);

#endif
