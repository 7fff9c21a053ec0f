/* The task (tasks.h) that makes, builds and checks one copy, with a named mutant or without. */
#ifndef IDEMRIG_RUNNER_MUTATE_NAMED_CHILD_H
#define IDEMRIG_RUNNER_MUTATE_NAMED_CHILD_H

#include "runner/mutate/tasks.h"

/* The unmutated copy has to come first, because the others are copied from it once it is built. */
void named_child_run(const struct task *task, struct task_result *result);

#endif
