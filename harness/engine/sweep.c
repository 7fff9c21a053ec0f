#include "harness/engine/sweep.h"

#include "harness/base/json.h"
#include "harness/engine/points.h"
#include "harness/engine/preconditions.h"
#include "harness/engine/script.h"
#include "harness/engine/tracing.h"
#include "harness/engine/trial_outcome.h"

#include <stdlib.h>

/* What some cases have contributed towards a pass. */
struct worth {
    int counted;
    int waited;
    struct remark remark; /* on the first that contributed nothing */
};

/* What the trials of one case have shown at the steps of one phase. */
struct evidence {
    bool is_wanted; /* the case has points there */
    int landed;
    int counted;
    struct remark untried;
};

struct sweep {
    struct executor *executor;
    struct outcome *outcome;
    const json_t *block;
    char *name; /* the case's, for its findings; or NULL */
    struct script script;
    struct evidence phases[PHASE_UNKNOWN + 1];
    int counted;
    int waited;
    struct remark uncounted;
    bool gave_up;
};

/* Where the trial's fault was seen to land. Where it was aimed proves nothing. */
static const json_t *point_of(const struct sweep *sweep, const struct trial *trial)
{
    const struct fault_point *point = &sweep->script.sweep;
    return json_array_get(point->path,
                          trial->swept_at == NO_INDEX ? point->index : (size_t)trial->swept_at);
}

/* Whether a trial that ended so was probably thrown off by something else that the server did. */
static bool is_surprise(const struct sweep *sweep, const struct trial *trial)
{
    const json_t *point = point_of(sweep, trial);
    /* Among timers, the map may itself have taken a chance wait for a lasting one. */
    bool should_be_free = !member_flag(point, "locked") &&
                          (!member_flag(point, "blocks") || facts_is_busy(sweep->executor->facts));
    if (trial->state == TRIAL_WAITED)
        return should_be_free && (!point || phase_of(point) != PHASE_UNKNOWN);
    return trial->state == TRIAL_UNCOUNTED && trial->why.code == CODE_OTHER_DESIGN &&
           (!point || phase_of(point) == PHASE_CLAIMED);
}

static bool has_odd_replay(const struct history *history)
{
    list_foreach (struct attempt, attempt, &history->attempts)
        if (attempt->is_odd_replay)
            return true;
    return false;
}

static void account_for(struct sweep *sweep, const struct trial *trial)
{
    struct outcome *outcome = sweep->outcome;
    struct evidence *evidence = &sweep->phases[phase_of(point_of(sweep, trial))];
    outcome->trials++;
    outcome->landed += trial->landings > 0;
    evidence->landed++;
    if (has_odd_replay(&trial->history))
        outcome->caveat = "`replay` fails, so replays were not held to the first answer again";
    switch (trial->state) {
    case TRIAL_RUNNING:
    case TRIAL_DONE:
        evidence->counted++;
        sweep->counted++;
        break;
    case TRIAL_WAITED:
        /* A rival that waits has not got past the claim, so it shows nothing of a takeover. */
        if (json_has_text(json_object_get(sweep->block, "needs"), "takeover"))
            remark_add(&sweep->uncounted, &trial->why);
        else
            sweep->waited++;
        break;
    case TRIAL_UNTRIED:
        remark_add(&evidence->untried, &trial->why);
        break;
    case TRIAL_UNCOUNTED:
        remark_add(&sweep->uncounted, &trial->why);
        break;
    case TRIAL_INAPPLICABLE:
        remark_add(&sweep->uncounted, &trial->why);
        sweep->gave_up = !sweep->script.sweep.path;
        break;
    case TRIAL_MISSED:
    case TRIAL_INTERFERED:
        remark_add(&outcome->remark, &trial->why);
        break;
    case TRIAL_INCONCLUSIVE:
        remark_add(&outcome->remark, &trial->why);
        sweep->gave_up = true;
        break;
    }
}

static bool has_seen_enough(const struct executor *executor, const struct outcome *outcome)
{
    return (executor->fails_fast || executor->tamper) && json_array_size(outcome->findings);
}

static void run_trial(struct sweep *sweep)
{
    struct executor *executor = sweep->executor;
    if (executor->deadline_ms && monotonic_ms() >= executor->deadline_ms) {
        sweep->outcome->untried++;
        return;
    }
    bool again =
        !sweep->gave_up && !executor->is_wedged && !has_seen_enough(executor, sweep->outcome);
    struct rng trunk = rng_branch(&executor->rng);
    while (again) {
        struct trial trial;
        script_play(&trial, executor, &sweep->script);
        trial_finish(&trial);
        script_check_the_rest(&trial, &sweep->script);
        outcome_add_findings(sweep->outcome, &trial, sweep->name);
        outcome_add_point(sweep->outcome, &trial, sweep->script.sweep);
        executor->met_old_marker |= trial.met_old_marker;
        again = trial_is_worth_repeating(&trial, is_surprise(sweep, &trial));
        if (!again)
            account_for(sweep, &trial);
        trial_release(&trial);
    }
    executor->rng = trunk;
}

static void run_rounds(struct sweep *sweep)
{
    json_int_t rounds = member_integer(sweep->block, "rounds");
    do
        run_trial(sweep);
    while (--rounds > 0);
}

static void play_to_trace(struct trial *trial, struct executor *executor, const void *context)
{
    struct script script = *(const struct script *)context;
    script.sweep = (struct fault_point){.fault = FAULT_TRACE};
    script_play(trial, executor, &script);
}

/* The path that a plain write takes, or for `own` the one that this very step takes. */
static json_t *find_path(struct sweep *sweep, const json_t *where)
{
    struct trial failed;
    if (!json_has_text(where, "own"))
        return json_incref(json_object_get(sweep->executor->facts, "path"));
    json_t *path = tracing_learn_path(sweep->executor, play_to_trace, &sweep->script, &failed);
    if (!path)
        account_for(sweep, &failed);
    return path;
}

static void run_points(struct sweep *sweep, const json_t *step)
{
    const json_t *where;
    enum fault fault = step_fault(step, &where);
    json_t *path = find_path(sweep, where);
    json_t *points = points_choose(path, step, &sweep->script.any_counts);
    size_t i;
    json_t *index;
    if (path && !json_array_size(points))
        points_explain_none(sweep->executor->facts, step, &sweep->uncounted);
    json_array_foreach (points, i, index) {
        sweep->script.sweep = fault_at(fault, path, json_integer_value(index));
        sweep->script.sweep.is_swept = true;
        sweep->phases[phase_of(json_array_get(path, json_integer_value(index)))].is_wanted = true;
        run_rounds(sweep);
    }
    json_decref(points);
    json_decref(path);
}

/* What went well in one phase says nothing of another, so each needs a trial that ran through. */
static void weigh_phase(const struct sweep *sweep, enum phase phase)
{
    const struct evidence *evidence = &sweep->phases[phase];
    struct outcome *outcome = sweep->outcome;
    struct remark why = evidence->untried;
    if (why.code && evidence->counted) {
        outcome->caveat = "at some steps it could not be played to its end";
        return;
    }
    bool was_cut_short = sweep->gave_up || outcome->untried || json_array_size(outcome->findings);
    if (evidence->is_wanted && !evidence->landed && !was_cut_short)
        remark_set(&why, CODE_FAULT_MISSED, NULL, "no fault landed %s",
                   phase_in_words(phase) ? phase_in_words(phase) : "where it was aimed");
    remark_add(&outcome->remark, &why);
}

static char *name_case(const json_t *block, const json_t *each)
{
    const char *name = member_text(block, "name");
    if (json_is_string(each))
        return text_format("%s%s%s", name ? name : "", name ? ", " : "", json_string_value(each));
    return name ? text_copy(name) : NULL;
}

/* Adds its trials to `outcome`, and what they are worth for a pass to `worth`. */
static void run_case(struct executor *executor, const json_t *block, const json_t *each,
                     struct outcome *outcome, struct worth *worth)
{
    struct sweep sweep = {.executor = executor,
                          .outcome = outcome,
                          .block = block,
                          .name = name_case(block, each),
                          .script = {.steps = json_object_get(block, "steps"), .each = each}};
    const json_t *step = case_sweeping_step(executor->settings, block);
    bool is_late = executor->deadline_ms && monotonic_ms() >= executor->deadline_ms;
    if (step && !(is_late && json_has_text(json_object_get(step, "hold"), "own")))
        run_points(&sweep, step);
    else
        run_rounds(&sweep);
    for (enum phase phase = PHASE_UNCLAIMED; phase <= PHASE_UNKNOWN; phase++)
        weigh_phase(&sweep, phase);
    worth->counted += sweep.counted;
    worth->waited += sweep.waited;
    if (!sweep.counted)
        remark_add(&worth->remark, &sweep.uncounted);
    free(sweep.name);
}

static void run_block(struct executor *executor, const json_t *block, struct outcome *outcome,
                      struct worth *worth)
{
    struct remark obstacle;
    if (!case_applies(executor->settings, executor->facts, block, &obstacle)) {
        remark_add(&worth->remark, &obstacle);
        return;
    }
    size_t i;
    json_t *each;
    json_t *range = case_range(executor->settings, executor->facts, block);
    json_array_foreach (range, i, each)
        if (!has_seen_enough(executor, outcome))
            run_case(executor, block, each, outcome, worth);
    json_decref(range);
    struct remark hidden = remark_from_json(json_object_get(executor->facts, "hidden_steps"));
    if (case_stops_requests(executor->settings, block))
        remark_add(&outcome->remark, &hidden);
}

json_t *sweep_scenario(struct executor *executor, const json_t *scenario)
{
    struct outcome outcome = {0};
    struct worth required = {0};
    struct worth optional = {0};
    bool has_required = false;
    size_t i;
    json_t *block;
    json_array_foreach (json_object_get(scenario, "cases"), i, block) {
        has_required |= !member_flag(block, "optional");
        run_block(executor, block, &outcome,
                  member_flag(block, "optional") ? &optional : &required);
    }
    /* Optional cases add to what the scenario names. They cannot make a pass in its stead. */
    bool may_pass = !has_required || required.counted || required.waited;
    outcome.counted = may_pass ? required.counted + optional.counted : 0;
    outcome.waited = may_pass ? required.waited + optional.waited : 0;
    remark_add(&outcome.remark, &required.remark);
    if (remark_is_doubt(&optional.remark) || !(outcome.counted || outcome.waited))
        remark_add(&outcome.remark, &optional.remark);
    return outcome_conclude(&outcome, scenario);
}

static int64_t estimate_case_ms(const json_t *settings, const json_t *facts, const json_t *block)
{
    const json_t *steps = json_object_get(block, "steps");
    const json_t *sweeping = case_sweeping_step(settings, block);
    int64_t trial_ms = 0;
    size_t i;
    json_t *step;
    json_array_foreach (steps, i, step) {
        bool boots = json_object_get(step, "kill") || json_object_get(step, "restart");
        trial_ms +=
            member_integer(facts, "write_ms") + (boots ? member_integer(facts, "boot_ms") : 0);
    }
    bool unused;
    json_t *points =
        sweeping ? points_choose(json_object_get(facts, "path"), sweeping, &unused) : NULL;
    json_t *range = case_range(settings, facts, block);
    int64_t rounds = member_integer(block, "rounds");
    int64_t trials = (int64_t)((points ? json_array_size(points) : 1) * json_array_size(range));
    json_decref(range);
    json_decref(points);
    return trial_ms * trials * (rounds ? rounds : 1);
}

int64_t sweep_estimate_ms(const json_t *settings, const json_t *facts, const json_t *scenario)
{
    int64_t total_ms = 0;
    size_t i;
    json_t *block;
    json_array_foreach (json_object_get(scenario, "cases"), i, block) {
        struct remark obstacle;
        if (case_applies(settings, facts, block, &obstacle))
            total_ms += estimate_case_ms(settings, facts, block);
    }
    return total_ms;
}
