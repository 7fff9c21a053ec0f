/*
 * The subcommands. `scenarios` are all that there are. `check` and `mutate` always have a `target`,
 * `list` and `explain` have one if there is one, and the rest have none.
 */
#ifndef IDEMRIG_RUNNER_COMMANDS_H
#define IDEMRIG_RUNNER_COMMANDS_H

#include "harness/input/target.h"
#include "reports/screen.h"
#include "runner/options.h"
#include "runner/status.h"

struct invocation {
    const struct options *options;
    const struct target *target;
    const json_t *scenarios;
    struct screen *screen;
};

enum exit_status command_check(const struct invocation *invocation);
enum exit_status command_mutate(const struct invocation *invocation);
enum exit_status command_init(const struct invocation *invocation);
enum exit_status command_merge(const struct invocation *invocation);
enum exit_status command_schema(const struct invocation *invocation);
enum exit_status command_list(const struct invocation *invocation);
enum exit_status command_explain(const struct invocation *invocation);

#endif
