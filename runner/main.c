/* The idemrig command: reads the options, the target and the scenarios, and runs a subcommand. */
#include "harness/process/secrets.h"
#include "runner/check/check.h"
#include "runner/cli/arguments.h"
#include "runner/cli/help.h"
#include "runner/describe/describe.h"
#include "runner/describe/schema.h"
#include "runner/init/init.h"
#include "runner/merge/merge.h"
#include "runner/mutate/mutate.h"
#include "runner/watch/watch.h"

#include <stdlib.h>

static const char version[] = "0.1.0";

static enum exit_status (*const commands[COMMANDS])(const struct invocation *) = {
    [COMMAND_CHECK] = command_check,     [COMMAND_MUTATE] = command_mutate,
    [COMMAND_INIT] = command_init,       [COMMAND_MERGE] = command_merge,
    [COMMAND_SCHEMA] = command_schema,   [COMMAND_LIST] = command_list,
    [COMMAND_EXPLAIN] = command_explain, [COMMAND_EXPLORE] = command_explore,
};

static enum exit_status run(const struct options *options)
{
    if (!options->show_secrets)
        secrets_guard(NULL);
    if (options->watch)
        return command_watch(options);
    struct screen screen = screen_open(stdout);
    struct invocation invocation = {.screen = &screen};
    struct error error;
    enum exit_status status = invocation_open(&invocation, options, &error)
                                  ? commands[options->command](&invocation)
                                  : invocation_refuse(&error);
    invocation_close(&invocation);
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
        status = invocation_refuse(&error);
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
