#include "runner/mutate/generated.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "mutants/catalogue.h"
#include "mutants/ranking.h"
#include "mutants/set_aside.h"
#include "runner/jobs/scratch.h"
#include "runner/mutate/dry_run.h"
#include "runner/mutate/own_tests.h"
#include "runner/mutate/proposal.h"

#include <stdlib.h>

struct generated_state {
    struct context *context;
    struct builds builds;
    struct dry_run dry_run;
    struct document *set_aside;
    json_t *own_tests; /* see own_tests_passing */
    struct list named; /* of struct mutant: they hint at which tests to try first */
};

static void *open_generated(struct context *context)
{
    struct generated_state *state = allocate(sizeof *state);
    state->context = context;
    state->builds.covered = text_format("%s/covered", context->scratch);
    state->builds.switched = text_format("%s/switched", context->scratch);
    return state;
}

static bool choose_sources(struct generated_state *state)
{
    struct context *context = state->context;
    const struct target *target = context->invocation->target;
    struct generation *generation = &state->builds.generation;
    if (json_at(target->settings, "/mutate/sources") || own_tests_command(target)) {
        if (!generation_open(generation, target, &context->roots, context->error))
            return context_refuse(context);
    } else if (!proposal_make(context, generation)) {
        return false;
    }
    list_foreach (const struct source_file, source, &generation->sources) {
        if (source->language != LANGUAGE_C && generation_has(generation, LANGUAGE_C)) {
            error_set(context->error,
                      "%s: mutate.sources: %s is not in C, and others are. C is built in a way of "
                      "its own, so give it a target of its own.",
                      target->path, source->name);
            return context_refuse(context);
        }
    }
    return true;
}

static bool read_inputs(struct generated_state *state)
{
    struct context *context = state->context;
    const struct invocation *invocation = context->invocation;
    struct generation *generation = &state->builds.generation;
    if (!set_aside_load(invocation->target, &state->set_aside, context->error))
        return context_refuse(context);
    if (!choose_sources(state))
        return false;
    list_foreach (const struct source_file, source, &generation->sources)
        list_append(&context->edited, source->path);
    struct error ignored; /* a target need not have named mutants */
    if (!catalogue_load(invocation->target, &context->roots, invocation->scenarios, &state->named,
                        &ignored))
        mutants_release(&state->named);
    return true;
}

static bool build_covered(struct generated_state *state)
{
    struct context *context = state->context;
    state->builds.tools = subfolder_make(context->scratch, "tools", SCRATCH_MODE, context->error);
    if (!state->builds.tools)
        return false;
    struct task task = {.run = builds_build_covered, .builds = &state->builds};
    bool built =
        task_run(context, &task) && task_succeeded(context, &task, UNMUTATED_DOES_NOT_BUILD);
    task_release(&task);
    return built;
}

/* C is parsed with the flags that the build gave the compiler, so that has to run first. */
static bool find_mutants(void *argument, struct list *mutants)
{
    struct generated_state *state = argument;
    struct builds *builds = &state->builds;
    struct error *error = state->context->error;
    if (!read_inputs(state))
        return false;
    context_announce_unmutated(state->context);
    if (generation_has(&builds->generation, LANGUAGE_C) && !build_covered(state))
        return false;
    bool found =
        generation_run(&builds->generation, builds->covered, builds->tools, mutants, error) &&
        set_aside_apply(state->set_aside, mutants, error);
    return found || context_refuse(state->context);
}

static bool check_unmutated(void *argument)
{
    struct generated_state *state = argument;
    bool passes = dry_run_execute(&state->dry_run, state->context, &state->builds);
    state->own_tests = own_tests_passing(state->context);
    return passes;
}

static void prepare_task(void *argument, struct task *task)
{
    const struct generated_state *state = argument;
    const struct context *context = state->context;
    struct mutant *mutant = task->mutant;
    const struct site *site = generation_site(&state->builds.generation, mutant);
    struct evidence evidence = {
        .coverage = &state->dry_run.coverage,
        .unmutated = context->mutation->unmutated,
        .named = &state->named,
        .tried = builds_measure_coverage(&state->builds) ? NULL : &context->mutation->mutants,
        .crowds = state->dry_run.crowds,
    };
    json_decref(mutant->covered_by);
    mutant->covered_by = ranking_choose(&evidence, site);
    /* Own tests share one coverage, so what reaches the mutant stands for them all. */
    if (state->own_tests && json_array_size(mutant->covered_by)) {
        json_array_clear(mutant->covered_by);
        json_array_extend(mutant->covered_by, state->own_tests);
    }
    /* No test stops a mutant that is set aside, so it would cost all of them on every run. */
    if (mutant->set_aside && !context->invocation->options->matrix)
        ranking_keep_cheap(&evidence, mutant->covered_by);

    const char *complaint = member_text(state->dry_run.unbuilt, mutant->id);
    if (complaint) {
        mutant_settle(mutant, STATUS_UNBUILT, "%s", complaint);
    } else if (json_array_size(mutant->covered_by) || context->plain) {
        task->builds = &state->builds;
        task->ids = context->plain ? NULL : json_incref(mutant->covered_by);
        task->borrowed = dry_run_lend_replies(&state->dry_run, site);
        dry_run_choose_way(context, task);
    }
}

/* Verdicts that cannot be trusted must reach no report. */
static bool conclude(void *argument)
{
    struct generated_state *state = argument;
    bool holds = dry_run_repeat(state->context, &state->builds);
    if (!holds)
        mutants_release(&state->context->mutation->mutants);
    return holds;
}

static void close_generated(void *argument)
{
    struct generated_state *state = argument;
    mutants_release(&state->named);
    dry_run_release(&state->dry_run);
    document_free(state->set_aside);
    json_decref(state->own_tests);
    probes_release(&state->builds.probes);
    generation_release(&state->builds.generation);
    free(state->builds.switched);
    free(state->builds.covered);
    free(state->builds.tools);
    free(state);
}

const struct method generated_method = {
    .open = open_generated,
    .find_mutants = find_mutants,
    .check_unmutated = check_unmutated,
    .prepare_task = prepare_task,
    .conclude = conclude,
    .close = close_generated,
};
