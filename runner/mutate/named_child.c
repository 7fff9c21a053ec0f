#include "runner/mutate/named_child.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "mutants/build.h"
#include "mutants/judge.h"
#include "mutants/tree.h"
#include "runner/cli/outputs.h"
#include "runner/cli/selection.h"
#include "runner/jobs/pool.h"
#include "runner/jobs/scratch.h"
#include "runner/jobs/stop.h"

#include <stdlib.h>

static const char unmutated_folder[] = "unmutated";

struct copy_state {
    const struct context *context;
    const struct mutant *mutant;
    size_t seat;
    char *scratch; /* holds the worlds and the copy */
    char *copy;
    char *logs;   /* or NULL */
    char *folder; /* the copy of the target's folder */
    struct task_result *result;
};

static bool make_folders(struct copy_state *state)
{
    const struct context *context = state->context;
    struct error error;
    char *name =
        state->mutant ? text_format("mutant-%s", state->mutant->id) : text_copy(unmutated_folder);
    state->scratch = subfolder_make(context->scratch, name, SCRATCH_MODE, &error);
    if (context->logs)
        state->logs = subfolder_make(context->logs, name, LOGS_MODE, &error);
    free(name);
    if (!state->scratch || (context->logs && !state->logs))
        return task_fail(state->result, STATUS_UNBUILT, error.text);
    state->copy = text_format("%s/copy", state->scratch);
    state->folder = context_folder_in(context, state->copy);
    return true;
}

/* A mutant starts from the built copy, so that its build has only the edits to catch up with. */
static bool make_copy(const struct copy_state *state)
{
    const struct context *context = state->context;
    const struct list *files = state->mutant ? &state->mutant->files : &(struct list){0};
    struct list edited = {0};
    list_foreach (const struct edited_file, file, files)
        list_append(&edited, file->path);
    char *built = text_format("%s/%s/copy", context->scratch, unmutated_folder);
    struct tree_copy copy = {
        .roots = &context->roots,
        .edited = state->mutant ? &edited : &context->edited,
        .from = state->mutant ? built : "",
        .to = state->copy,
        .scratch = context->scratch,
    };
    struct error error;
    bool made = tree_copy(&copy, &error);
    list_foreach (const struct edited_file, file, files)
        made = made && tree_edit(&copy, file->path, &file->contents, &error);
    free(built);
    list_release(&edited, NULL);
    return made || task_fail(state->result, STATUS_UNBUILT, error.text);
}

static bool build_copy(const struct copy_state *state)
{
    const json_t *settings = state->context->invocation->target->settings;
    const char *command = json_string_value(json_at(settings, "/mutate/build"));
    if (!command)
        return true;
    char *log = text_format("%s/build.log", state->logs ? state->logs : state->scratch);
    struct build build = {command, state->folder, log, BUILD_LIMIT_MS, stop_fd()};
    struct error error;
    enum build_result result = build_run(&build, &error);
    free(log);
    return result == BUILD_DONE ||
           task_fail(state->result, result == BUILD_TIMED_OUT ? STATUS_TIMED_OUT : STATUS_UNBUILT,
                     error.text);
}

/* Adds the results of `ids` to the task's. A scenario's first result stands. */
static bool check_copy(const struct copy_state *state, const struct target *target,
                       const json_t *ids, const char *logs)
{
    const struct invocation *invocation = state->context->invocation;
    struct pool_options options = {
        .scheduler = {.seed = invocation->options->seed, .exploration.fails_fast = state->mutant},
        .jobs = state->mutant ? 1 : invocation->options->jobs,
        .seat = state->mutant ? state->seat : 0,
        .scratch = state->scratch,
        .logs = logs,
        .screen = state->mutant ? NULL : invocation->screen,
    };
    struct error error;
    struct pool_result result = {0};
    json_t *scenarios = selection_scenarios(invocation->scenarios, ids);
    bool checked = pool_run(target, scenarios, &options, &result, &error);
    json_decref(scenarios);
    json_t *results = state->result->tests;
    bool first = json_object_size(results) == 0;
    size_t index;
    json_t *scenario;
    json_t *gravest = json_object();
    json_array_foreach (json_object_get(result.report, "scenarios"), index, scenario)
        judge_keep_gravest(gravest, scenario);
    json_object_update_missing_new(results, gravest);
    state->result->many_worlds = result.many_worlds;
    const char *problem = checked ? member_text(result.report, "problem") : error.text;
    if (problem && first)
        task_fail(state->result, STATUS_CRASHED, problem);
    json_decref(result.report);
    return !problem;
}

/*
 * Runs the scenarios that the mutant does not name. They get a check of their own, because a
 * failure among them could otherwise block a scenario that it does name.
 */
static void check_the_rest(const struct copy_state *state, const struct target *target)
{
    json_t *rest = json_array();
    size_t index;
    const json_t *scenario;
    json_array_foreach (state->context->scenarios, index, scenario)
        if (!json_object_get(state->result->tests, member_text(scenario, "id")))
            json_array_append(rest, json_object_get(scenario, "id"));
    struct error ignored;
    char *logs = state->logs ? subfolder_make(state->logs, "rest", LOGS_MODE, &ignored) : NULL;
    if (json_array_size(rest))
        check_copy(state, target, rest, logs);
    free(logs);
    json_decref(rest);
}

static void load_and_check(const struct copy_state *state, const json_t *ids)
{
    const struct invocation *invocation = state->context->invocation;
    struct error error;
    struct target *target = context_load_target(state->context, state->folder, &error);
    if (!target) {
        task_fail(state->result, STATUS_UNBUILT, error.text);
        return;
    }
    if (check_copy(state, target, ids, state->logs) && state->mutant &&
        (invocation->options->matrix || !judge_would_kill(state->mutant, state->result->tests,
                                                          state->context->mutation->unmutated)))
        check_the_rest(state, target);
    target_free(target);
}

void named_child_run(const struct task *task, struct task_result *result)
{
    struct copy_state state = {
        .context = task->context, .mutant = task->mutant, .seat = task->seat, .result = result};
    bool built_already = !state.mutant && json_object_size(state.context->mutation->unmutated);
    if (make_folders(&state) && (built_already || (make_copy(&state) && build_copy(&state))))
        load_and_check(&state, task->ids);
    if (state.mutant && state.scratch)
        folder_remove(state.scratch);
    free(state.folder);
    free(state.copy);
    free(state.logs);
    free(state.scratch);
}
