#include "runner/mutate/named.h"

#include "harness/base/json.h"
#include "mutants/judge.h"
#include "mutants/verdict.h"
#include "reports/mutation_console.h"
#include "runner/cli/selection.h"
#include "runner/jobs/channel.h"
#include "runner/jobs/child.h"
#include "runner/jobs/progress.h"
#include "runner/jobs/stop.h"

#include <stdlib.h>
#include <string.h>

struct named_state {
    struct context *context;
    const struct list *mutants;
    struct screen *screen;
    struct list children;
    size_t jobs;
    json_t *result;
    struct error *error;
};

static void add_named_ids(json_t *ids, const struct mutant *mutant)
{
    json_array_extend(ids, json_object_get(mutant->facts, "killed_by"));
    json_array_extend(ids, json_object_get(mutant->facts, "also_killed_by"));
    json_array_extend(ids, json_object_get(mutant->facts, "survives"));
}

static struct child *start_child(struct named_state *state, const struct mutant *mutant,
                                 const json_t *ids)
{
    struct named_child named_child = {state->context, mutant, ids};
    return child_start(&state->children, named_child_run, &named_child, state->error);
}

/* Ends the child. The answer is a new reference. */
static json_t *take_answer(struct named_state *state, struct child *child)
{
    json_t *answer = channel_receive(child->socket);
    child_end(&state->children, child);
    return answer ? answer
                  : json_pack("{s:{}, s:s, s:s}", "scenarios", "status", "crashed", "reason",
                              "the idemrig process that was checking it died");
}

/* Adds results to the unmutated results. Returns the child's answer, or NULL. */
static json_t *extend_unmutated(struct named_state *state, const json_t *ids)
{
    struct child *child = start_child(state, NULL, ids);
    if (!child)
        return NULL;
    child->task = json_object();
    while (!child_await(&state->children, -1))
        if (stop_requested())
            return NULL;
    json_t *answer = take_answer(state, child);
    context_extend_unmutated(state->context, json_object_get(answer, "scenarios"));
    return answer;
}

static void note_problem(const struct named_state *state, const json_t *answer)
{
    const json_t *control = json_object_get(state->context->unmutated, "control");
    json_t *problem = NULL;
    if (member_text(answer, "status"))
        problem = json_sprintf("The unmutated copy does not work. It has only the target's folder "
                               "and the paths in `mutate.also`.\n%s",
                               member_text(answer, "reason"));
    else if (verdict_of(control) != VERDICT_PASS)
        problem = json_sprintf("`control` does not pass on the unmutated copy, so no mutant can be "
                               "judged. `idemrig check` shows more.\n%s",
                               member_text(control, "reason"));
    if (problem)
        json_object_set_new(state->result, "problem", problem);
}

static bool check_unmutated(struct named_state *state)
{
    const struct invocation *invocation = state->context->invocation;
    const struct options *options = invocation->options;
    bool needs_all = member_flag(state->result, "thorough") || options->matrix;
    json_t *ids = needs_all ? selection_ids(invocation->scenarios) : json_array();
    list_foreach (const struct mutant, mutant, state->mutants)
        add_named_ids(ids, mutant);
    screen_line(state->screen, STYLE_BOLD, "Checking an unmutated copy of %s", options->target);
    json_t *answer = extend_unmutated(state, ids);
    json_decref(ids);
    if (!answer)
        return false;
    note_problem(state, answer);
    state->jobs = member_flag(answer, "many_worlds") ? options->jobs : 1;
    json_decref(answer);
    return true;
}

static bool start_mutant(struct named_state *state, const struct mutant *mutant)
{
    judge_settle_killers(mutant->facts, state->context->unmutated);
    json_t *ids = json_array();
    add_named_ids(ids, mutant);
    struct child *child = start_child(state, mutant, ids);
    json_decref(ids);
    if (!child)
        return false;
    child->task = json_copy(mutant->facts);
    json_object_set(child->task, "name", json_object_get(mutant->facts, "id"));
    json_array_append(json_object_get(state->result, "mutants"), child->task);
    return true;
}

static void finish_mutant(struct named_state *state, struct child *child)
{
    json_t *mutant = child->task; /* the result holds it too */
    json_object_update_new(mutant, take_answer(state, child));
    judge_mutant(mutant, state->context->unmutated);
    screen_status(state->screen, "");
    console_print_mutant(state->screen, mutant);
}

static bool try_mutants(struct named_state *state)
{
    size_t count = state->mutants->count;
    screen_end_line(state->screen);
    screen_line(state->screen, STYLE_BOLD, "Trying %zu mutant%s", count, plural(count));
    struct progress progress = progress_start(state->screen, count);
    for (size_t next = 0; progress.done < count;) {
        if (stop_requested())
            return false;
        while (next < count && state->children.count < state->jobs)
            if (!start_mutant(state, state->mutants->items[next++]))
                return false;
        progress_show(&progress, &state->children);
        struct child *child = child_await(&state->children, PROGRESS_TICK_MS);
        if (child) {
            finish_mutant(state, child);
            progress.done++;
        }
    }
    return true;
}

/* A mutant that was not killed ran more scenarios, and red counts only where the unmutated copy
 * passes.
 */
static bool complete_unmutated(struct named_state *state)
{
    const json_t *unmutated = state->context->unmutated;
    const json_t *mutants = json_object_get(state->result, "mutants");
    json_t *missing = json_array();
    size_t index;
    json_t *mutant;
    json_array_foreach (mutants, index, mutant) {
        const char *id;
        const json_t *scenario;
        json_object_foreach (json_object_get(mutant, "scenarios"), id, scenario)
            if (!json_object_get(unmutated, id))
                json_array_append_new(missing, json_string(id));
    }
    bool complete = json_array_size(missing) == 0;
    if (!complete) {
        screen_end_line(state->screen);
        screen_line(state->screen, STYLE_BOLD, "Checking the other scenarios unmutated");
        json_t *answer = extend_unmutated(state, missing);
        complete = answer != NULL;
        json_decref(answer);
        json_array_foreach (mutants, index, mutant)
            judge_mutant(mutant, unmutated);
    }
    json_decref(missing);
    return complete;
}

static bool run_stages(struct named_state *state)
{
    if (!check_unmutated(state))
        return false;
    if (member_text(state->result, "problem"))
        return true;
    return try_mutants(state) && complete_unmutated(state);
}

bool named_run(struct context *context, const struct list *mutants, json_t *result,
               struct error *error)
{
    struct named_state state = {.context = context,
                                .mutants = mutants,
                                .screen = context->invocation->screen,
                                .result = result,
                                .error = error};
    error_set(error, "idemrig: stopped");
    bool finished = run_stages(&state);
    child_end_all(&state.children);
    return finished;
}
