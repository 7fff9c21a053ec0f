/* idemrig check */
#include "harness/base/json.h"
#include "reports/console.h"
#include "reports/json_file.h"
#include "runner/commands.h"
#include "runner/outputs.h"
#include "runner/pool.h"
#include "runner/scratch.h"
#include "runner/selection.h"
#include "runner/stop.h"

#include <stdlib.h>

/* The result, or NULL. */
static json_t *run(const struct invocation *invocation, const json_t *chosen, const char *logs,
                   struct error *error)
{
    const struct options *options = invocation->options;
    struct scratch scratch;
    if (!scratch_open(&scratch, error))
        return NULL;
    json_t *scenarios = selection_scenarios(invocation->scenarios, chosen);
    size_t count = json_array_size(scenarios);
    screen_line(invocation->screen, STYLE_BOLD, "Checking %s: %zu scenario%s, profile %s",
                options->target, count, plural(count),
                member_text(invocation->target->settings, "profile"));
    struct pool_options pool = {
        .plan = {.seed = options->seed, .budget_ms = options->budget_ms},
        .jobs = options->jobs,
        .scratch = scratch.path,
        .logs = logs,
        .screen = invocation->screen,
    };
    struct pool_result result = {0};
    pool_run(invocation->target, scenarios, &pool, &result, error);
    json_decref(scenarios);
    scratch_close(&scratch);
    return result.report;
}

/* A tally of passes and skips alone does not show why the run is undecided. */
static void explain_skips(const struct invocation *invocation, const json_t *result,
                          const json_t *chosen)
{
    json_t *all = selection_ids(json_object_get(result, "scenarios"));
    if (status_of_check(result, all, false) == EXIT_CLEAN)
        screen_line(invocation->screen, STYLE_DOUBT, "Undecided: %s.",
                    status_of_check(result, chosen, false) == EXIT_CLEAN
                        ? "--strict allows no skip"
                        : "every scenario that you selected was skipped");
    json_decref(all);
}

static enum exit_status run_and_report(const struct invocation *invocation, const json_t *chosen,
                                       const char *logs)
{
    const struct options *options = invocation->options;
    struct error error;
    stop_defer();
    json_t *result = run(invocation, chosen, logs, &error);
    stop_obey();
    if (!result)
        return status_explained(EXIT_UNDECIDED, &error);
    bool saved = !options->json || json_file_write(options->json, result, &error);
    console_print_check(invocation->screen, result);
    enum exit_status status = status_of_check(result, chosen, options->strict);
    if (status == EXIT_UNDECIDED)
        explain_skips(invocation, result, chosen);
    json_decref(result);
    return saved ? status : status_explained(EXIT_BAD_INPUT, &error);
}

enum exit_status command_check(const struct invocation *invocation)
{
    struct error error;
    char *logs = NULL;
    json_t *ids = selection_ids(invocation->scenarios);
    json_t *chosen = selection_choose(ids, invocation->options, "scenario", &error);
    enum exit_status status = chosen && outputs_prepare(invocation->options, &logs, &error)
                                  ? run_and_report(invocation, chosen, logs)
                                  : status_explained(EXIT_BAD_INPUT, &error);
    free(logs);
    json_decref(chosen);
    json_decref(ids);
    return status;
}
