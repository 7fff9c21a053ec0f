#include "runner/mutate/test_run.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/judge/verdict.h"
#include "harness/process/secrets.h"
#include "harness/scheduling/run_job.h"
#include "harness/scheduling/scheduler.h"
#include "harness/supervisor/placement.h"
#include "mutants/coverage.h"
#include "mutants/judge.h"
#include "mutants/toolchain.h"
#include "reports/writes.h"
#include "runner/jobs/scratch.h"
#include "runner/mutate/kept_world.h"
#include "runner/mutate/own_tests.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* A test run under way. */
struct run_state {
    const struct test_run *run;
    char *crash_mark;
    char *counters;            /* NULL if coverage is not measured */
    struct probe_watch *watch; /* if it is measured by probes */
    struct coverage coverage;
    struct task_result *result;
    struct buffer log;
    size_t taken; /* of the scheduler's results */
};

/* mutants/instrument reads these. */
static void set_environment(const struct run_state *state)
{
    const struct test_run *run = state->run;
    char *mutant = text_format("%d", run->mutant);
    setenv("IDEMRIG_MUTANT", mutant, 1);
    toolchain_set_limits(run->context->invocation->target, state->crash_mark);
    if (state->counters)
        setenv("IDEMRIG_COUNTERS", state->counters, 1);
    free(mutant);
}

/* Credits the tests `ids`, which it steals, with the code that has run since the last call. */
static void credit_tests(struct run_state *state, json_t *ids)
{
    struct error error;
    if (state->watch)
        probe_watch_credit(state->watch, &state->coverage, ids);
    else if (state->counters && !coverage_add(&state->coverage, state->counters, ids, &error))
        task_fail(state->result, STATUS_INCONCLUSIVE, error.text);
    json_decref(ids);
}

static json_t *scenarios_in_order(const struct test_run *run)
{
    const json_t *all = run->context->scenarios;
    if (!run->ids)
        return json_copy((json_t *)all);
    json_t *scenarios = json_array();
    json_array_append(scenarios, json_find_where(all, "id", "control"));
    for (size_t at = 0; at < json_array_size(run->ids); at++) {
        const char *id = json_string_value(json_array_get(run->ids, at));
        if (!text_is(id, "control"))
            json_array_append(scenarios, json_find_where(all, "id", id));
    }
    return scenarios;
}

/*
 * Takes the results that the scheduler has newly decided. True if one of them detected something.
 */
static bool take_results(struct run_state *state, const struct scheduler *scheduler)
{
    json_t *results = state->result->tests;
    const json_t *decided = scheduler_decided(scheduler);
    bool detected = false;
    while (state->taken < json_array_size(decided)) {
        json_auto_t *result = json_deep_copy(json_array_get(decided, state->taken++));
        const char *id = member_text(result, "id");
        bool ran = verdict_of(result) != VERDICT_BLOCKED &&
                   (member_integer(result, "trials") || verdict_of(result) != VERDICT_SKIP);
        judge_detection(result, ran && unlink(state->crash_mark) == 0);
        if (!json_object_get(state->run->borrowed, id))
            buffer_printf(&state->log, "%-12s %s  %s\n", verdict_name(verdict_of(result)),
                          scenario_label(result), member_text(result, "reason"));
        detected |= detection_of(result) != STATUS_NONE;
        if (detection_of(result) != STATUS_NONE && state->run->extent == UNTIL_DETECTED)
            json_object_set_new(result, "stopped_run", json_true()); /* see mutation_cut_off */
        judge_keep_gravest(results, result);
    }
    return detected;
}

/* A new reference, or NULL if told to stop. */
static json_t *get_reply(struct run_state *state, struct executor *executor, const json_t *job)
{
    const char *name = member_text(job, "name");
    const json_t *borrowed =
        json_object_get(json_object_get(state->run->borrowed, name), write_of(job));
    if (borrowed)
        return executor_borrow_reply(borrowed, state->run->mutant);
    json_t *reply = executor_run(executor, job);
    if (!reply)
        return NULL;
    secrets_mask_result(reply);
    credit_tests(state, json_pack("[s]", name));
    json_auto_t *kept = json_pack("{s{so}}", name, write_of(job), json_deep_copy(reply));
    if (state->result->replies)
        json_object_update_recursive(state->result->replies, kept);
    return reply;
}

/* False if there was nothing to do, or if told to stop. */
static bool advance(struct run_state *state, struct scheduler *scheduler, struct executor *executor)
{
    size_t decided = json_array_size(scheduler_decided(scheduler));
    json_t *job = scheduler_take_job(scheduler);
    if (!job)
        return json_array_size(scheduler_decided(scheduler)) > decided;
    json_object_set_new(job, "seat", json_integer((json_int_t)state->run->seat));
    json_t *reply = get_reply(state, executor, job);
    bool has_reply = reply != NULL;
    if (has_reply)
        scheduler_finish_job(scheduler, job, reply);
    json_decref(reply);
    json_decref(job);
    return has_reply;
}

static void follow_plan(struct run_state *state, struct scheduler *scheduler,
                        struct executor *executor)
{
    enum extent extent = state->run->extent;
    while (!scheduler_is_done(scheduler) && advance(state, scheduler, executor)) {
        bool detected = take_results(state, scheduler);
        if ((extent == UNTIL_DETECTED && detected) ||
            (extent == UNTIL_LEARNED && scheduler_has_learned_all(scheduler)))
            break;
    }
    /*
     * A crash while the subject is discovered normally shows in the next scenario's result. This
     * run stops before the next scenario, so the crash is reported here.
     */
    if (extent == UNTIL_LEARNED && unlink(state->crash_mark) == 0)
        task_fail(state->result, STATUS_CRASHED, "the subject died of a fatal signal");
    /* A scenario that has not run on every write has yet to run. */
    const char *id;
    json_t *result;
    void *next;
    json_object_foreach_safe (state->result->tests, next, id, result)
        if (extent == UNTIL_LEARNED && !scheduler_has_decided(scheduler, id))
            json_object_del(state->result->tests, id);
    if (json_object_get(state->run->borrowed, "control"))
        json_object_del(state->result->tests, "control");
}

static void run_scenarios(struct run_state *state)
{
    const struct test_run *run = state->run;
    struct kept_world own = {.scratch = run->scratch};
    struct kept_world *kept = run->kept ? run->kept : &own;
    if (!kept_world_open(kept, run, state->result))
        return;
    struct executor *executor = kept->executor;
    int timeouts = loop_count_timeouts(executor->loop);
    if (run->extent == UNTIL_LEARNED)
        state->result->replies = json_object();
    json_t *scenarios = scenarios_in_order(run);
    struct scheduler_options options = {.seed = run->context->invocation->options->seed,
                                        .fails_fast = run->extent == UNTIL_DETECTED,
                                        .quiet = run->quiet};
    struct scheduler *scheduler = scheduler_new(kept->target, scenarios, &options);
    if (!run->kept || kept_world_start(kept, state->result))
        follow_plan(state, scheduler, executor);
    /* This process may go on to build, and to start another world. */
    supervisor_take_seat(loop_supervisor(executor->loop), 0);
    state->result->met_time_limit = loop_count_timeouts(executor->loop) > timeouts;
    state->result->many_worlds = scheduler_allows_many_worlds(scheduler);
    state->result->quiet = scheduler_found_quiet(scheduler);
    scheduler_free(scheduler);
    json_decref(scenarios);
    if (run->kept && loop_is_stopping(executor->loop))
        raise(SIGTERM); /* the executor has taken the signal, which must also stop a second try */
    /* A service writes its log to one place, and each mutant's folder is to hold its own. */
    if (!run->kept || run->logs || !executor_keep_services(executor))
        kept_world_release(kept);
}

static bool watch_probes(struct run_state *state)
{
    const struct test_run *run = state->run;
    struct error error;
    char *folder = text_format("%s/probes", run->scratch);
    folder_remove(folder);
    free(folder);
    folder = subfolder_make(run->scratch, "probes", SCRATCH_MODE, &error);
    state->watch = folder ? probe_watch_new(run->probes, run->generation, folder, &error) : NULL;
    free(folder);
    return state->watch || task_fail(state->result, STATUS_INCONCLUSIVE, error.text);
}

static void run_tests(struct run_state *state)
{
    const struct test_run *run = state->run;
    if (run->probes && !watch_probes(state))
        return;
    if (own_tests_command(run->context->invocation->target))
        credit_tests(state, own_tests_run(run, state->result, &state->log));
    else
        run_scenarios(state);
}

/* A program in C limits itself (instrument/switch.c). Any other inherits the limit from us. */
static void run_tests_within_memory(struct run_state *state)
{
    struct rlimit before;
    getrlimit(RLIMIT_DATA, &before);
    const struct target *target = state->run->context->invocation->target;
    rlim_t bytes = (rlim_t)toolchain_memory_mb(target, RUNTIME_MEMORY_MB) << 20;
    if (bytes < before.rlim_cur)
        setrlimit(RLIMIT_DATA, &(struct rlimit){bytes, before.rlim_max});
    run_tests(state);
    setrlimit(RLIMIT_DATA, &before);
}

void test_run_execute(const struct test_run *run, struct task_result *result)
{
    struct error ignored; /* without the folder, the subject says so as it starts */
    struct run_state state = {
        .run = run,
        .crash_mark = text_format("%s/crashed", run->scratch),
        .counters =
            run->tools ? subfolder_make(run->scratch, "counters", SCRATCH_MODE, &ignored) : NULL,
        .coverage = {.tools = run->tools, .copy = run->copy},
        .result = result,
    };
    set_environment(&state);
    if (run->probes || run->kept)
        run_tests_within_memory(&state);
    else
        run_tests(&state);
    task_keep_log(result, &state.log);
    result->coverage = json_incref(state.coverage.tests);
    coverage_release(&state.coverage);
    probe_watch_free(state.watch);
    buffer_release(&state.log);
    free(state.counters);
    free(state.crash_mark);
}
