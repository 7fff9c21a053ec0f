#include "runner/mutate/named_child.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "mutants/build.h"
#include "mutants/judge.h"
#include "mutants/tree.h"
#include "runner/cli/outputs.h"
#include "runner/cli/selection.h"
#include "runner/jobs/channel.h"
#include "runner/jobs/pool.h"
#include "runner/jobs/progress.h"
#include "runner/jobs/scratch.h"
#include "runner/jobs/stop.h"

#include <stdlib.h>

static const char unmutated_folder[] = "unmutated";

struct copy_state {
    const struct context *context;
    const struct mutant *mutant;
    char *scratch; /* holds the worlds and, as "copy", the files */
    char *logs;    /* or NULL */
    char *folder;  /* the copy of the target's folder */
    json_t *answer;
};

/* Always returns false. */
static bool give_up(const struct copy_state *state, const char *status, const char *reason)
{
    json_object_set_new(state->answer, "status", json_string(status));
    json_object_set_new(state->answer, "reason", json_from_text(reason));
    return false;
}

static bool make_folders(struct copy_state *state)
{
    const struct context *context = state->context;
    struct error error;
    char *name = state->mutant ? text_format("mutant-%s", member_text(state->mutant->facts, "id"))
                               : text_copy(unmutated_folder);
    state->scratch = subfolder_make(context->scratch, name, SCRATCH_MODE, &error);
    if (context->logs)
        state->logs = subfolder_make(context->logs, name, LOGS_MODE, &error);
    free(name);
    if (!state->scratch || (context->logs && !state->logs))
        return give_up(state, "unbuilt", error.text);
    state->folder = text_format("%s/copy%s", state->scratch, (const char *)context->roots.items[0]);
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
    char *own = text_format("%s/copy", state->scratch);
    struct tree_copy copy = {
        .roots = &context->roots,
        .edited = state->mutant ? &edited : &context->edited,
        .from = state->mutant ? built : "",
        .to = own,
        .scratch = context->scratch,
    };
    struct error error;
    bool made = tree_copy(&copy, &error);
    list_foreach (const struct edited_file, file, files)
        made = made && tree_edit(&copy, file->path, &file->contents, &error);
    free(own);
    free(built);
    list_release(&edited, NULL);
    return made || give_up(state, "unbuilt", error.text);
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
           give_up(state, result == BUILD_TIMED_OUT ? "timed-out" : "unbuilt", error.text);
}

/* Adds the results of `ids` to the answer. A scenario's first result stands. */
static bool check_copy(const struct copy_state *state, const struct target *target,
                       const json_t *ids, const char *logs)
{
    const struct invocation *invocation = state->context->invocation;
    struct pool_options options = {
        .plan = {.seed = invocation->options->seed},
        .jobs = state->mutant ? 1 : invocation->options->jobs,
        .scratch = state->scratch,
        .logs = logs,
        .screen = state->mutant ? NULL : invocation->screen,
    };
    struct error error;
    struct pool_result result = {0};
    json_t *scenarios = selection_scenarios(invocation->scenarios, ids);
    bool checked = pool_run(target, scenarios, &options, &result, &error);
    json_decref(scenarios);
    json_t *results = json_object_get(state->answer, "scenarios");
    bool first = json_object_size(results) == 0;
    size_t index;
    json_t *scenario;
    json_array_foreach (json_object_get(result.report, "scenarios"), index, scenario)
        if (!json_object_get(results, member_text(scenario, "id")))
            json_object_set(results, member_text(scenario, "id"), scenario);
    json_object_set_new(state->answer, "many_worlds", json_boolean(result.many_worlds));
    const char *problem = checked ? member_text(result.report, "problem") : error.text;
    if (problem && first)
        give_up(state, "crashed", problem);
    json_decref(result.report);
    return !problem;
}

static bool is_killed(const struct copy_state *state)
{
    json_t *judged = json_copy(state->mutant->facts);
    json_object_update(judged, state->answer);
    judge_mutant(judged, state->context->unmutated);
    bool killed = member_is(judged, "status", "killed");
    json_decref(judged);
    return killed;
}

/* A second check, so that what these scenarios find cannot block those that judge the mutant. */
static void check_the_rest(const struct copy_state *state, const struct target *target)
{
    json_t *rest = json_array();
    size_t index;
    const json_t *scenario;
    json_array_foreach (state->context->invocation->scenarios, index, scenario)
        if (!json_object_get(json_object_get(state->answer, "scenarios"),
                             member_text(scenario, "id")))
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
        give_up(state, "unbuilt", error.text);
        return;
    }
    if (check_copy(state, target, ids, state->logs) && state->mutant &&
        (invocation->options->matrix || !is_killed(state)))
        check_the_rest(state, target);
    target_free(target);
}

void named_child_run(int socket, const void *argument)
{
    const struct named_child *named_child = argument;
    struct progress clock = progress_start(NULL, 0);
    struct copy_state state = {
        .context = named_child->context,
        .mutant = named_child->mutant,
        .answer = json_pack("{s:{}}", "scenarios"),
    };
    bool built_already = !state.mutant && json_object_size(state.context->unmutated);
    if (make_folders(&state) && (built_already || (make_copy(&state) && build_copy(&state))))
        load_and_check(&state, named_child->ids);
    if (state.mutant && state.scratch)
        folder_remove(state.scratch);
    json_object_set_new(state.answer, "seconds", json_real(progress_seconds(&clock)));
    channel_send(socket, state.answer);
    json_decref(state.answer);
    free(state.folder);
    free(state.logs);
    free(state.scratch);
}
