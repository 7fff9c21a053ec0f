/*
 * The two copies that generated mutants need, and the tasks (tasks.h) that build and test them. The
 * covered copy has no mutant and measures coverage. The switched copy holds all the selected
 * mutants, and a switch turns one of them on at run time. That is for C. In other languages the
 * switched copy holds none, and each is written in its turn into a copy of that (job_copy.h).
 */
#ifndef IDEMRIG_RUNNER_MUTATE_BUILDS_H
#define IDEMRIG_RUNNER_MUTATE_BUILDS_H

#include "mutants/build.h"
#include "mutants/probes.h"
#include "mutants/tree.h"
#include "runner/mutate/test_run.h"

#define UNMUTATED_DOES_NOT_BUILD                                                           \
    "The unmutated copy does not build. It has only the target's folder and the paths in " \
    "`mutate.also`."

struct builds {
    struct generation generation;
    int64_t limit_ms; /* see test_run.h */
    bool quiet;       /* likewise */
    char *tools;      /* see mutants/toolchain.h; NULL unless the sources are in C */
    struct probes probes;
    char *covered;
    char *switched;
};

bool builds_measure_coverage(const struct builds *builds);

/* Describes a copy of the user's files, or of the copy `from`. */
struct tree_copy builds_copy_of(const struct context *context, const char *from, const char *to);

/* Runs any `mutate.build` in the copy, and adds what it prints to `output` unless that is NULL. */
enum build_result builds_run_command(const struct context *context, const char *copy,
                                     struct buffer *output, struct error *error);

void builds_build_covered(const struct task *task, struct task_result *result);

/* The first runs the tests only UNTIL_LEARNED, and the second runs its `ids` to the end. */
void builds_learn_covered(const struct task *task, struct task_result *result);
void builds_test_covered(const struct task *task, struct task_result *result);

/* Runs its `ids` to the end, and gives their `replies` too. */
void builds_trace_covered(const struct task *task, struct task_result *result);

/* Leaves out the mutants that do not compile, and gives their errors as `unbuilt`. */
void builds_build_switched(const struct task *task, struct task_result *result);

/* Switches on the task's mutant, if it has one. */
void builds_test_switched(const struct task *task, struct task_result *result);

/* The run that tries the task's mutant on the switched copy. */
struct test_run builds_describe_run(const struct task *task);

/*
 * Makes the run's folder under `--logs`, with any mutant's diff in it. `name` is as below. NULL
 * on failure.
 */
char *builds_open_logs(const char *name, const struct task *task, struct error *error);

/* Adds the result's log to that folder, and frees its name. Takes NULL. */
void builds_close_logs(char *logs, const struct task_result *result);

/* Does it in folders called `name`, or for NULL in the mutant's own. */
void builds_test_as(const char *name, const struct task *task, struct test_run run,
                    struct task_result *result);

#endif
