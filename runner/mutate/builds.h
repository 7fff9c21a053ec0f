/*
 * The two copies that generated mutants need, and the tasks (tasks.h) that build and test them. The
 * covered copy has no mutant and measures coverage. The switched copy holds all the selected
 * mutants, and a switch turns one of them on at run time.
 */
#ifndef IDEMRIG_RUNNER_MUTATE_BUILDS_H
#define IDEMRIG_RUNNER_MUTATE_BUILDS_H

#include "mutants/generate.h"
#include "runner/mutate/tasks.h"

struct builds {
    struct generation generation;
    int64_t limit_ms; /* see test_run.h */
    bool quiet;       /* likewise */
    char *tools;      /* see mutants/toolchain.h */
    char *covered;
    char *switched;
};

void builds_build_covered(const struct task *task, struct task_result *result);

/* The first runs the tests only UNTIL_LEARNED, and the second runs its `ids` to the end. */
void builds_learn_covered(const struct task *task, struct task_result *result);
void builds_test_covered(const struct task *task, struct task_result *result);

/* Leaves out the mutants that do not compile, and gives their errors as `unbuilt`. */
void builds_build_switched(const struct task *task, struct task_result *result);

/* Switches on the task's mutant, if it has one. */
void builds_test_switched(const struct task *task, struct task_result *result);

#endif
