#include "runner/mutate/dry_run.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "mutants/ranking.h"
#include "mutants/verdict.h"
#include "runner/mutate/tasks.h"
#include "runner/mutate/test_run.h"

#define COVERED_FAILS "The unmutated copy does not pass, so no mutant can be judged."
#define SWITCHED_FAILS                                              \
    "The copy that holds the mutants fails with all switched off. " \
    "Is all that it builds within the target's folder or `mutate.also`?"

/* A mutant has hung once it takes this much longer than the unmutated copy did. */
enum { LIMIT_FACTOR = 5, LIMIT_MARGIN_MS = 2000 };

/*
 * Code that runs once in a world is credited to the first test there that reaches it. So that
 * every shard sees the same coverage, the parts depend on neither `--jobs` nor timing.
 */
enum { PARTS = 8 };

struct dry_run_state {
    struct dry_run *dry_run;
    struct builds *builds;
    json_t *result;
    struct error *error;
    double own_tests_s;
};

static bool take_covered(const struct dry_run_state *state, const json_t *answer)
{
    context_extend_unmutated(state->builds->context, json_object_get(answer, "scenarios"));
    coverage_merge(&state->dry_run->coverage, json_object_get(answer, "coverage"));
    return task_succeeded(answer, state->result, COVERED_FAILS);
}

/* Only `control` can tell whether worlds may run side by side, so a build keeps it company. */
static bool learn_and_build(struct dry_run_state *state)
{
    struct dry_run *dry_run = state->dry_run;
    struct builds *builds = state->builds;
    const struct invocation *invocation = builds->context->invocation;
    size_t jobs = invocation->options->jobs;
    const struct task tasks[] = {{.run = builds_learn_covered, .builds = builds},
                                 {.run = builds_build_switched, .builds = builds}};
    json_t *answers = tasks_run(tasks, COUNT_OF(tasks), jobs, state->error);
    const json_t *tested = json_array_get(answers, 0);
    const json_t *built = json_array_get(answers, 1);
    dry_run->replies = json_incref(json_object_get(tested, "replies"));
    dry_run->unbuilt = json_incref(json_object_get(built, "unbuilt"));
    dry_run->jobs = member_flag(tested, "many_worlds") ? jobs : 1;
    builds->quiet = member_flag(tested, "quiet");
    if (own_tests_command(invocation->target))
        state->own_tests_s = json_number_value(json_object_get(tested, "seconds"));
    bool done = take_covered(state, tested) && task_succeeded(built, state->result, SWITCHED_FAILS);
    json_decref(answers);
    return done;
}

/* Deals out the ids of the scenarios that have yet to run: a new array of up to PARTS arrays. */
static json_t *deal_the_rest(const struct context *context)
{
    json_t *parts = json_array();
    size_t index, dealt = 0;
    const json_t *scenario;
    json_array_foreach (context->invocation->scenarios, index, scenario) {
        if (json_object_get(context->unmutated, member_text(scenario, "id")))
            continue;
        if (dealt < PARTS)
            json_array_append_new(parts, json_array());
        json_array_append(json_array_get(parts, dealt++ % PARTS), json_object_get(scenario, "id"));
    }
    return parts;
}

static bool cover_the_rest(struct dry_run_state *state)
{
    const struct dry_run *dry_run = state->dry_run;
    const struct builds *builds = state->builds;
    if (own_tests_command(builds->context->invocation->target))
        return true;
    json_t *parts = deal_the_rest(builds->context);
    size_t count = json_array_size(parts);
    struct task tasks[PARTS];
    for (size_t i = 0; i < count; i++)
        tasks[i] = (struct task){.run = builds_test_covered,
                                 .builds = builds,
                                 .ids = json_array_get(parts, i),
                                 .borrowed = dry_run->replies,
                                 .part = i + 1};
    json_t *answers = tasks_run(tasks, count, dry_run->jobs, state->error);
    bool done = answers != NULL;
    for (size_t i = 0; done && i < count; i++)
        done = take_covered(state, json_array_get(answers, i));
    json_decref(answers);
    json_decref(parts);
    return done;
}

static bool all_pass(json_t *results, json_t *run_result, const char *problem)
{
    struct buffer failures = {0};
    bool any_passes = false;
    const char *id;
    const json_t *result;
    json_object_foreach (results, id, result) {
        any_passes |= verdict_of(result) == VERDICT_PASS;
        if (member_text(result, "symptom"))
            buffer_printf(&failures, "%s: %s\n", id, member_text(result, "reason"));
    }
    if (!any_passes && !failures.size)
        buffer_printf(&failures, "No test passed. `mutate.tests` must print TAP, or use cmocka.");
    bool passes = !failures.size || task_note_problem(run_result, problem, failures.data);
    buffer_release(&failures);
    return passes;
}

static bool reaches_sources(const struct dry_run_state *state)
{
    bool any = state->builds->plain;
    list_foreach (const struct c_source, source, &state->builds->generation.sources)
        any |= json_object_get(state->dry_run->coverage.tests, source->path) != NULL;
    return any ||
           task_note_problem(state->result, "The tests ran no program that holds `mutate.sources`.",
                             "They must run what `mutate.build` makes, by a relative path.");
}

static int64_t find_limit_ms(const struct dry_run_state *state)
{
    const struct context *context = state->builds->context;
    int64_t limit_ms;
    const json_t *setting = json_at(context->invocation->target->settings, "/mutate/timeout");
    if (json_is_string(setting) && duration_parse(json_string_value(setting), &limit_ms))
        return limit_ms;
    double slowest = state->own_tests_s;
    const char *id;
    const json_t *result;
    json_object_foreach (context->unmutated, id, result) {
        double trials = (double)member_integer(result, "trials");
        double seconds = json_number_value(json_object_get(result, "seconds"));
        if (trials > 0 && seconds / trials > slowest)
            slowest = seconds / trials;
    }
    return LIMIT_MARGIN_MS + (int64_t)(LIMIT_FACTOR * slowest * 1000);
}

static bool passes_switched_off(const struct dry_run_state *state)
{
    json_t *only_control = json_array();
    struct task task = {.run = builds_test_switched, .builds = state->builds, .ids = only_control};
    json_t *answers = tasks_run(&task, 1, 1, state->error);
    const json_t *answer = json_array_get(answers, 0);
    bool passes = task_succeeded(answer, state->result, SWITCHED_FAILS) &&
                  all_pass(json_object_get(answer, "scenarios"), state->result, SWITCHED_FAILS);
    json_decref(answers);
    json_decref(only_control);
    return passes;
}

bool dry_run_execute(struct dry_run *dry_run, struct builds *builds, json_t *result,
                     struct error *error)
{
    struct dry_run_state state = {dry_run, builds, result, .error = error};
    if (!learn_and_build(&state) || !cover_the_rest(&state) ||
        !all_pass(builds->context->unmutated, result, COVERED_FAILS) || !reaches_sources(&state))
        return false;
    builds->limit_ms = find_limit_ms(&state);
    return passes_switched_off(&state);
}

void dry_run_release(struct dry_run *dry_run)
{
    coverage_release(&dry_run->coverage);
    json_decref(dry_run->replies);
    json_decref(dry_run->unbuilt);
}

json_t *dry_run_lend_replies(const struct dry_run *dry_run, const struct generated *mutant)
{
    json_t *reaching = ranking_find_reaching(&dry_run->coverage, mutant);
    json_t *lent = json_object();
    const char *name;
    json_t *reply;
    json_object_foreach (dry_run->replies, name, reply) {
        if (!reaching || json_has_text(reaching, name))
            break;
        json_object_set(lent, name, reply);
    }
    json_decref(reaching);
    return lent;
}
