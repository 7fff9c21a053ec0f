#include "harness/interpreter/sweep.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/discovery/tracing.h"
#include "harness/interpreter/points.h"
#include "harness/interpreter/preconditions.h"
#include "harness/interpreter/schedule.h"
#include "harness/interpreter/trial_outcome.h"
#include "harness/trial/crowd.h"
#include "harness/trial/repeats.h"

#include <stdlib.h>

enum { MOST_RELISTINGS = 4 };

/* What some cases have contributed towards a pass. */
struct worth {
    int counted;
    int waited;
    struct remark remark; /* on the first that contributed nothing */
};

/* What the trials of one case have shown at the steps of one phase. */
struct phase_tally {
    bool is_wanted; /* the case has points there */
    int landed;
    int counted;
    struct remark untried;
};

struct sweep {
    struct executor *executor;
    struct outcome *outcome;
    const struct script_case *script_case;
    char *name; /* the case's, for its findings; or NULL */
    struct schedule schedule;
    struct stand_in *stand_ins; /* the schedule's */
    int relistings;
    struct phase_tally phases[PHASES];
    int counted;
    int waited;
    struct remark uncounted;
    size_t losses; /* that the last trial's power cut could have brought about */
    bool gave_up;
};

/* Where the trial's fault was seen to land. Where it was aimed proves nothing. */
static const struct path_step *point_of(const struct sweep *sweep, const struct trial *trial)
{
    const struct fault_point *point = &sweep->schedule.sweep;
    return path_at(point->path,
                   trial->swept_at == NO_INDEX ? point->index : (size_t)trial->swept_at);
}

/* Whether a trial that ended so was probably thrown off by something else that the server did. */
static bool is_surprise(const struct sweep *sweep, const struct trial *trial)
{
    const struct path_step *point = point_of(sweep, trial);
    bool has_point = point->name;
    /* Among timers, discovery may itself have taken a chance wait for a lasting one. */
    bool should_be_free =
        !point->locked && (!point->blocks || facts_is_busy(&sweep->executor->facts));
    if (trial->state == TRIAL_WAITED)
        return should_be_free && (!has_point || point->phase != PHASE_UNKNOWN);
    return trial->state == TRIAL_UNCOUNTED && trial->why.code == CODE_OTHER_DESIGN &&
           (!has_point || point->phase == PHASE_CLAIMED);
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
    struct phase_tally *tally = &sweep->phases[point_of(sweep, trial)->phase];
    outcome->trials++;
    outcome->landed += trial->landings > 0;
    tally->landed++;
    if (has_odd_replay(&trial->history))
        outcome->caveat = "`replay` fails, so replays were not held to the first answer again";
    if (trial->has_restarted)
        outcome->caveat = "after a failure, a program did no more work until it was restarted";
    switch (trial->state) {
    case TRIAL_RUNNING:
    case TRIAL_DONE:
        tally->counted++;
        sweep->counted++;
        break;
    case TRIAL_WAITED:
        /* A rival that waits has not got past the claim, so it shows nothing of a takeover. */
        if (set_has(sweep->script_case->needs, NEEDS_TAKEOVER))
            remark_add(&sweep->uncounted, &trial->why);
        else
            sweep->waited++;
        break;
    case TRIAL_UNTRIED:
        remark_add(&tally->untried, &trial->why);
        break;
    case TRIAL_UNCOUNTED:
        remark_add(&sweep->uncounted, &trial->why);
        break;
    case TRIAL_INAPPLICABLE:
        remark_add(&sweep->uncounted, &trial->why);
        sweep->gave_up = !sweep->schedule.sweep.path;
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

static void add_findings(struct sweep *sweep, const struct trial *trial)
{
    const struct executor *executor = sweep->executor;
    size_t before = json_array_size(sweep->outcome->findings);
    outcome_add_findings(sweep->outcome, trial, sweep->name);
    bool has_more = json_array_size(sweep->outcome->findings) > before;
    if (has_more && executor->listener && !executor->tamper)
        executor->listener(executor->listener_context, sweep->outcome->findings);
}

static void run_trial(struct sweep *sweep);

/* The steps of a turn that has missed the one it named, at which its sequel is worth playing. */
static struct list steps_of_turn(const struct trail *trail, enum upset upset)
{
    struct list steps = {0};
    for (size_t i = trail->turn; i < trail->count; i++) {
        if (trail_suggests(trail, i, upset)) {
            struct until *until = allocate(sizeof *until);
            *until = trail->waypoints[i].until;
            list_append(&steps, until);
        }
    }
    return steps;
}

/*
 * A fix may take away the very step that a scenario names. Then each step that the attempt now
 * takes stands in for it, so that the scenario still asks its question. Releases the trial.
 */
static void run_stand_ins(struct sweep *sweep, struct trial *trial, size_t index)
{
    const struct list *actions = sweep->schedule.actions;
    const struct action *action = actions->items[index];
    const struct action *next = index + 1 < actions->count ? actions->items[index + 1] : NULL;
    struct list steps = steps_of_turn(&trial->strayed->leash.trail, action_upset(next, action));
    trial_release(trial);
    if (!text_is(action->turn.until.name, ANY_STEP)) {
        sweep->outcome->caveat =
            steps.count ? "a step that it names never came, so the others stood in for it"
                        : "a step that it names never came, and none could stand in for it";
        if (!steps.count)
            list_append(&steps, allocate(sizeof(struct until))); /* its end */
    }
    if (!steps.count && !sweep->uncounted.code)
        remark_set(&sweep->uncounted, CODE_NO_WINDOW, NULL,
                   "%s takes no step at which this can be tried", action->name);
    int listing = ++sweep->stand_ins[index].listings;
    for (size_t i = 0; i < steps.count && sweep->stand_ins[index].listings == listing; i++) {
        sweep->stand_ins[index].is_set = true;
        sweep->stand_ins[index].until = *(struct until *)steps.items[i];
        run_trial(sweep);
    }
    sweep->stand_ins[index].is_set = false;
    list_release(&steps, free);
}

static size_t index_of(const struct list *actions, const struct action *wanted)
{
    size_t index = 0;
    while (actions->items[index] != wanted)
        index++;
    return index;
}

static void run_trial(struct sweep *sweep)
{
    struct executor *executor = sweep->executor;
    if (executor->deadline_ms && monotonic_ms() >= executor->deadline_ms) {
        sweep->outcome->untried++;
        return;
    }
    if (executor->is_wedged) {
        struct remark why;
        remark_set(&why, CODE_DOWN, NULL, "the subject could not be kept up for all trials");
        remark_add(&sweep->outcome->remark, &why);
        return;
    }
    bool again = !sweep->gave_up && !has_seen_enough(executor, sweep->outcome);
    struct rng trunk = rng_branch(&executor->rng);
    while (again) {
        struct trial trial;
        const struct action *last = schedule_run(&trial, executor, &sweep->schedule);
        add_findings(sweep, &trial);
        size_t index = trial.strayed ? index_of(sweep->schedule.actions, last) : 0;
        /* A stand-in that never comes was there by chance, so the steps are listed afresh. */
        struct stand_in *stand_in = &sweep->stand_ins[index];
        if (trial.strayed && trial.state == TRIAL_MISSED &&
            (!stand_in->is_set || ++sweep->relistings <= MOST_RELISTINGS)) {
            run_stand_ins(sweep, &trial, index);
            break;
        }
        outcome_add_point(sweep->outcome, &trial, sweep->schedule.sweep);
        executor->met_old_marker |= trial.met_old_marker;
        sweep->losses = trial.power.losses;
        again = trial_is_worth_repeating(&trial, is_surprise(sweep, &trial));
        if (!again)
            account_for(sweep, &trial);
        trial_release(&trial);
    }
    executor->rng = trunk;
}

static void run_rounds(struct sweep *sweep)
{
    for (int64_t round = 0; round < sweep->script_case->rounds; round++) {
        sweep->schedule.loss = 0;
        do {
            sweep->losses = 0;
            run_trial(sweep);
        } while (++sweep->schedule.loss < sweep->losses);
    }
}

static void play_to_trace(struct trial *trial, struct executor *executor, const void *context)
{
    struct schedule schedule = *(const struct schedule *)context;
    schedule.sweep = (struct fault_point){.fault = FAULT_TRACE};
    schedule_play(trial, executor, &schedule);
}

static void run_along(struct sweep *sweep, const struct path *path, const struct strike *strike)
{
    struct points points = points_choose(path, strike);
    if (case_restarts_service(sweep->script_case)) {
        json_auto_t *present = json_pack("[O]", sweep->schedule.each);
        bool is_named = sweep->script_case->range == RANGE_SERVICES;
        points_keep_near(&points, path, is_named ? present : sweep->executor->facts.keepers);
    }
    sweep->schedule.any_counts = points.is_fallback;
    if (!points.count)
        points_explain_none(&sweep->executor->facts, strike, &sweep->uncounted);
    for (size_t i = 0; i < points.count; i++) {
        sweep->schedule.sweep = fault_at(strike->fault, path, points.indexes[i]);
        sweep->schedule.sweep.is_swept = true;
        sweep->phases[path_at(path, points.indexes[i])->phase].is_wanted = true;
        run_rounds(sweep);
    }
    free(points.indexes);
}

/* The attempt does not take a plain write's path, so the case is first played to trace it. */
static void run_along_own_path(struct sweep *sweep, const struct strike *strike)
{
    struct path path = {0};
    struct trial failed;
    if (tracing_learn_path(sweep->executor, play_to_trace, &sweep->schedule, &path, &failed))
        run_along(sweep, &path, strike);
    else
        account_for(sweep, &failed);
    path_release(&path);
}

/* What went well in one phase says nothing of another, so each needs a trial that ran through. */
static void weigh_phase(const struct sweep *sweep, enum phase phase)
{
    const struct phase_tally *tally = &sweep->phases[phase];
    struct outcome *outcome = sweep->outcome;
    struct remark why = tally->untried;
    if (why.code && tally->counted) {
        outcome->caveat = "at some steps it could not be played to its end";
        return;
    }
    bool was_cut_short = sweep->gave_up || outcome->untried || json_array_size(outcome->findings);
    if (tally->is_wanted && !tally->landed && !was_cut_short)
        remark_set(&why, CODE_FAULT_MISSED, NULL, "no fault landed %s",
                   phase_in_words(phase) ? phase_in_words(phase) : "where it was aimed");
    remark_add(&outcome->remark, &why);
}

static char *name_case(const struct script_case *script_case, const json_t *each)
{
    const char *name = script_case->name;
    each = json_is_object(each) ? json_object_get(each, "name") : each;
    if (json_is_string(each))
        return text_format("%s%s%s", name ? name : "", name ? ", " : "", json_string_value(each));
    return name ? text_copy(name) : NULL;
}

/*
 * Where a plain write goes on to the provider, faults behind the server must count its calls too.
 */
static const char *route_for(const json_t *settings, const struct script_case *script_case)
{
    bool is_behind_server =
        script_case->range == RANGE_WORKERS || script_case->range == RANGE_SERVICES;
    return is_behind_server && member_flag(json_at(settings, "/provider/party"), "serves_write")
               ? "provider"
               : NULL;
}

/* Adds its trials to `outcome`, and what they are worth for a pass to `worth`. */
static void run_case(struct executor *executor, const struct script_case *script_case,
                     const json_t *each, struct outcome *outcome, struct worth *worth)
{
    struct sweep sweep = {.executor = executor,
                          .outcome = outcome,
                          .script_case = script_case,
                          .name = name_case(script_case, each),
                          .schedule = {.actions = &script_case->actions,
                                       .each = each,
                                       .may_feign_kills = script_case->may_feign_kills,
                                       .route = route_for(executor->settings, script_case)}};
    sweep.schedule.stand_ins = sweep.stand_ins =
        allocate(script_case->actions.count * sizeof *sweep.stand_ins);
    const struct action *sweeping = case_sweeping_action(script_case);
    bool is_late = executor->deadline_ms && monotonic_ms() >= executor->deadline_ms;
    if (sweeping && !action_has_own_path(sweeping))
        run_along(&sweep, &executor->facts.path, &sweeping->strike);
    else if (sweeping && !is_late)
        run_along_own_path(&sweep, &sweeping->strike);
    else
        run_rounds(&sweep);
    for (enum phase phase = PHASE_UNCLAIMED; phase <= PHASE_UNKNOWN; phase++)
        weigh_phase(&sweep, phase);
    worth->counted += sweep.counted;
    worth->waited += sweep.waited;
    if (!sweep.counted)
        remark_add(&worth->remark, &sweep.uncounted);
    free(sweep.stand_ins);
    free(sweep.name);
}

/* Many near misses are refused anyway. A pass names only the fields of which all were. */
static void run_near_misses(struct executor *executor, const struct script_case *script_case,
                            const json_t *pairs, struct outcome *outcome, struct worth *worth)
{
    json_auto_t *counts = json_object(); /* by field */
    struct worth all = {0};
    size_t i;
    json_t *pair;
    json_array_foreach (pairs, i, pair) {
        const char *field = member_text(pair, "name");
        int before = all.counted;
        if (!has_seen_enough(executor, outcome))
            run_case(executor, script_case, pair, outcome, &all);
        json_object_set_new(counts, field,
                            json_integer(member_integer(counts, field) + all.counted - before));
    }
    worth->counted += all.counted;
    if (!all.counted || remark_is_doubt(&all.remark))
        remark_add(&worth->remark, &all.remark);
    const char *field;
    json_t *count;
    json_object_foreach (counts, field, count)
        if (!json_integer_value(count) && !worth->remark.code)
            remark_set(&worth->remark, CODE_OTHER_DESIGN, NULL,
                       "the server refuses or disregards each change to %s anyway", field);
}

static void run_case_over_range(struct executor *executor, const struct script_case *script_case,
                                struct outcome *outcome, struct worth *worth)
{
    struct remark obstacle;
    if (!case_applies(executor->settings, &executor->facts, script_case, &obstacle)) {
        remark_add(&worth->remark, &obstacle);
        return;
    }
    size_t i;
    json_t *each;
    json_t *range = case_range(executor->settings, &executor->facts, script_case);
    if (script_case->range == RANGE_FIELDS)
        run_near_misses(executor, script_case, range, outcome, worth);
    else
        json_array_foreach (range, i, each)
            if (!has_seen_enough(executor, outcome))
                run_case(executor, script_case, each, outcome, worth);
    json_decref(range);
    if (case_stops_requests(script_case))
        remark_add(&outcome->remark, &executor->facts.hidden_steps);
}

json_t *sweep_scenario(struct executor *executor, const struct script *script)
{
    struct outcome outcome = {0};
    struct worth required = {0};
    struct worth optional = {0};
    bool has_required = false;
    list_foreach (struct script_case, script_case, &script->cases) {
        has_required |= !script_case->optional;
        run_case_over_range(executor, script_case, &outcome,
                            script_case->optional ? &optional : &required);
    }
    /* Optional cases add to what the scenario names. They cannot make a pass in its stead. */
    bool may_pass = !has_required || required.counted || required.waited;
    outcome.counted = may_pass ? required.counted + optional.counted : 0;
    outcome.waited = may_pass ? required.waited + optional.waited : 0;
    remark_add(&outcome.remark, &required.remark);
    if (remark_is_doubt(&optional.remark) || !(outcome.counted || outcome.waited))
        remark_add(&outcome.remark, &optional.remark);
    return outcome_conclude(&outcome, script->scenario);
}

static int64_t count_trials(const json_t *settings, const struct facts *facts,
                            const struct script_case *script_case)
{
    struct remark obstacle;
    if (!case_applies(settings, facts, script_case, &obstacle))
        return 0;
    const struct action *sweeping = case_sweeping_action(script_case);
    struct points points =
        sweeping ? points_choose(&facts->path, &sweeping->strike) : (struct points){.count = 1};
    json_t *range = case_range(settings, facts, script_case);
    int64_t trials = (int64_t)(points.count * json_array_size(range)) * script_case->rounds;
    json_decref(range);
    free(points.indexes);
    return trials;
}

int64_t sweep_count_trials(const json_t *settings, const struct facts *facts,
                           const struct script *script)
{
    int64_t trials = 0;
    list_foreach (struct script_case, script_case, &script->cases)
        trials += count_trials(settings, facts, script_case);
    return trials;
}

static int64_t estimate_case_ms(const json_t *settings, const struct facts *facts,
                                const struct script_case *script_case)
{
    int64_t trial_ms = 0;
    list_foreach (struct action, action, &script_case->actions) {
        bool boots = fault_kills(action->strike.fault) || action->verb == VERB_RESTART ||
                     action->verb == VERB_START || action->verb == VERB_TERMINATE;
        int64_t writes =
            action->verb == VERB_CROWD ? USUAL_CROWD / 2 : 1; /* they are not counted */
        trial_ms += writes * facts->write_ms + (boots ? facts->boot_ms : 0);
    }
    return trial_ms * count_trials(settings, facts, script_case);
}

int64_t sweep_estimate_ms(const json_t *settings, const struct facts *facts,
                          const struct script *script)
{
    int64_t total_ms = 0;
    list_foreach (struct script_case, script_case, &script->cases)
        total_ms += estimate_case_ms(settings, facts, script_case);
    return total_ms;
}
