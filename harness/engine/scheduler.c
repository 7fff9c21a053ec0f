#include "harness/engine/scheduler.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/engine/discovery_queue.h"
#include "harness/engine/learned.h"
#include "harness/engine/sweep.h"
#include "harness/input/kind.h"
#include "harness/judge/outcome.h"

#include <stdlib.h>

static const struct remark past_budget = {
    CODE_BUDGET, {"the budget ran out before it could start"}, ""};

/* Each may cost a whole `timeout` and a start, and a subject that is stuck for good fails them all.
 */
enum { MOST_STUCK_JOBS = 3 };

struct scheduler {
    const struct target *target;
    const json_t *scenarios;
    struct scheduler_options options;
    int64_t started_ms;
    json_t *facts;
    json_t *results; /* by id: null while it runs */
    json_t *decided;
    json_t *problem;
    struct discovery_queue discovery_queue;
    int running;
    int most_running;
    int stuck_jobs;         /* in a row */
    struct remark given_up; /* on the whole subject */
};

struct scheduler *scheduler_new(const struct target *target, const json_t *scenarios,
                                const struct scheduler_options *options)
{
    struct scheduler *scheduler = allocate(sizeof *scheduler);
    *scheduler = (struct scheduler){target,        scenarios,     *options,     monotonic_ms(),
                                    json_object(), json_object(), json_array(), .most_running = 1};
    discovery_queue_init(&scheduler->discovery_queue, target->settings);
    if (options->quiet)
        json_object_set_new(scheduler->facts, "quiet", json_true());
    return scheduler;
}

void scheduler_free(struct scheduler *scheduler)
{
    json_decref(scheduler->facts);
    json_decref(scheduler->results);
    json_decref(scheduler->decided);
    json_decref(scheduler->problem);
    free(scheduler);
}

bool scheduler_allows_many_worlds(const struct scheduler *scheduler)
{
    return json_is_false(json_object_get(scheduler->facts, "shares_store"));
}

bool scheduler_found_quiet(const struct scheduler *scheduler)
{
    return member_flag(scheduler->facts, "quiet");
}

static void decide(struct scheduler *scheduler, json_t *result)
{
    json_object_set(scheduler->results, member_text(result, "id"), result);
    json_array_append_new(scheduler->decided, result);
}

static bool breaks(const json_t *result, const char *rule)
{
    return json_find_where(json_object_get(result, "findings"), "rule", rule);
}

/*
 * Only what would fail every later scenario in the same way blocks them: keys that do not work at
 * all, or a claim that is never taken over. Effects can be counted whatever a replay says.
 */
static bool blocks(const json_t *result)
{
    if (!member_is(result, "verdict", "fail"))
        return !member_is(result, "verdict", "pass") && !member_is(result, "verdict", "skip");
    if (member_is(result, "id", "kill-takeover"))
        return breaks(result, "recovers");
    return member_is(result, "id", "control") || breaks(result, "at-most-once") ||
           breaks(result, "available");
}

/* True once `id` no longer holds the scenario up, which it may have done by blocking it. */
static bool has_cleared(struct scheduler *scheduler, const json_t *scenario, const char *id)
{
    const json_t *result = json_object_get(scheduler->results, id);
    if (member_is(scenario, "id", id) || !json_find_where(scheduler->scenarios, "id", id))
        return true;
    if (!json_is_object(result) || !blocks(result))
        return json_is_object(result);
    struct remark why;
    if (member_is(result, "verdict", "blocked"))
        remark_set(&why, CODE_BLOCKED, NULL, "%s", member_text(result, "reason"));
    else
        remark_set(&why, CODE_BLOCKED, NULL, "%s did not pass", id);
    decide(scheduler, outcome_declare(scenario, &why));
    return false;
}

/* False, with the gravest obstacle, if no case can be played. */
static bool find_discoveries(const struct scheduler *scheduler, const json_t *scenario,
                             unsigned *wanted, struct remark *gravest)
{
    bool applies = false;
    size_t i;
    json_t *block;
    gravest->code = CODE_NONE;
    json_array_foreach (json_object_get(scenario, "cases"), i, block) {
        struct remark obstacle;
        if (case_applies(scheduler->target->settings, scheduler->facts, block, &obstacle)) {
            applies = true;
            *wanted |= case_discoveries(scheduler->target->settings, block);
        } else {
            remark_add(gravest, &obstacle);
        }
    }
    *wanted = discovery_queue_complete(&scheduler->discovery_queue, *wanted);
    return applies;
}

static json_t *new_job(struct scheduler *scheduler, const char *name)
{
    if (++scheduler->running > scheduler->most_running)
        scheduler->most_running = scheduler->running;
    return json_pack("{sssIso}", "name", name, "seed", (json_int_t)scheduler->options.seed, "facts",
                     json_deep_copy(scheduler->facts));
}

static json_t *start_discovery(struct scheduler *scheduler, unsigned wanted)
{
    enum discovery discovery = discovery_queue_start(&scheduler->discovery_queue, wanted);
    if (discovery == DISCOVERIES)
        return NULL;
    json_t *job = new_job(scheduler, discovery_name(discovery));
    json_object_set_new(job, "discovery", json_integer(discovery));
    return job;
}

static int64_t budget_left_ms(const struct scheduler *scheduler)
{
    return scheduler->started_ms + scheduler->options.budget_ms - monotonic_ms();
}

static bool is_past_budget(const struct scheduler *scheduler)
{
    return scheduler->options.budget_ms && budget_left_ms(scheduler) <= 0;
}

static json_t *scenario_job(struct scheduler *scheduler, json_t *scenario)
{
    json_t *job = new_job(scheduler, member_text(scenario, "id"));
    json_object_set(job, "scenario", scenario);
    json_object_set_new(job, "prove", json_boolean(scheduler->options.prove));
    json_object_set_new(job, "fails_fast", json_boolean(scheduler->options.fails_fast));
    json_object_set_new(scheduler->results, member_text(scenario, "id"), json_null());
    return job;
}

/* Kinds other than servers need no discoveries, and a scenario of theirs runs whole or not at all.
 */
static json_t *start_play(struct scheduler *scheduler, json_t *scenario)
{
    const struct remark *failure = is_past_budget(scheduler) ? &past_budget : &scheduler->given_up;
    if (!failure->code || member_is(scenario, "id", "control"))
        return scenario_job(scheduler, scenario);
    decide(scheduler, outcome_declare(scenario, failure));
    return NULL;
}

/* Each scenario gets the share of what is left that its estimate has of the whole. */
static json_t *start_scenario(struct scheduler *scheduler, json_t *scenario)
{
    int64_t left_ms = scheduler->options.budget_ms ? scheduler_estimate_ms(scheduler) : 0;
    json_t *job = scenario_job(scheduler, scenario);
    if (scheduler->options.budget_ms && !member_is(scenario, "id", "control")) {
        double own =
            (double)sweep_estimate_ms(scheduler->target->settings, scheduler->facts, scenario) + 1;
        double share = scheduler->most_running * own / ((double)left_ms + 1);
        json_object_set_new(job, "allowed_ms",
                            json_integer((json_int_t)((double)budget_left_ms(scheduler) *
                                                      (share < 1 ? share : 1))));
    }
    return job;
}

/* The job that brings the scenario nearer, or NULL. It may turn out to need none. */
static json_t *advance(struct scheduler *scheduler, json_t *scenario)
{
    struct remark obstacle;
    unsigned wanted = 0;
    size_t i;
    json_t *id;
    if (!has_cleared(scheduler, scenario, "control"))
        return NULL;
    if (scheduler->target->kind->play)
        return start_play(scheduler, scenario);
    if (!find_discoveries(scheduler, scenario, &wanted, &obstacle)) {
        decide(scheduler, outcome_declare(scenario, &obstacle));
        return NULL;
    }
    json_array_foreach (json_object_get(scenario, "after"), i, id)
        if (!has_cleared(scheduler, scenario, json_string_value(id)))
            return NULL;
    const struct remark *failure = discovery_queue_failure(&scheduler->discovery_queue, wanted);
    failure = failure ? failure : &scheduler->given_up;
    bool is_waiting = wanted & ~scheduler->discovery_queue.finished;
    if (!failure->code && is_waiting && is_past_budget(scheduler))
        failure = &past_budget;
    if (failure->code) {
        decide(scheduler, outcome_declare(scenario, failure));
        return NULL;
    }
    return is_waiting ? start_discovery(scheduler, wanted) : start_scenario(scheduler, scenario);
}

json_t *scheduler_take_job(struct scheduler *scheduler)
{
    size_t i;
    json_t *scenario;
    json_array_foreach (scheduler->scenarios, i, scenario) {
        bool is_open = !json_object_get(scheduler->results, member_text(scenario, "id"));
        json_t *job = is_open ? advance(scheduler, scenario) : NULL;
        if (job)
            return job;
    }
    return NULL;
}

static void count_stuck_job(struct scheduler *scheduler, const json_t *reply)
{
    const json_t *result = json_object_get(reply, "result");
    bool is_undecided =
        json_object_get(reply, "failure") || member_is(result, "verdict", "inconclusive");
    bool is_stuck = member_is(reply, "trouble", "hang") || member_is(reply, "trouble", "down");
    scheduler->stuck_jobs = is_undecided && is_stuck ? scheduler->stuck_jobs + 1 : 0;
    if (scheduler->stuck_jobs == MOST_STUCK_JOBS)
        remark_set(&scheduler->given_up, CODE_NOT_RUN, NULL,
                   "not run: the subject hung or could not be kept up %d times in a row",
                   MOST_STUCK_JOBS);
}

void scheduler_finish_job(struct scheduler *scheduler, const json_t *job, const json_t *reply)
{
    const json_t *scenario = json_object_get(job, "scenario");
    struct remark failure = remark_from_json(json_object_get(reply, "failure"));
    if (!reply)
        remark_set(&failure, CODE_NOT_RUN, NULL, "its worker died, which is a bug in idemrig");
    scheduler->running--;
    count_stuck_job(scheduler, reply);
    json_object_update(scheduler->facts, json_object_get(reply, "facts"));
    if (!scenario) {
        discovery_queue_finish(&scheduler->discovery_queue, member_integer(job, "discovery"),
                               &failure);
        return;
    }
    json_t *result = failure.code ? outcome_declare(scenario, &failure)
                                  : json_deep_copy(json_object_get(reply, "result"));
    json_object_set_new(result, "seconds", json_real((double)member_integer(reply, "ms") / 1000));
    if (member_is(result, "verdict", "inconclusive"))
        json_object_set(result, "trouble", json_object_get(reply, "trouble"));
    if (member_is(scenario, "id", "control") && (failure.code || member_text(result, "details"))) {
        const char *details = member_text(result, "details");
        scheduler->problem = json_sprintf("%s%s%s", member_text(result, "reason"),
                                          details ? "\n" : "", details ? details : "");
        json_object_del(result, "details");
    }
    decide(scheduler, result);
}

bool scheduler_has_learned_all(const struct scheduler *scheduler)
{
    unsigned wanted = 0;
    struct remark ignored;
    size_t i;
    json_t *scenario;
    json_array_foreach (scheduler->scenarios, i, scenario)
        if (!scheduler->target->kind->play &&
            !json_object_get(scheduler->results, member_text(scenario, "id")))
            find_discoveries(scheduler, scenario, &wanted, &ignored);
    return json_is_object(json_object_get(scheduler->results, "control")) &&
           !(wanted & ~scheduler->discovery_queue.finished);
}

bool scheduler_is_done(const struct scheduler *scheduler)
{
    return json_array_size(scheduler->decided) == json_array_size(scheduler->scenarios);
}

const json_t *scheduler_decided(const struct scheduler *scheduler)
{
    return scheduler->decided;
}

int64_t scheduler_estimate_ms(const struct scheduler *scheduler)
{
    if (!json_object_get(scheduler->facts, "write_ms"))
        return -1;
    int64_t total_ms = 0;
    size_t i;
    json_t *scenario;
    json_array_foreach (scheduler->scenarios, i, scenario)
        if (!json_object_get(scheduler->results, member_text(scenario, "id")))
            total_ms += sweep_estimate_ms(scheduler->target->settings, scheduler->facts, scenario);
    return total_ms;
}

json_t *scheduler_report(const struct scheduler *scheduler)
{
    const struct target *target = scheduler->target;
    json_t *results = json_array();
    size_t i;
    json_t *scenario;
    json_array_foreach (scheduler->scenarios, i, scenario)
        json_array_append(results,
                          json_object_get(scheduler->results, member_text(scenario, "id")));
    return json_pack("{sisosOsIsfsO*soso}", "format", 1, "target", json_from_text(target->path),
                     "profile", json_object_get(target->settings, "profile"), "seed",
                     (json_int_t)scheduler->options.seed, "seconds",
                     (double)(monotonic_ms() - scheduler->started_ms) / 1000, "problem",
                     scheduler->problem, "learned",
                     learned_from_facts(target->settings, scheduler->facts), "scenarios", results);
}
