#include "runner/mutate/generated.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "mutants/catalogue.h"
#include "mutants/ranking.h"
#include "mutants/set_aside.h"
#include "mutants/status.h"
#include "reports/mutation_console.h"
#include "runner/jobs/progress.h"
#include "runner/jobs/scratch.h"
#include "runner/jobs/stop.h"
#include "runner/mutate/dry_run.h"
#include "runner/mutate/select.h"
#include "runner/mutate/tasks.h"
#include "runner/mutate/test_run.h"

#include <stdlib.h>

struct generated_state {
    struct builds builds;
    struct dry_run dry_run;
    const struct invocation *invocation;
    struct document *set_aside;
    struct list named; /* of struct mutant, as hints */
    struct list children;
    json_t *result;
    enum exit_status status; /* why a stage returned false; EXIT_CLEAN for a "problem" */
    struct error *error;
};

static bool fail(struct generated_state *state, enum exit_status status)
{
    state->status = status;
    return false;
}

/* For a stage that ends with a "problem", unless it was stopped. */
static bool give_up(struct generated_state *state)
{
    return fail(state, member_text(state->result, "problem") ? EXIT_CLEAN : EXIT_UNDECIDED);
}

static bool read_inputs(struct generated_state *state)
{
    struct builds *builds = &state->builds;
    struct context *context = builds->context;
    const struct target *target = state->invocation->target;
    if (!generation_open(&builds->generation, target, &context->roots, state->error) ||
        !set_aside_load(target, &state->set_aside, state->error))
        return fail(state, EXIT_BAD_INPUT);
    list_foreach (const struct c_source, source, &builds->generation.sources)
        list_append(&context->edited, source->path);
    struct error ignored; /* a target need not have named mutants */
    if (!catalogue_load(target, &context->roots, state->invocation->scenarios, &state->named,
                        &ignored))
        catalogue_release(&state->named);
    builds->covered = text_format("%s/covered", context->scratch);
    builds->switched = text_format("%s/switched", context->scratch);
    builds->tools = subfolder_make(context->scratch, "tools", SCRATCH_MODE, state->error);
    return builds->tools || fail(state, EXIT_UNDECIDED);
}

static bool build_covered(struct generated_state *state)
{
    screen_line(state->invocation->screen, STYLE_BOLD, "Checking an unmutated copy of %s",
                state->invocation->options->target);
    struct task task = {.run = builds_build_covered, .builds = &state->builds};
    json_t *answers = tasks_run(&task, 1, 1, state->error);
    bool built = task_succeeded(json_array_get(answers, 0), state->result,
                                "The unmutated copy does not build. It has only the target's "
                                "folder and the paths in `mutate.also`.");
    json_decref(answers);
    return built || give_up(state);
}

static bool choose_mutants(struct generated_state *state)
{
    struct builds *builds = &state->builds;
    const struct list *mutants = &builds->generation.mutants;
    if (!generation_run(&builds->generation, builds->covered, builds->tools, state->error) ||
        !set_aside_apply(state->set_aside, mutants, state->error))
        return fail(state, EXIT_BAD_INPUT);
    json_t *all = json_array();
    list_foreach (const struct generated, mutant, mutants)
        json_array_append(all, mutant->facts);
    json_t *ids = select_mutants(state->invocation, all, state->result, state->error);
    list_foreach (struct generated, mutant, mutants)
        if (json_has_text(ids, member_text(mutant->facts, "id")))
            list_append(&builds->chosen, mutant);
    json_decref(all);
    json_decref(ids);
    return ids || fail(state, EXIT_BAD_INPUT);
}

static bool do_dry_run(struct generated_state *state)
{
    return dry_run_execute(&state->dry_run, &state->builds, state->result, state->error) ||
           give_up(state);
}

static void finish_mutant(struct generated_state *state, json_t *mutant, struct progress *progress)
{
    status_decide(mutant, state->builds.context->unmutated);
    if (status_is_detected(member_text(mutant, "status")))
        json_object_del(mutant, "log");
    screen_status(state->invocation->screen, "");
    console_print_mutant(state->invocation->screen, mutant);
    progress->done++;
}

static bool send_child(struct generated_state *state, const struct generated *mutant,
                       const json_t *ids)
{
    const struct builds *builds = &state->builds;
    json_t *borrowed = dry_run_lend_replies(&state->dry_run, mutant);
    struct task task = {builds_test_switched, builds, mutant, builds->plain ? NULL : ids,
                        .borrowed = borrowed};
    struct child *child = child_start(&state->children, task.run, &task, state->error);
    json_decref(borrowed);
    if (child)
        child->task = json_pack("{s:O, s:O}", "name", json_object_get(mutant->facts, "id"), "facts",
                                mutant->facts);
    return child != NULL;
}

static bool start_mutant(struct generated_state *state, const struct generated *mutant,
                         struct progress *progress)
{
    const struct builds *builds = &state->builds;
    const struct dry_run *dry_run = &state->dry_run;
    json_t *facts = mutant->facts;
    struct evidence evidence = {&dry_run->coverage, builds->context->unmutated, &state->named};
    json_t *ids = ranking_choose(&evidence, mutant);
    /* What is said to be equivalent would meet every scenario, on every run. */
    if (member_text(facts, "set_aside") && !state->invocation->options->matrix)
        ranking_keep_cheap(&evidence, ids);
    json_t *complaint = json_object_get(dry_run->unbuilt, member_text(facts, "id"));
    json_object_set_new(facts, "covered_by", ids);
    json_array_append(json_object_get(state->result, "mutants"), facts);
    if (complaint)
        json_object_update_new(facts,
                               json_pack("{s:s, s:O}", "status", "unbuilt", "reason", complaint));
    if (!complaint && (json_array_size(ids) || builds->plain))
        return send_child(state, mutant, ids);
    finish_mutant(state, facts, progress);
    return true;
}

static bool try_mutants(struct generated_state *state)
{
    const struct list *chosen = &state->builds.chosen;
    struct screen *screen = state->invocation->screen;
    screen_line(screen, STYLE_BOLD, "Trying %zu of %zu generated mutants", chosen->count,
                state->builds.generation.mutants.count);
    struct progress progress = progress_start(screen, chosen->count);
    for (size_t next = 0; progress.done < chosen->count;) {
        if (stop_requested())
            return fail(state, EXIT_UNDECIDED);
        if (next < chosen->count && state->children.count < state->dry_run.jobs) {
            if (!start_mutant(state, chosen->items[next++], &progress))
                return fail(state, EXIT_UNDECIDED);
            continue;
        }
        progress_show(&progress, &state->children);
        struct child *child = child_await(&state->children, PROGRESS_TICK_MS);
        if (child) {
            json_t *mutant = json_object_get(child->task, "facts"); /* the result holds it too */
            json_object_update_new(mutant, task_take_answer(&state->children, child));
            finish_mutant(state, mutant, &progress);
        }
    }
    json_object_set_new(state->result, "trying_seconds", json_real(progress_seconds(&progress)));
    return true;
}

static void release(struct generated_state *state)
{
    struct builds *builds = &state->builds;
    child_end_all(&state->children);
    catalogue_release(&state->named);
    dry_run_release(&state->dry_run);
    document_free(state->set_aside);
    list_release(&builds->context->edited, NULL);
    list_release(&builds->chosen, NULL);
    generation_release(&builds->generation);
    free(builds->switched);
    free(builds->covered);
    free(builds->tools);
}

enum exit_status generated_run(struct context *context, bool plain, json_t *result,
                               struct error *error)
{
    static bool (*const stages[])(struct generated_state *) = {
        read_inputs, build_covered, choose_mutants, do_dry_run, try_mutants, NULL};
    const struct invocation *invocation = context->invocation;
    struct generated_state state = {.builds = {.context = context, .plain = plain},
                                    .invocation = invocation,
                                    .result = result,
                                    .error = error};
    json_object_set_new(result, "generated", json_true());
    /* A scenario that was spared after a kill has not had its chance to go red. */
    if (!invocation->options->matrix && !own_tests_command(invocation->target))
        json_object_set_new(result, "thorough", json_false());
    for (size_t i = 0; stages[i] && stages[i](&state);)
        i++;
    release(&state);
    return state.status;
}
