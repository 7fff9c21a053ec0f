#include "runner/check/check.h"

#include "harness/base/json.h"
#include "harness/search/plan.h"
#include "reports/console.h"
#include "runner/check/gate.h"
#include "runner/check/shards.h"
#include "runner/check/unused.h"
#include "runner/cli/outputs.h"
#include "runner/cli/selection.h"
#include "runner/jobs/pool.h"
#include "runner/jobs/scratch.h"
#include "runner/jobs/stop.h"

#include <stdlib.h>

enum { USUAL_EXPLORATION_MS = 60 * 1000 };

static void announce(const struct invocation *invocation, size_t count)
{
    const struct options *options = invocation->options;
    if (options->command == COMMAND_EXPLORE)
        screen_put(invocation->screen, STYLE_BOLD, "Exploring %s, profile %s", options->target,
                   member_text(invocation->target->settings, "profile"));
    else
        screen_put(invocation->screen, STYLE_BOLD, "Checking %s: %zu scenario%s, profile %s",
                   options->target, count, plural(count),
                   member_text(invocation->target->settings, "profile"));
    size_t writes = json_array_size(json_object_get(invocation->target->settings, "writes"));
    if (writes)
        screen_put(invocation->screen, STYLE_BOLD, ", %zu write%s", writes, plural(writes));
    if (options->shard.count)
        screen_put(invocation->screen, STYLE_BOLD, ", shard %zu/%zu", options->shard.index,
                   options->shard.count);
    screen_end_line(invocation->screen);
}

static struct scheduler_options scheduling_of(const struct options *options)
{
    struct scheduler_options scheduling = {
        .seed = options->seed, .budget_ms = options->budget_ms, .prove = options->prove};
    if (options->command == COMMAND_EXPLORE) {
        scheduling.exploration = (struct exploration_options){
            .faults = options->faults ? (int)options->faults : MOST_FAULTS,
            .is_thorough = true,
            .shard = options->shard.count ? options->shard.index - 1 : 0,
            .shards = options->shard.count};
        if (!options->faults && !options->budget_ms)
            scheduling.budget_ms = USUAL_EXPLORATION_MS;
    } else if (!options->only.count) {
        /* A shard runs only its part of the scenarios against which the search is measured. */
        scheduling.time_share = options->shard.count ? (int)options->shard.count : 1;
    }
    return scheduling;
}

/* One check under way. */
struct check {
    const struct invocation *invocation;
    const struct check_terms *terms;
    struct gate gate;
    char *logs;
    json_t *ids; /* of the scenarios to run */
    bool has_shown_finding;
    json_t *result;
};

static void see_findings(void *owner, json_t *scenario)
{
    struct check *check = owner;
    struct screen *screen = check->invocation->screen;
    const struct onlooker *onlooker = &check->terms->onlooker;
    bool is_wanted = !check->has_shown_finding || onlooker->see;
    const json_t *finding = is_wanted ? gate_find_new(&check->gate, scenario) : NULL;
    if (!finding)
        return;
    if (onlooker->see)
        onlooker->see(onlooker->owner, scenario);
    /* A log is read with its report, and after a single scenario the report comes next. */
    bool with_timeline = screen->width && json_array_size(check->ids) > 1;
    if (!check->has_shown_finding)
        console_print_first_finding(screen, scenario, finding, with_timeline);
    check->has_shown_finding = true;
}

static void mark_verdict(void *owner, json_t *scenario)
{
    gate_find_new(&((struct check *)owner)->gate, scenario);
}

/* Minutes of findings should not be lost to a time limit. A watch that stops has shown its own. */
static void see_unfinished(void *owner, json_t *result)
{
    struct check *check = owner;
    if (check->terms->may_report)
        return;
    size_t ended = json_array_size(json_object_get(result, "scenarios"));
    gate_show_new(&check->gate, result);
    screen_line(check->invocation->screen, STYLE_DOUBT,
                "Stopped after %zu scenario%s. The rest were not checked, and no file is written.",
                ended, plural(ended));
}

/* The result, or NULL. */
static json_t *run_in(struct check *check, const char *scratch, struct error *error)
{
    const struct invocation *invocation = check->invocation;
    json_t *scenarios = selection_scenarios(invocation->scenarios, check->ids);
    announce(invocation, json_array_size(scenarios));
    struct pool_options pool = {
        .scheduler = scheduling_of(invocation->options),
        .jobs = invocation->options->jobs,
        .scratch = scratch,
        .logs = check->logs,
        .screen = invocation->screen,
        .onlooker = {see_findings, check, mark_verdict, see_unfinished},
    };
    pool.scheduler.first = check->terms->first;
    struct pool_result result = {0};
    pool_run(invocation->target, scenarios, &pool, &result, error);
    json_decref(scenarios);
    return result.report;
}

static json_t *run(struct check *check, struct error *error)
{
    if (check->terms->scratch)
        return run_in(check, check->terms->scratch, error);
    struct scratch scratch;
    if (!scratch_open(&scratch, error))
        return NULL;
    json_t *result = run_in(check, scratch.path, error);
    scratch_close(&scratch);
    return result;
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
    json_object_set(result, "writes_left_out",
                    json_object_get(invocation->target->settings, "writes_left_out"));
    unused_note(result, invocation->target, invocation->scenarios);
    if (invocation->options->shard.count)
        shard_label(result, invocation->options->shard, whole, chosen);
    json_decref(whole);
}

static enum exit_status run_and_report(struct check *check, json_t *chosen)
{
    const struct invocation *invocation = check->invocation;
    const struct check_terms *terms = check->terms;
    struct shard shard = invocation->options->shard;
    bool shares_scenarios = shard.count && invocation->options->command == COMMAND_CHECK;
    check->ids =
        shares_scenarios ? shard_choose(invocation->scenarios, chosen, shard) : json_incref(chosen);
    struct error error;
    stop_defer();
    json_auto_t *result = run(check, &error);
    stop_obey();
    if (!result)
        return status_explained(EXIT_UNDECIDED, &error);
    if (terms->may_report && !terms->may_report(terms->onlooker.owner))
        return EXIT_UNDECIDED;
    record_selection(invocation, chosen, result);
    check->result = json_incref(result);
    return gate_conclude(&check->gate, result, check->ids);
}

/* `chosen` is NULL if `error` says why none could be. */
static enum exit_status check_chosen(const struct invocation *invocation,
                                     const struct check_terms *terms, json_t *chosen,
                                     json_t **result, struct error *error)
{
    struct check check = {.invocation = invocation,
                          .terms = terms,
                          .gate = {.options = invocation->options, .screen = invocation->screen}};
    bool ready = chosen && outputs_prepare(invocation->options, &check.logs, error) &&
                 gate_prepare(&check.gate, error);
    enum exit_status status =
        ready ? run_and_report(&check, chosen) : status_explained(EXIT_BAD_INPUT, error);
    gate_release(&check.gate);
    free(check.logs);
    json_decref(check.ids);
    json_decref(chosen);
    *result = check.result;
    return status;
}

enum exit_status check_on_terms(const struct invocation *invocation,
                                const struct check_terms *terms, json_t **result)
{
    struct error error;
    json_t *chosen =
        selection_choose(invocation->scenarios, invocation->options, "scenario", &error);
    return check_chosen(invocation, terms, chosen, result, &error);
}

enum exit_status command_check(const struct invocation *invocation)
{
    json_auto_t *result = NULL;
    return check_on_terms(invocation, &(struct check_terms){0}, &result);
}

/* `replay` comes first, since it shows how this server words a replay. */
enum exit_status command_explore(const struct invocation *invocation)
{
    struct error error;
    error_set(
        &error,
        "idemrig: %s has no scenario `explore`: it is no server, or its `only` leaves that out",
        invocation->options->target);
    json_t *chosen = json_find_where(invocation->scenarios, "id", "explore")
                         ? json_pack("[s]", "explore")
                         : NULL;
    if (json_find_where(invocation->scenarios, "id", "replay"))
        json_array_append_new(chosen, json_string("replay"));
    json_auto_t *result = NULL;
    return check_chosen(invocation, &(struct check_terms){0}, chosen, &result, &error);
}
