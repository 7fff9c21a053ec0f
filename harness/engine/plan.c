#include "harness/engine/plan.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/engine/learned.h"
#include "harness/engine/sweep.h"
#include "harness/engine/syllabus.h"
#include "harness/input/kind.h"
#include "harness/judge/outcome.h"

#include <stdlib.h>

static const struct remark past_budget = {
    CODE_BUDGET, {"the budget ran out before it could start"}, ""};

/* Each may cost a whole `timeout` and a start, and a subject that is stuck for good fails them all.
 */
enum { MOST_STUCK_JOBS = 3 };

struct plan {
    const struct target *target;
    const json_t *scenarios;
    struct plan_options options;
    int64_t started_ms;
    json_t *facts;
    json_t *results; /* by id: null while it runs */
    json_t *decided;
    json_t *problem;
    struct syllabus syllabus;
    int running;
    int most_running;
    int stuck_jobs;         /* in a row */
    struct remark given_up; /* on the whole subject */
};

struct plan *plan_new(const struct target *target, const json_t *scenarios,
                      const struct plan_options *options)
{
    struct plan *plan = allocate(sizeof *plan);
    *plan = (struct plan){target,        scenarios,     *options,     monotonic_ms(),
                          json_object(), json_object(), json_array(), .most_running = 1};
    syllabus_init(&plan->syllabus, target->settings);
    if (options->quiet)
        json_object_set_new(plan->facts, "quiet", json_true());
    return plan;
}

void plan_free(struct plan *plan)
{
    json_decref(plan->facts);
    json_decref(plan->results);
    json_decref(plan->decided);
    json_decref(plan->problem);
    free(plan);
}

bool plan_allows_many_worlds(const struct plan *plan)
{
    return json_is_false(json_object_get(plan->facts, "shares_store"));
}

bool plan_found_quiet(const struct plan *plan)
{
    return member_flag(plan->facts, "quiet");
}

static void decide(struct plan *plan, json_t *result)
{
    json_object_set(plan->results, member_text(result, "id"), result);
    json_array_append_new(plan->decided, result);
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
static bool has_cleared(struct plan *plan, const json_t *scenario, const char *id)
{
    const json_t *result = json_object_get(plan->results, id);
    if (member_is(scenario, "id", id) || !json_find_where(plan->scenarios, "id", id))
        return true;
    if (!json_is_object(result) || !blocks(result))
        return json_is_object(result);
    struct remark why;
    if (member_is(result, "verdict", "blocked"))
        remark_set(&why, CODE_BLOCKED, NULL, "%s", member_text(result, "reason"));
    else
        remark_set(&why, CODE_BLOCKED, NULL, "%s did not pass", id);
    decide(plan, outcome_declare(scenario, &why));
    return false;
}

/* False, with the gravest obstacle, if no case can be played. */
static bool find_studies(const struct plan *plan, const json_t *scenario, unsigned *wanted,
                         struct remark *gravest)
{
    bool applies = false;
    size_t i;
    json_t *block;
    gravest->code = CODE_NONE;
    json_array_foreach (json_object_get(scenario, "cases"), i, block) {
        struct remark obstacle;
        if (case_applies(plan->target->settings, plan->facts, block, &obstacle)) {
            applies = true;
            *wanted |= case_studies(plan->target->settings, block);
        } else {
            remark_add(gravest, &obstacle);
        }
    }
    *wanted = syllabus_complete(&plan->syllabus, *wanted);
    return applies;
}

static json_t *new_job(struct plan *plan, const char *name)
{
    if (++plan->running > plan->most_running)
        plan->most_running = plan->running;
    return json_pack("{sssIso}", "name", name, "seed", (json_int_t)plan->options.seed, "facts",
                     json_deep_copy(plan->facts));
}

static json_t *start_study(struct plan *plan, unsigned wanted)
{
    enum study study = syllabus_start(&plan->syllabus, wanted);
    if (study == STUDIES)
        return NULL;
    json_t *job = new_job(plan, study_name(study));
    json_object_set_new(job, "study", json_integer(study));
    return job;
}

static int64_t budget_left_ms(const struct plan *plan)
{
    return plan->started_ms + plan->options.budget_ms - monotonic_ms();
}

static bool is_past_budget(const struct plan *plan)
{
    return plan->options.budget_ms && budget_left_ms(plan) <= 0;
}

static json_t *scenario_job(struct plan *plan, json_t *scenario)
{
    json_t *job = new_job(plan, member_text(scenario, "id"));
    json_object_set(job, "scenario", scenario);
    json_object_set_new(job, "prove", json_boolean(plan->options.prove));
    json_object_set_new(job, "hasty", json_boolean(plan->options.hasty));
    json_object_set_new(plan->results, member_text(scenario, "id"), json_null());
    return job;
}

/* Kinds other than servers need no studies, and a scenario of theirs runs whole or not at all. */
static json_t *start_play(struct plan *plan, json_t *scenario)
{
    const struct remark *failure = is_past_budget(plan) ? &past_budget : &plan->given_up;
    if (!failure->code || member_is(scenario, "id", "control"))
        return scenario_job(plan, scenario);
    decide(plan, outcome_declare(scenario, failure));
    return NULL;
}

/* Each scenario gets the share of what is left that its estimate has of the whole. */
static json_t *start_scenario(struct plan *plan, json_t *scenario)
{
    int64_t left_ms = plan->options.budget_ms ? plan_estimate_ms(plan) : 0;
    json_t *job = scenario_job(plan, scenario);
    if (plan->options.budget_ms && !member_is(scenario, "id", "control")) {
        double own = (double)sweep_estimate_ms(plan->target->settings, plan->facts, scenario) + 1;
        double share = plan->most_running * own / ((double)left_ms + 1);
        json_object_set_new(
            job, "allowed_ms",
            json_integer((json_int_t)((double)budget_left_ms(plan) * (share < 1 ? share : 1))));
    }
    return job;
}

/* The job that brings the scenario nearer, or NULL. It may turn out to need none. */
static json_t *advance(struct plan *plan, json_t *scenario)
{
    struct remark obstacle;
    unsigned wanted = 0;
    size_t i;
    json_t *id;
    if (!has_cleared(plan, scenario, "control"))
        return NULL;
    if (plan->target->kind->play)
        return start_play(plan, scenario);
    if (!find_studies(plan, scenario, &wanted, &obstacle)) {
        decide(plan, outcome_declare(scenario, &obstacle));
        return NULL;
    }
    json_array_foreach (json_object_get(scenario, "after"), i, id)
        if (!has_cleared(plan, scenario, json_string_value(id)))
            return NULL;
    const struct remark *failure = syllabus_failure(&plan->syllabus, wanted);
    failure = failure ? failure : &plan->given_up;
    bool is_waiting = wanted & ~plan->syllabus.finished;
    if (!failure->code && is_waiting && is_past_budget(plan))
        failure = &past_budget;
    if (failure->code) {
        decide(plan, outcome_declare(scenario, failure));
        return NULL;
    }
    return is_waiting ? start_study(plan, wanted) : start_scenario(plan, scenario);
}

json_t *plan_take_job(struct plan *plan)
{
    size_t i;
    json_t *scenario;
    json_array_foreach (plan->scenarios, i, scenario) {
        bool is_open = !json_object_get(plan->results, member_text(scenario, "id"));
        json_t *job = is_open ? advance(plan, scenario) : NULL;
        if (job)
            return job;
    }
    return NULL;
}

static void count_stuck_job(struct plan *plan, const json_t *reply)
{
    const json_t *result = json_object_get(reply, "result");
    bool is_undecided =
        json_object_get(reply, "failure") || member_is(result, "verdict", "inconclusive");
    bool is_stuck = member_is(reply, "trouble", "hang") || member_is(reply, "trouble", "down");
    plan->stuck_jobs = is_undecided && is_stuck ? plan->stuck_jobs + 1 : 0;
    if (plan->stuck_jobs == MOST_STUCK_JOBS)
        remark_set(&plan->given_up, CODE_NOT_RUN, NULL,
                   "not run: the subject hung or could not be kept up %d times in a row",
                   MOST_STUCK_JOBS);
}

void plan_finish_job(struct plan *plan, const json_t *job, const json_t *reply)
{
    const json_t *scenario = json_object_get(job, "scenario");
    struct remark failure = remark_from_json(json_object_get(reply, "failure"));
    if (!reply)
        remark_set(&failure, CODE_NOT_RUN, NULL, "its worker died, which is a bug in idemrig");
    plan->running--;
    count_stuck_job(plan, reply);
    json_object_update(plan->facts, json_object_get(reply, "facts"));
    if (!scenario) {
        syllabus_finish(&plan->syllabus, member_integer(job, "study"), &failure);
        return;
    }
    json_t *result = failure.code ? outcome_declare(scenario, &failure)
                                  : json_deep_copy(json_object_get(reply, "result"));
    json_object_set_new(result, "seconds", json_real((double)member_integer(reply, "ms") / 1000));
    if (member_is(result, "verdict", "inconclusive"))
        json_object_set(result, "trouble", json_object_get(reply, "trouble"));
    if (member_is(scenario, "id", "control") && (failure.code || member_text(result, "details"))) {
        const char *details = member_text(result, "details");
        plan->problem = json_sprintf("%s%s%s", member_text(result, "reason"), details ? "\n" : "",
                                     details ? details : "");
        json_object_del(result, "details");
    }
    decide(plan, result);
}

bool plan_has_learned_all(const struct plan *plan)
{
    unsigned wanted = 0;
    struct remark ignored;
    size_t i;
    json_t *scenario;
    json_array_foreach (plan->scenarios, i, scenario)
        if (!plan->target->kind->play &&
            !json_object_get(plan->results, member_text(scenario, "id")))
            find_studies(plan, scenario, &wanted, &ignored);
    return json_is_object(json_object_get(plan->results, "control")) &&
           !(wanted & ~plan->syllabus.finished);
}

bool plan_is_done(const struct plan *plan)
{
    return json_array_size(plan->decided) == json_array_size(plan->scenarios);
}

const json_t *plan_decided(const struct plan *plan)
{
    return plan->decided;
}

int64_t plan_estimate_ms(const struct plan *plan)
{
    if (!json_object_get(plan->facts, "write_ms"))
        return -1;
    int64_t total_ms = 0;
    size_t i;
    json_t *scenario;
    json_array_foreach (plan->scenarios, i, scenario)
        if (!json_object_get(plan->results, member_text(scenario, "id")))
            total_ms += sweep_estimate_ms(plan->target->settings, plan->facts, scenario);
    return total_ms;
}

json_t *plan_report(const struct plan *plan)
{
    const struct target *target = plan->target;
    json_t *results = json_array();
    size_t i;
    json_t *scenario;
    json_array_foreach (plan->scenarios, i, scenario)
        json_array_append(results, json_object_get(plan->results, member_text(scenario, "id")));
    return json_pack(
        "{sisosOsIsfsO*soso}", "format", 1, "target", json_from_text(target->path), "profile",
        json_object_get(target->settings, "profile"), "seed", (json_int_t)plan->options.seed,
        "seconds", (double)(monotonic_ms() - plan->started_ms) / 1000, "problem", plan->problem,
        "learned", learned_from_facts(target->settings, plan->facts), "scenarios", results);
}
