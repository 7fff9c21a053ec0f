/*
 * The world of a test run. It may be left to the next run, so that services need not start again.
 */
#ifndef IDEMRIG_RUNNER_MUTATE_KEPT_WORLD_H
#define IDEMRIG_RUNNER_MUTATE_KEPT_WORLD_H

#include "runner/mutate/test_run.h"

struct kept_world {
    const char *scratch;       /* an existing folder for the world */
    struct target *target;     /* NULL if nothing is kept */
    struct executor *executor; /* likewise */
};

/* Unless they are kept, loads the run's copy of the target and makes an executor for it. */
bool kept_world_open(struct kept_world *kept, const struct test_run *run,
                     struct task_result *result);

/*
 * Starts its programs, or else fails the result. Outside C, a mutant with which a program ends as
 * it starts has not loaded, and shows nothing of the scenarios. One that runs on without ever
 * getting ready has hung.
 */
bool kept_world_start(struct kept_world *kept, struct task_result *result);

void kept_world_release(struct kept_world *kept);

#endif
