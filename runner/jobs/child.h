/*
 * Forked processes that talk to their parent over a channel (channel.h). Each has a process group
 * of its own, so that only its parent hears Ctrl-C, and gets SIGTERM if the parent dies.
 */
#ifndef IDEMRIG_RUNNER_JOBS_CHILD_H
#define IDEMRIG_RUNNER_JOBS_CHILD_H

#include "harness/base/error.h"
#include "harness/base/list.h"

#include <sys/types.h>

struct child {
    pid_t pid;
    int socket;

    /* The parent sets and owns these. */
    void *work;        /* what the child is busy with, or NULL if it is idle */
    const char *label; /* that work in the progress line, or NULL */
    size_t seat;       /* the core that its world keeps to (supervisor/placement.h), or 0 */
};

/* Adds a child to `children` that calls `run` and then exit(). NULL if it could not be forked. */
struct child *child_start(struct list *children, void (*run)(int socket, const void *context),
                          const void *context, struct error *error);

/* Waits for a child that has spoken or ended. NULL after `timeout_ms`, or if told to stop. */
struct child *child_await(const struct list *children, int timeout_ms);

/* Hangs up on the child, waits for it to end, removes it from `children` and frees it. */
void child_end(struct list *children, struct child *child);

/* Ends them all, telling the busy ones to stop. */
void child_end_all(struct list *children);

#endif
