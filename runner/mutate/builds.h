/*
 * The copies that generated mutants are tried on. Each function here builds or tests, so it is the
 * body of a child process (child.h). Its argument is a struct task, and it answers as a test run
 * does (test_run.h), with the "seconds" that it took.
 */
#ifndef IDEMRIG_RUNNER_MUTATE_BUILDS_H
#define IDEMRIG_RUNNER_MUTATE_BUILDS_H

#include "mutants/generate.h"
#include "runner/mutate/context.h"

struct builds {
    struct context *context;
    struct generation generation;
    struct list chosen; /* of struct generated */
    bool plain;         /* rebuild for each mutant and run every test, to compare with */
    int64_t limit_ms;   /* see test_run.h */
    bool quiet;         /* likewise */
    char *tools;        /* see mutants/toolchain.h */
    char *covered;      /* the copy that measures coverage */
    char *switched;     /* the copy that holds the chosen mutants */
};

struct task {
    void (*run)(int socket, const void *task); /* one of those below */
    const struct builds *builds;
    const struct generated *mutant; /* NULL for none */
    const json_t *ids;              /* see test_run.h */
    const json_t *borrowed;         /* likewise */
    size_t part; /* tells its folders from those of the same task with other ids */
};

void builds_build_covered(int socket, const void *argument);

/* The first runs the tests only UNTIL_LEARNED, and the second its `ids` to the end. */
void builds_learn_covered(int socket, const void *argument);
void builds_test_covered(int socket, const void *argument);

/* Leaves out the mutants that do not compile, and answers with their errors by id, as "unbuilt". */
void builds_build_switched(int socket, const void *argument);
void builds_test_switched(int socket, const void *argument);

#endif
