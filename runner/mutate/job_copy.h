/*
 * Tries generated mutants in every language but C. Each job has one process, one copy of the built
 * tree and, where they can be emptied, one set of services. A mutant is written into that copy, and
 * all that it changed is put back before the next.
 */
#ifndef IDEMRIG_RUNNER_MUTATE_JOB_COPY_H
#define IDEMRIG_RUNNER_MUTATE_JOB_COPY_H

#include "runner/mutate/tasks.h"

/*
 * Makes the task one that tries its mutant so. With no mutant, it rebuilds the sources as they are.
 */
void job_copy_adopt(const struct context *context, struct task *task);

#endif
