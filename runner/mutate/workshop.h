/*
 * The copies that generated mutants are tried on. Each function here builds or tests, so it is the
 * body of a child process (child.h). Its context is a struct errand, and it answers as an assay
 * does (assay.h), with the "seconds" that it took.
 */
#ifndef IDEMRIG_RUNNER_MUTATE_WORKSHOP_H
#define IDEMRIG_RUNNER_MUTATE_WORKSHOP_H

#include "mutants/generate.h"
#include "runner/mutate/bench.h"

struct workshop {
    struct bench *bench;
    struct generation generation;
    struct list chosen; /* of struct generated */
    bool plain;         /* rebuild for each mutant and run every test, to compare with */
    int64_t limit_ms;   /* see assay.h */
    bool quiet;         /* likewise */
    char *tools;        /* see mutants/toolchain.h */
    char *covered;      /* the copy that measures coverage */
    char *switched;     /* the copy that holds the chosen mutants */
};

struct errand {
    void (*run)(int socket, const void *errand); /* one of those below */
    const struct workshop *workshop;
    const struct generated *mutant; /* NULL for none */
    const json_t *ids;              /* see assay.h */
    const json_t *borrowed;         /* likewise */
    size_t part; /* tells its folders from those of the same errand with other ids */
};

void workshop_build_covered(int socket, const void *context);

/* The first runs the tests only UNTIL_LEARNED, and the second its `ids` to the end. */
void workshop_learn_covered(int socket, const void *context);
void workshop_test_covered(int socket, const void *context);

/* Leaves out the mutants that do not compile, and answers with their errors by id, as "unbuilt". */
void workshop_build_switched(int socket, const void *context);
void workshop_test_switched(int socket, const void *context);

#endif
