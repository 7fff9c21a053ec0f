/* The idemrig command: reads the options, the target and the scenarios, and runs a subcommand. */
#include "harness/kinds/load.h"
#include "harness/process/secrets.h"
#include "runner/check/check.h"
#include "runner/cli/arguments.h"
#include "runner/cli/help.h"
#include "runner/cli/selection.h"
#include "runner/describe/describe.h"
#include "runner/describe/schema.h"
#include "runner/init/init.h"
#include "runner/merge/merge.h"
#include "runner/mutate/mutate.h"

#include <stdlib.h>
#include <unistd.h>

static const char version[] = "0.1.0";

static enum exit_status (*const commands[COMMANDS])(const struct invocation *) = {
    [COMMAND_CHECK] = command_check,     [COMMAND_MUTATE] = command_mutate,
    [COMMAND_INIT] = command_init,       [COMMAND_MERGE] = command_merge,
    [COMMAND_SCHEMA] = command_schema,   [COMMAND_LIST] = command_list,
    [COMMAND_EXPLAIN] = command_explain, [COMMAND_EXPLORE] = command_explore,
};

/* An error may quote the command line or a line of the target file. */
static enum exit_status refuse(struct error *error)
{
    secrets_mask_error(error);
    return status_explained(EXIT_BAD_INPUT, error);
}

static enum exit_status run_on(const struct target *target, const struct options *options)
{
    struct error error;
    json_t *scenarios = scenarios_load(target, &error);
    if (!scenarios)
        return refuse(&error);
    if (options->command == COMMAND_CHECK && !json_array_size(scenarios)) {
        json_decref(scenarios);
        error_set(&error, "%s has no subject to check. `idemrig mutate` runs its tests.",
                  options->target);
        return refuse(&error);
    }
    struct screen screen = screen_open(stdout);
    screen.lists_skips = options->skips || options->strict || options->only.count;
    struct invocation invocation = {options, target, scenarios, &screen};
    enum exit_status status = commands[options->command](&invocation);
    json_decref(scenarios);
    return status;
}

static bool reads_target(const struct options *options)
{
    enum target_use use = command_table[options->command].target;
    if (use == TARGET_OPTIONAL)
        return options->target_given || access(options->target, F_OK) == 0;
    return use == TARGET_REQUIRED;
}

static enum exit_status run(const struct options *options)
{
    if (!options->show_secrets)
        secrets_guard(NULL);
    if (!reads_target(options))
        return run_on(NULL, options);
    struct error error;
    struct target *target = target_load(options->target, &error);
    if (!target && !options->target_given && access(options->target, F_OK) != 0)
        error_set(&error, "%s\n`idemrig init` writes one.", error.text);
    if (!target)
        return refuse(&error);
    if (!options->show_secrets)
        secrets_guard(target->settings);
    enum exit_status status =
        selection_narrow_writes(target, options, &error) ? run_on(target, options) : refuse(&error);
    target_free(target);
    return status;
}

int main(int count, char **arguments)
{
    struct options options;
    struct error error;
    enum exit_status status = EXIT_CLEAN;
    if (!options_parse(&options, count, arguments, &error)) {
        error_set(&error, "idemrig: %s\nTry `idemrig %s%s--help`.", error.text,
                  options.command ? arguments[1] : "", options.command ? " " : "");
        secrets_guard(NULL);
        status = refuse(&error);
    } else if (options.version) {
        printf("idemrig %s\n", version);
    } else if (options.help) {
        char *help = help_text(options.command);
        fputs(help, stdout);
        free(help);
    } else {
        status = run(&options);
    }
    options_release(&options);
    return (int)status;
}
