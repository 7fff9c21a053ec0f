#include "harness/engine/sweep.h"

#include "harness/base/json.h"
#include "harness/engine/needs.h"
#include "harness/engine/points.h"
#include "harness/engine/script.h"
#include "harness/engine/tracing.h"
#include "harness/engine/trial_outcome.h"

/* A fault that did not land as aimed is injected again. A finding never is: it stands. */
enum { MOST_INJECTIONS = 5, MOST_UNEXPECTED = 3 };

struct sweep {
    struct rig *rig;
    struct outcome *outcome;
    const json_t *block;
    struct script script;
    bool has_counted;
    int counted_at_claim, waited_at_claim; /* trials, at steps between claim and write */
    struct remark uncounted;
    bool gave_up;
};

/* Whether a trial that ended so was probably thrown off by something else that the server did. */
static bool is_worth_repeating(const struct sweep *sweep, enum trial_state state, int injections)
{
    const struct aim *aim = &sweep->script.sweep;
    const json_t *point = json_array_get(aim->path, aim->index);
    bool should_be_free = !member_flag(point, "locked") && !member_flag(point, "blocks");
    bool is_surveyed = !point || phase_of(point) != PHASE_UNKNOWN;
    if (state == TRIAL_MISSED)
        return injections < MOST_INJECTIONS;
    if (state == TRIAL_WAITED)
        return should_be_free && is_surveyed && injections < MOST_UNEXPECTED;
    return state == TRIAL_UNCOUNTED && (!point || phase_of(point) == PHASE_CLAIMED) &&
           injections < MOST_UNEXPECTED;
}

static void account_for(struct sweep *sweep, const struct trial *trial)
{
    struct outcome *outcome = sweep->outcome;
    const struct aim *aim = &sweep->script.sweep;
    bool at_claim = phase_of(json_array_get(aim->path, aim->index)) == PHASE_CLAIMED;
    outcome->trials++;
    outcome->landed += trial->landings > 0;
    switch (trial->state) {
    case TRIAL_RUNNING:
    case TRIAL_DONE:
        outcome->counted++;
        sweep->counted_at_claim += at_claim;
        sweep->has_counted = true;
        break;
    case TRIAL_WAITED:
        outcome->waited++;
        sweep->waited_at_claim += at_claim;
        break;
    case TRIAL_UNCOUNTED:
        remark_give(&sweep->uncounted, trial->reason.text, NULL);
        break;
    case TRIAL_INAPPLICABLE:
        remark_give(&sweep->uncounted, trial->reason.text, trial->advice);
        sweep->gave_up = !sweep->script.sweep.path;
        break;
    case TRIAL_MISSED:
        remark_give(&outcome->inconclusive, trial->reason.text, NULL);
        break;
    case TRIAL_INCONCLUSIVE:
        remark_give(&outcome->inconclusive, trial->reason.text, trial->advice);
        sweep->gave_up = true;
        break;
    }
}

static bool has_seen_enough(const struct rig *rig, const struct outcome *outcome)
{
    return (rig->is_hasty || rig->sabotage) && json_array_size(outcome->findings);
}

static void run_trial(struct sweep *sweep)
{
    struct rig *rig = sweep->rig;
    if (rig->deadline_ms && monotonic_ms() >= rig->deadline_ms) {
        sweep->outcome->untried++;
        return;
    }
    bool again = !sweep->gave_up && !rig->is_wedged && !has_seen_enough(rig, sweep->outcome);
    struct dice trunk = dice_branch(&rig->dice);
    for (int injections = 1; again; injections++) {
        struct trial trial;
        script_play(&trial, rig, &sweep->script);
        trial_finish(&trial);
        outcome_add_findings(sweep->outcome, &trial, member_text(sweep->block, "name"));
        outcome_add_point(sweep->outcome, &trial, sweep->script.sweep);
        rig->met_old_marker |= trial.met_old_marker;
        again = !trial.findings.count && is_worth_repeating(sweep, trial.state, injections);
        if (!again)
            account_for(sweep, &trial);
        trial_release(&trial);
        rig->caution = again ? injections : 0;
    }
    rig->dice = trunk;
}

static void run_rounds(struct sweep *sweep)
{
    json_int_t rounds = member_integer(sweep->block, "rounds");
    do
        run_trial(sweep);
    while (--rounds > 0);
}

static void play_to_trace(struct trial *trial, struct rig *rig, const void *context)
{
    struct script script = *(const struct script *)context;
    script.sweep = (struct aim){.fault = FAULT_TRACE};
    script_play(trial, rig, &script);
}

/* The path that a plain write takes, or for `own` the one that this very step takes. */
static json_t *find_path(struct sweep *sweep, const json_t *where)
{
    struct trial failed;
    if (!json_has_text(where, "own"))
        return json_incref(json_object_get(sweep->rig->facts, "path"));
    json_t *path = tracing_learn_path(sweep->rig, play_to_trace, &sweep->script, &failed);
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
    if (!json_array_size(points))
        remark_give(&sweep->uncounted, points_explain_none(step), NULL);
    json_array_foreach (points, i, index) {
        sweep->script.sweep = (struct aim){fault, path, json_integer_value(index), false};
        run_rounds(sweep);
    }
    json_decref(points);
    json_decref(path);
}

static void remark_on_gaps(const struct sweep *sweep)
{
    struct remark *skip = &sweep->outcome->skip;
    bool is_alone = member_integer(sweep->rig->world->server, "instances") == 1;
    if (!sweep->has_counted && sweep->uncounted.given)
        remark_give(skip, sweep->uncounted.reason.text, sweep->uncounted.advice);
    /* A held thread keeps the mutexes of its process, which another process would not meet. */
    else if (is_alone && sweep->waited_at_claim && !sweep->counted_at_claim)
        remark_give(
            skip, "with `instances: 1`, a rival waits at every step between claim and write", NULL);
}

static void run_case(struct rig *rig, const json_t *block, const json_t *each,
                     struct outcome *outcome)
{
    struct sweep sweep = {.rig = rig,
                          .outcome = outcome,
                          .block = block,
                          .script = {.steps = json_object_get(block, "steps"), .each = each}};
    const json_t *step = case_sweeping_step(rig->settings, block);
    bool is_late = rig->deadline_ms && monotonic_ms() >= rig->deadline_ms;
    if (step && !(is_late && json_has_text(json_object_get(step, "hold"), "own")))
        run_points(&sweep, step);
    else
        run_rounds(&sweep);
    if (!member_flag(block, "optional"))
        remark_on_gaps(&sweep);
}

json_t *sweep_scenario(struct rig *rig, const json_t *scenario)
{
    struct outcome outcome = {0};
    size_t i, j;
    json_t *block, *each;
    json_array_foreach (json_object_get(scenario, "cases"), i, block) {
        struct obstacle obstacle;
        if (!case_applies(rig->settings, rig->facts, block, &obstacle)) {
            if (!member_flag(block, "optional"))
                remark_give(&outcome.skip, obstacle.reason.text, obstacle.advice);
            continue;
        }
        json_t *range = case_range(rig->settings, rig->facts, block);
        json_array_foreach (range, j, each)
            if (!has_seen_enough(rig, &outcome))
                run_case(rig, block, each, &outcome);
        json_decref(range);
    }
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
        struct obstacle obstacle;
        if (case_applies(settings, facts, block, &obstacle))
            total_ms += estimate_case_ms(settings, facts, block);
    }
    return total_ms;
}
