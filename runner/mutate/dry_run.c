#include "runner/mutate/dry_run.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/judge/verdict.h"
#include "harness/scheduling/scheduler.h"
#include "mutants/ranking.h"
#include "runner/mutate/job_copy.h"
#include "runner/mutate/own_tests.h"
#include "runner/mutate/probed.h"

#define COVERED_FAILS "The unmutated copy does not pass, so no mutant can be judged."
#define SWITCHED_FAILS                                              \
    "The copy that holds the mutants fails with all switched off. " \
    "Is all that it builds within the target's folder or `mutate.also`?"

#define REBUILT_FAILS                                                    \
    "A copy of the built copy fails once it is built again, unmutated. " \
    "Is all that it builds within the target's folder or `mutate.also`?"

#define FAILS_AFTERWARDS                                                                    \
    "The unmutated tests passed before the mutants and fail after them, so no verdict can " \
    "be trusted. Do they keep anything outside their folder and $TMPDIR?"

/* A mutant has hung once it takes this much longer than the unmutated copy did. */
enum { LIMIT_FACTOR = 5, LIMIT_MARGIN_MS = 2000 };

/*
 * The one trial of a crowd has thousands of answers, and a limit made from all of it would let a
 * mutant stall for many seconds. Its longest waits are for the jobs of 200 writes, and for a list.
 */
enum { WAITS_IN_A_CROWD = 10 };

/*
 * The scenarios are shared out among this many worlds. Code that runs once in a world is credited
 * to the first scenario there that reaches it, so coverage depends on the sharing. It is fixed, and
 * independent of `--jobs` and timing, so that every shard measures the same.
 */
enum { PARTS = 8 };

struct dry_run_state {
    struct dry_run *dry_run;
    struct builds *builds;
    struct context *context;
    double own_tests_s;
};

static bool take_covered(const struct dry_run_state *state, const struct task *task)
{
    context_extend_unmutated(state->context, task->result.tests);
    coverage_merge(&state->dry_run->coverage, task->result.coverage);
    return task_succeeded(state->context, task, COVERED_FAILS);
}

static bool build_and_learn_with_probes(const struct dry_run_state *state, struct task *building,
                                        struct task *learning)
{
    struct context *context = state->context;
    building->run = probed_build_plain;
    return task_run(context, building) &&
           task_succeeded(context, building, UNMUTATED_DOES_NOT_BUILD) &&
           probed_build_and_run(context, state->builds, learning);
}

/*
 * Until `control` has run, it is not known whether two worlds may run side by side. A build needs
 * no world, so the switched copy is built meanwhile.
 */
static bool learn_and_build(struct dry_run_state *state)
{
    struct context *context = state->context;
    size_t jobs = context->invocation->options->jobs;
    struct task tasks[] = {{.run = builds_learn_covered, .builds = state->builds},
                           {.run = builds_build_switched, .builds = state->builds}};
    struct task *learning = &tasks[0], *building = &tasks[1];
    struct task_list list = {.tasks = tasks, .count = COUNT_OF(tasks), .at_once = jobs};
    bool ran = state->builds->tools ? tasks_run(context, &list)
                                    : build_and_learn_with_probes(state, building, learning);
    bool done =
        ran && take_covered(state, learning) && task_succeeded(context, building, SWITCHED_FAILS);
    state->dry_run->replies = json_incref(learning->result.replies);
    state->dry_run->unbuilt = json_incref(building->result.unbuilt);
    context->jobs = learning->result.many_worlds ? jobs : 1;
    state->builds->quiet = learning->result.quiet;
    if (own_tests_command(context->invocation->target))
        state->own_tests_s = learning->result.seconds;
    task_release(learning);
    task_release(building);
    return done;
}

/* Shares out the scenarios that have yet to run among `tasks`. Returns how many tasks got any. */
static size_t deal_the_rest(const struct dry_run_state *state, struct task tasks[static PARTS])
{
    size_t index, dealt = 0;
    const json_t *scenario;
    json_array_foreach (state->context->scenarios, index, scenario) {
        if (json_object_get(state->context->mutation->unmutated, member_text(scenario, "id")))
            continue;
        if (dealt < PARTS)
            tasks[dealt] = (struct task){.run = builds_test_covered,
                                         .builds = state->builds,
                                         .ids = json_array(),
                                         .borrowed = json_incref(state->dry_run->replies),
                                         .part = dealt + 1};
        json_array_append(tasks[dealt++ % PARTS].ids, json_object_get(scenario, "id"));
    }
    return dealt < PARTS ? dealt : PARTS;
}

static bool cover_the_rest(const struct dry_run_state *state)
{
    if (own_tests_command(state->context->invocation->target))
        return true;
    struct task tasks[PARTS];
    struct task_list list = {
        .tasks = tasks, .count = deal_the_rest(state, tasks), .at_once = state->context->jobs};
    bool done = tasks_run(state->context, &list);
    for (size_t i = 0; i < list.count; i++) {
        done = done && take_covered(state, &tasks[i]);
        task_release(&tasks[i]);
    }
    return done;
}

static bool all_pass(struct context *context, json_t *results, const char *problem)
{
    struct buffer failures = {0};
    bool any_passes = false;
    const char *id;
    const json_t *result;
    json_object_foreach (results, id, result) {
        any_passes |= verdict_of(result) == VERDICT_PASS;
        if (detection_of(result) != STATUS_NONE)
            buffer_printf(&failures, "%s: %s\n", id, member_text(result, "reason"));
    }
    if (!any_passes && !failures.size)
        buffer_printf(&failures, "No test passed. `mutate.tests` must print TAP, or use cmocka.");
    bool passes = !failures.size || context_note_problem(context, problem, failures.data);
    buffer_release(&failures);
    return passes;
}

/*
 * Most servers fail some scenario at first. Outside C that only keeps the scenario from killing, as
 * it does with named mutants.
 */
static bool passes_enough(const struct dry_run_state *state)
{
    struct context *context = state->context;
    json_t *results = context->mutation->unmutated;
    return state->builds->tools || own_tests_command(context->invocation->target)
               ? all_pass(context, results, COVERED_FAILS)
               : context_control_passes(context, results);
}

static bool reaches_sources(const struct dry_run_state *state)
{
    const struct builds *builds = state->builds;
    const struct coverage *coverage = &state->dry_run->coverage;
    bool any = state->context->plain || !builds_measure_coverage(builds);
    list_foreach (const struct source_file, source, &builds->generation.sources)
        any |= builds->tools ? json_object_get(coverage->tests, source->path) != NULL
                             : probes_were_met(coverage, source);
    return any || context_note_problem(
                      state->context, "The tests ran no program that holds `mutate.sources`.",
                      "They must run those files, or what `mutate.build` makes of them, "
                      "by a relative path.");
}

double dry_run_slowest_s(json_t *results, const json_t *crowds)
{
    double slowest = 0;
    const char *id;
    const json_t *result;
    json_object_foreach (results, id, result) {
        int waits_in_a_trial = json_has_text(crowds, id) ? WAITS_IN_A_CROWD : 1;
        double waits = (double)(member_integer(result, "trials") * waits_in_a_trial);
        double seconds = json_number_value(json_object_get(result, "seconds"));
        if (waits > 0 && seconds / waits > slowest)
            slowest = seconds / waits;
    }
    return slowest;
}

static int64_t find_limit_ms(const struct dry_run_state *state)
{
    const struct context *context = state->context;
    int64_t limit_ms;
    const json_t *setting = json_at(context->invocation->target->settings, "/mutate/timeout");
    if (json_is_string(setting) && duration_parse(json_string_value(setting), &limit_ms))
        return limit_ms;
    /* Outside C any answer may first have to load or compile its code. */
    if (!state->builds->tools && !own_tests_command(context->invocation->target))
        return member_integer(context->invocation->target->settings, "timeout");
    double slowest = dry_run_slowest_s(context->mutation->unmutated, state->dry_run->crowds);
    if (state->own_tests_s > slowest)
        slowest = state->own_tests_s;
    return LIMIT_MARGIN_MS + (int64_t)(LIMIT_FACTOR * slowest * 1000);
}

void dry_run_choose_way(const struct context *context, struct task *task)
{
    if (task->builds->tools) {
        task->run = builds_test_switched;
        own_tests_adopt(context, task);
    } else {
        job_copy_adopt(context, task);
    }
}

static bool passes_switched_off(struct context *context, const struct builds *builds,
                                const char *problem)
{
    json_t *only_control = json_array();
    struct task task = {.builds = builds, .ids = only_control};
    dry_run_choose_way(context, &task);
    bool passes = task_run(context, &task) && task_succeeded(context, &task, problem) &&
                  all_pass(context, task.result.tests, problem);
    task_release(&task);
    return passes;
}

/* A new array. */
static json_t *find_crowds(const struct invocation *invocation)
{
    struct scheduler *scheduler =
        scheduler_new(invocation->target, invocation->scenarios, &(struct scheduler_options){0});
    json_t *ids = scheduler_list_crowds(scheduler);
    scheduler_free(scheduler);
    return ids;
}

bool dry_run_execute(struct dry_run *dry_run, struct context *context, struct builds *builds)
{
    dry_run->crowds = find_crowds(context->invocation);
    struct dry_run_state state = {.dry_run = dry_run, .context = context, .builds = builds};
    if (!learn_and_build(&state) || !cover_the_rest(&state) || !passes_enough(&state) ||
        !reaches_sources(&state))
        return false;
    builds->limit_ms = find_limit_ms(&state);
    return passes_switched_off(context, builds, builds->tools ? SWITCHED_FAILS : REBUILT_FAILS);
}

bool dry_run_repeat(struct context *context, const struct builds *builds)
{
    return !own_tests_command(context->invocation->target) ||
           passes_switched_off(context, builds, FAILS_AFTERWARDS);
}

void dry_run_release(struct dry_run *dry_run)
{
    coverage_release(&dry_run->coverage);
    json_decref(dry_run->replies);
    json_decref(dry_run->unbuilt);
    json_decref(dry_run->crowds);
}

json_t *dry_run_lend_replies(const struct dry_run *dry_run, const struct site *site)
{
    json_t *reaching = ranking_find_reaching(&dry_run->coverage, site);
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
