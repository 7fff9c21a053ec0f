/*
 * One run under `--watch`, in a child process (child.h): it loads the target afresh, builds the
 * server and checks it. It tells the watcher how far it has come, and waits for an answer each
 * time. So the watcher knows what a change was made beside, and can end the run before it reports.
 */
#ifndef IDEMRIG_RUNNER_WATCH_ROUND_H
#define IDEMRIG_RUNNER_WATCH_ROUND_H

#include "harness/base/record.h"
#include "runner/cli/options.h"

struct round {
    const struct options *options;
    const char *scratch;
    const json_t *first; /* as in struct scheduler_options */
};

enum stage { STAGE_LOADING, STAGE_BUILDING, STAGE_CHECKING, STAGE_REPORTING, STAGE_DONE };

/* A message to the watcher. */
struct news {
    int64_t stage;           /* the enum stage that the run is in from now on */
    const json_t *inputs;    /* once they are known (inputs.h) */
    const json_t *failing;   /* a scenario that has a new finding */
    const json_t *scenarios; /* at STAGE_DONE: their results, if there was a check */
    int64_t status;          /* at STAGE_DONE: the enum exit_status that `check` would have had */
};

extern const struct field news_fields[];

/* For child_start, with a struct round. */
void round_run(int socket, const void *context);

#endif
