/*
 * What differs between trying named and generated mutants. The driver (driver.h) calls these in the
 * order given. `state` is what `open` returned. For what false means, see context.h.
 */
#ifndef IDEMRIG_RUNNER_MUTATE_METHOD_H
#define IDEMRIG_RUNNER_MUTATE_METHOD_H

#include "runner/mutate/tasks.h"

struct method {
    /* Optional, with `close`. Without them, `state` is the context. */
    void *(*open)(struct context *context);

    /* Adds every mutant of the target to the list. The driver frees them, after `close`. */
    bool (*find_mutants)(void *state, struct list *mutants);

    /* Runs the tests unmutated, and sets the context's `jobs`. The mutants are selected by now. */
    bool (*check_unmutated)(void *state);

    /* Fills in the task that tries `task->mutant`, or leaves `run` NULL if none is needed. */
    void (*prepare_task)(void *state, struct task *task);

    /* Optional: whatever is left to do once every mutant has been tried. */
    bool (*conclude)(void *state);

    void (*close)(void *state);
};

#endif
