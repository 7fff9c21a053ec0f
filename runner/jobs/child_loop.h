/*
 * The one loop over child processes: hand out work, wait for a message, pass it on, and repeat.
 * A check's jobs (pool.h) and a mutation run's tasks both run in it.
 */
#ifndef IDEMRIG_RUNNER_JOBS_CHILD_LOOP_H
#define IDEMRIG_RUNNER_JOBS_CHILD_LOOP_H

#include "runner/jobs/child.h"
#include "runner/jobs/progress.h"

enum loop_state { LOOP_WAITING, LOOP_DONE, LOOP_FAILED };

struct child_loop {
    /*
     * Starts all the work that can start now, and adds any new children. LOOP_FAILED sets `error`.
     */
    enum loop_state (*hand_out)(void *owner, struct list *children, struct error *error);

    /* Borrows a child's message, which is NULL if the child has died. False ends the child. */
    bool (*receive)(void *owner, struct child *child, const json_t *message);

    void *owner;
    const struct progress *progress; /* to show while waiting, or NULL */
};

/* False if told to stop, or if `hand_out` fails. Either way, no child is left. */
bool child_loop_run(const struct child_loop *loop, struct error *error);

#endif
