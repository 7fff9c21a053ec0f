/* Runs a target's build command. */
#ifndef IDEMRIG_MUTANTS_BUILD_H
#define IDEMRIG_MUTANTS_BUILD_H

#include "harness/base/error.h"

enum { BUILD_LIMIT_MS = 10 * 60 * 1000 };

struct build {
    const char *command; /* for sh -c */
    const char *folder;
    const char *log; /* the file that takes its output */
    int limit_ms;
    int stop_fd; /* the build is abandoned once this can be read; -1 for none */
};

enum build_result { BUILD_DONE, BUILD_FAILED, BUILD_TIMED_OUT };

/*
 * Unless the build is done, `error` says why and ends with its output. Nothing that it started
 * outlives the call, daemons included, so the calling process must have no other children.
 */
enum build_result build_run(const struct build *build, struct error *error);

#endif
