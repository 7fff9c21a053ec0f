/*
 * Runs the built command as a user would. Every run also asserts that it left no process and no
 * file behind. What is returned is valid until the next run starts.
 */
#ifndef IDEMRIG_TESTS_RUN_H
#define IDEMRIG_TESTS_RUN_H

#include "tests/support/typed_files.h"

#include <stdbool.h>
#include <sys/types.h>

/* Lists are separated by spaces, and anything may be left out. */
struct invocation {
    const char *command; /* "check" by default */
    const char *target;  /* a path from the repository's root, or after ./ from the test's */
    const char *yaml;    /* or else the text of one */
    const char *only;
    const char *options;
    const char *env;    /* NAME=value */
    const char *traits; /* of tests/subjects/server.py, with commas */
    bool skips_search;  /* a whole check, but for `explore` and `crowd`, which take longest */
    bool without_ptrace;
    bool unprivileged; /* from a copy of the command and the reference, and never as root */
};

struct run {
    pid_t pid;
    int status;     /* the exit status, or minus the signal that ended it */
    long peak_mb;   /* of the largest process, be it idemrig's or the subject's */
    char *output;   /* both streams */
    json_t *report; /* NULL if none was written */
};

#define RUN(...) run_finish(run_start(&(struct invocation){__VA_ARGS__}))

struct run *run_start(const struct invocation *invocation);
const struct run *run_finish(struct run *run);

/*
 * Runs a group of tests inside a scratch folder, or those of them that match the glob in $TESTS.
 * Call it from the repository's root.
 */
#define RUN_SYSTEM_TESTS(tests) \
    (run_choose_tests(), cmocka_run_group_tests(tests, run_enter, typed_files_leave))

void run_choose_tests(void);
int run_enter(void **state);

/* Valid until the next call. */
const char *in_repository(const char *path);

#endif
