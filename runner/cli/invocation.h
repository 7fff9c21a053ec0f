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

#endif
