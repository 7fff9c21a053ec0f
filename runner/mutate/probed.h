/* Builds the two copies (builds.h) for sources in any language but C. */
#ifndef IDEMRIG_RUNNER_MUTATE_PROBED_H
#define IDEMRIG_RUNNER_MUTATE_PROBED_H

#include "runner/mutate/builds.h"

/* A task (tasks.h): the switched copy, which holds the user's files as they are. */
void probed_build_plain(const struct task *task, struct task_result *result);

/*
 * Places the probes, builds the covered copy with them, and runs `task` on that. If any of this
 * fails or `control` does not pass, the probes may be to blame. It then says so, drops them, and
 * does the same without. False as in context.h. The caller releases the task.
 */
bool probed_build_and_run(struct context *context, struct builds *builds, struct task *task);

#endif
