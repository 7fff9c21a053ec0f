#include "runner/check/check.h"

#include "harness/base/json.h"
#include "runner/check/gate.h"
#include "runner/check/shards.h"
#include "runner/cli/outputs.h"
#include "runner/cli/selection.h"
#include "runner/jobs/pool.h"
#include "runner/jobs/scratch.h"
#include "runner/jobs/stop.h"

#include <stdlib.h>

static void announce(const struct invocation *invocation, size_t count)
{
    const struct options *options = invocation->options;
    screen_put(invocation->screen, STYLE_BOLD, "Checking %s: %zu scenario%s, profile %s",
               options->target, count, plural(count),
               member_text(invocation->target->settings, "profile"));
    if (options->shard.count)
        screen_put(invocation->screen, STYLE_BOLD, ", shard %zu/%zu", options->shard.index,
                   options->shard.count);
    screen_end_line(invocation->screen);
}

/* The result, or NULL. */
static json_t *run(const struct invocation *invocation, const json_t *ids, const char *logs,
                   struct error *error)
{
    const struct options *options = invocation->options;
    struct scratch scratch;
    if (!scratch_open(&scratch, error))
        return NULL;
    json_t *scenarios = selection_scenarios(invocation->scenarios, ids);
    announce(invocation, json_array_size(scenarios));
    struct pool_options pool = {
        .scheduler = {.seed = options->seed,
                      .budget_ms = options->budget_ms,
                      .prove = options->prove},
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

/* With this, a baseline can tell a scenario that did not run from one that does not exist. */
static void record_selection(const struct invocation *invocation, const json_t *chosen,
                             json_t *result)
{
    json_t *whole = json_array();
    json_t *left_out = json_array();
    size_t index;
    const json_t *scenario;
    json_array_foreach (invocation->scenarios, index, scenario)
        json_array_append(selection_includes(chosen, scenario) ? whole : left_out,
                          json_object_get(scenario, "id"));
    json_object_set_new(result, "left_out", left_out);
    if (invocation->options->shard.count)
        shard_label(result, invocation->options->shard, whole, chosen);
    json_decref(whole);
}

static enum exit_status run_and_report(const struct invocation *invocation, struct gate *gate,
                                       json_t *chosen, const char *logs)
{
    struct shard shard = invocation->options->shard;
    json_t *ids =
        shard.count ? shard_choose(invocation->scenarios, chosen, shard) : json_incref(chosen);
    struct error error;
    stop_defer();
    json_t *result = run(invocation, ids, logs, &error);
    stop_obey();
    if (result)
        record_selection(invocation, chosen, result);
    enum exit_status status =
        result ? gate_conclude(gate, result, ids) : status_explained(EXIT_UNDECIDED, &error);
    json_decref(result);
    json_decref(ids);
    return status;
}

enum exit_status command_check(const struct invocation *invocation)
{
    struct error error;
    char *logs = NULL;
    struct gate gate = {.options = invocation->options, .screen = invocation->screen};
    json_t *ids = selection_ids(invocation->scenarios);
    json_t *chosen = selection_choose(ids, invocation->options, "scenario", &error);
    bool ready = chosen && outputs_prepare(invocation->options, &logs, &error) &&
                 gate_prepare(&gate, &error);
    enum exit_status status = ready ? run_and_report(invocation, &gate, chosen, logs)
                                    : status_explained(EXIT_BAD_INPUT, &error);
    gate_release(&gate);
    free(logs);
    json_decref(chosen);
    json_decref(ids);
    return status;
}
