/*
 * What a command is given. `scenarios` are all that exist, before any selection. `check` and
 * `mutate` always have a `target`, `list` and `explain` may have one, and the others have none.
 */
#ifndef IDEMRIG_RUNNER_CLI_INVOCATION_H
#define IDEMRIG_RUNNER_CLI_INVOCATION_H

#include "harness/input/target.h"
#include "reports/screen.h"
#include "runner/cli/exit_status.h"
#include "runner/cli/options.h"

struct invocation {
    const struct options *options;
    const struct target *target;
    const json_t *scenarios;
    struct screen *screen;
};

/*
 * Loads the target and the scenarios into an invocation that has only its `screen`. Close it either
 * way: after a failure it holds what did load.
 */
bool invocation_open(struct invocation *invocation, const struct options *options,
                     struct error *error);
void invocation_close(struct invocation *invocation);

/* Prints an error that may quote the command line or a line of the target, with secrets masked. */
enum exit_status invocation_refuse(struct error *error);

#endif
