#include "harness/interpreter/schedule.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/interpreter/clock_actions.h"
#include "harness/interpreter/expect.h"
#include "harness/interpreter/world_actions.h"
#include "harness/trial/availability.h"
#include "harness/trial/certificates.h"
#include "harness/trial/feigned_kills.h"
#include "harness/trial/holds.h"
#include "harness/trial/instances.h"
#include "harness/trial/near_misses.h"
#include "harness/trial/power.h"
#include "harness/trial/sanity_checks.h"
#include "harness/trial/send.h"
#include "harness/trial/tally.h"
#include "harness/trial/waits.h"

enum { BRIEF_IN_FLIGHT_MS = 2000, BRIEF_PAUSE_MS = 20 };

static struct fault_point fault_point_of(const struct facts *facts, const struct schedule *schedule,
                                         const struct action *action)
{
    if (action_sweeps(action))
        return schedule->sweep;
    if (set_has(action->strike.places, PLACE_ANCHOR))
        return fault_at(action->strike.fault, &facts->path, facts_anchor(facts));
    return fault_at(action->strike.fault, &facts->takeover.path, facts->takeover.point);
}

static struct send_options send_options_of(const struct executor *executor,
                                           const struct schedule *schedule,
                                           const struct action *action)
{
    struct send_options options = action->sends;
    if (action->each_route)
        options.route = json_string_value(schedule->each);
    if (action->each_tenant)
        options.tenant = json_integer_value(schedule->each);
    options.route = options.route ? options.route : schedule->route;
    options.edit = action->field ? json_object_get(schedule->each, action->field) : NULL;
    options.unobserved = options.edit; /* another amount or account would not be counted rightly */
    options.point = fault_point_of(&executor->facts, schedule, action);
    options.point.is_slow = action->strike.slowly;
    if (set_has(action->strike.places, PLACE_JOB))
        options.point.doer = json_string_value(schedule->each);
    return options;
}

/*
 * A server may record its answer just after sending it, later than we trace or where we cannot.
 * It may free its key just after an error in the same way. After a fault, only a success promises a
 * record.
 */
static bool is_briefly_in_flight(const struct trial *trial, const struct action *action,
                                 const struct attempt *attempt)
{
    unsigned wanted = action->expects.expect;
    bool is_unwanted = wanted && !outcome_is_among(trial, action, attempt, wanted);
    if (attempt->meaning != MEANS_IN_FLIGHT)
        return false;
    list_foreach (struct attempt, earlier, &trial->history.attempts) {
        bool owes_record = trial->landings ? earlier->meaning == MEANS_SUCCESS
                                           : earlier->meaning != MEANS_IN_FLIGHT;
        bool owes_release = earlier->owes_release && effects_most(earlier->operation->effects) == 0;
        if (operations_share_key(earlier->operation, attempt->operation) &&
            ((is_unwanted && owes_record) || owes_release) &&
            attempt->sent_ms - earlier->answered_ms < BRIEF_IN_FLIGHT_MS)
            return true;
    }
    return false;
}

static bool may_retry(const struct attempt *attempt)
{
    return attempt->meaning == MEANS_RETRYABLE || attempt->meaning == MEANS_ERROR ||
           attempt->meaning == MEANS_NOTHING;
}

/* A server may free the claims of the dead only as it boots, or be of no use until it has. */
static bool deserves_restart(struct trial *trial, const struct action *action,
                             struct attempt *attempt)
{
    unsigned wanted = action->expects.expect;
    if (attempt->meaning == MEANS_IN_FLIGHT && lease_has_passed(trial)) {
        attempt->is_early = trial_replace_dead(trial);
        return attempt->is_early;
    }
    return may_retry(attempt) && wanted && !set_has(wanted, ENDS_ANYTHING) &&
           trial_replace_disabled(trial);
}

/* If a start is what frees the key, later schedules must have one before their retry. */
static struct attempt *send_after_restart(struct trial *trial, const struct send_options *options)
{
    struct attempt *retry = trial_send(trial, options);
    trial->executor->facts.recovers_at_boot |= retry && retry->meaning == MEANS_SUCCESS;
    return retry;
}

static struct turn turn_of(const struct schedule *schedule, const struct action *action)
{
    struct turn turn = action->turn;
    for (size_t i = 0; schedule->stand_ins && i < schedule->actions->count; i++)
        if (schedule->actions->items[i] == action && schedule->stand_ins[i].is_set)
            turn.until = schedule->stand_ins[i].until;
    return turn;
}

/* Whether the action's attempt had no step to be held at, and so was run to its end instead. */
static bool has_nothing_to_strike(const struct schedule *schedule, const struct action *action)
{
    for (size_t i = 0; schedule->stand_ins && schedule->actions->items[i] != action; i++) {
        const struct action *earlier = schedule->actions->items[i];
        if (schedule->stand_ins[i].is_set && !schedule->stand_ins[i].until.name &&
            text_is(earlier->name, action->name))
            return true;
    }
    return false;
}

static bool end_turn(struct trial *trial, const struct schedule *schedule,
                     const struct action *action, const struct attempt *attempt)
{
    const char *until = turn_of(schedule, action).until.name;
    const struct followed *followed = trial_find_followed(trial, attempt);
    if (!until)
        return expect_outcome(trial, action, attempt, schedule->any_counts);
    if (followed && followed->footing == STANDS_HELD)
        return true;
    trial->strayed = followed;
    return trial_stop(trial, TRIAL_MISSED, "%s did not reach %s", attempt->name, until);
}

/* Whether a retry was told "done" of a write that is not there, and that nobody is left to make. */
static bool is_empty_success(struct trial *trial, const struct attempt *attempt)
{
    const struct operation *operation = attempt->operation;
    return attempt->meaning == MEANS_SUCCESS && !attempt->is_odd_replay && trial->landings &&
           !trial->holds.count && trial_is_answered(trial) &&
           !trial->executor->promises.drops_jobs && history_has_rival(&trial->history, attempt) &&
           operation->effects && effects_most(operation->effects) == 0;
}

/*
 * Nobody retries a success, and one more retry might make the write after all. So the trial goes on
 * only if the server makes it by itself, for which it gets a lease.
 */
static bool judge_send(struct trial *trial, const struct schedule *schedule,
                       const struct action *action, const struct attempt *attempt)
{
    if (is_empty_success(trial, attempt) &&
        !(play_clock(trial, &(struct action){.clock = CLOCK_PAST_LEASE}) && tally_count(trial)))
        return false;
    return expect_outcome(trial, action, attempt, schedule->any_counts) &&
           (!is_empty_success(trial, attempt) ||
            trial_stop(trial, TRIAL_DONE, "nobody retries a success"));
}

static bool play_send(struct trial *trial, const struct schedule *schedule,
                      const struct action *action)
{
    struct send_options options = send_options_of(trial->executor, schedule, action);
    if (action->takes_turn) {
        struct attempt *sent = trial_send_until(trial, &options, turn_of(schedule, action));
        if (sent && sent->meaning == MEANS_IN_FLIGHT && deserves_restart(trial, action, sent))
            sent = send_after_restart(trial, &options);
        return sent && end_turn(trial, schedule, action, sent);
    }
    trial->may_crash |= options.unobserved;
    trial->executor->is_littered |= options.unobserved;
    int64_t tries = action->tries;
    struct attempt *attempt = trial_send(trial, &options);
    if (options.point.fault == FAULT_TRACE)
        return trial_stop(trial, TRIAL_DONE, "it was only traced");
    if (options.point.fault != FAULT_NONE)
        return attempt;
    if (action->throughout_lease)
        attempt = retry_throughout_lease(trial, &options, attempt);
    for (int64_t pause_ms = BRIEF_PAUSE_MS; attempt; attempt = trial_send(trial, &options)) {
        if (is_briefly_in_flight(trial, action, attempt)) {
            attempt->is_early = true;
            trial_pause(trial, pause_ms);
            pause_ms *= 2;
        } else if ((!may_retry(attempt) || --tries <= 0) &&
                   !deserves_restart(trial, action, attempt)) {
            return judge_send(trial, schedule, action, attempt);
        }
    }
    return false;
}

static bool play_burst(struct trial *trial, const struct schedule *schedule,
                       const struct action *action)
{
    struct send_options options = send_options_of(trial->executor, schedule, action);
    size_t first = trial->history.attempts.count;
    bool going = trial_burst(trial, &options, action->number);
    for (size_t i = first; going && i < trial->history.attempts.count; i++)
        going =
            expect_outcome(trial, action, trial->history.attempts.items[i], schedule->any_counts);
    return going;
}

static struct attempt *named(struct trial *trial, const struct action *action)
{
    struct attempt *attempt = history_find_attempt(&trial->history, action->name);
    if (!attempt)
        trial_give_up(trial, CODE_NOT_REACHED, NULL, "%s was never sent", action->name);
    return attempt;
}

static bool play_turn(struct trial *trial, const struct schedule *schedule,
                      const struct action *action, enum fault fault)
{
    struct attempt *attempt = named(trial, action);
    if (has_nothing_to_strike(schedule, action))
        return true;
    return attempt && trial_resume(trial, attempt, fault, turn_of(schedule, action)) &&
           end_turn(trial, schedule, action, attempt);
}

static bool play_crash(struct trial *trial, const struct schedule *schedule,
                       const struct action *action)
{
    struct attempt *attempt = named(trial, action);
    return attempt && (has_nothing_to_strike(schedule, action) || trial_kill_held(trial, attempt));
}

static bool play_release(struct trial *trial, const struct schedule *schedule,
                         const struct action *action)
{
    struct attempt *attempt = named(trial, action);
    if (action->takes_turn || (trial_find_followed(trial, attempt) && !action->failing))
        return play_turn(trial, schedule, action, FAULT_NONE);
    return attempt && trial_let_go(trial, attempt, action->failing) &&
           expect_outcome(trial, action, attempt, schedule->any_counts);
}

static bool play_answer(struct trial *trial, const struct schedule *schedule,
                        const struct action *action)
{
    struct attempt *attempt = named(trial, action);
    return attempt && (attempt->answered || trial_await(trial, attempt, action->sends.may_wait)) &&
           expect_outcome(trial, action, attempt, schedule->any_counts);
}

static bool play_hang_up(struct trial *trial, const struct action *action)
{
    struct attempt *attempt = named(trial, action);
    if (attempt && !attempt->answered) {
        history_tell(&trial->history, attempt->name, "the caller hangs up");
        history_note(&trial->history,
                     (struct incident){.kind = INCIDENT_HANG_UP, .attempt = attempt});
        exchange_finish(attempt->exchange, "the caller hung up");
        trial->has_failure = true;
        trial_settle(trial);
    }
    return attempt;
}

static bool play_effects(struct trial *trial, const struct action *action)
{
    int wanted = (int)action->number;
    moment before = trial->counted;
    if (!tally_count(trial))
        return false;
    if (trial->counters.count && trial->counted == before)
        return trial_stop(trial, TRIAL_UNTRIED,
                          "`effects` could not be read where it was expected");
    int total = history_count_effects(&trial->history);
    if (!expectations_note(&trial->expectations, action->line, "effects", total == wanted))
        findings_add(&trial->findings, action->expects.rule, NULL,
                     history_last_line(&trial->history), SYMPTOM_WRONG_TOTAL,
                     "%d effects in all, where there should be %d", total, wanted);
    return true;
}

static bool play_visible(struct trial *trial, const struct action *action)
{
    const struct attempt *attempt = named(trial, action);
    return attempt && sanity_check_effects(trial, attempt);
}

static bool play_terminate(struct trial *trial, const struct action *action)
{
    struct attempt *attempt = named(trial, action);
    return attempt && trial_terminate(trial, attempt);
}

static bool play_distinct(struct trial *trial, const struct action *action)
{
    const struct attempt *other = named(trial, action);
    const struct attempt *first = other ? trial->history.attempts.items[0] : NULL;
    if (!other || !first->operation->edit || !other->operation->edit)
        return trial_give_up(trial, CODE_NOT_REACHED, NULL,
                             "`distinct` compares two attempts with a `field`");
    return !near_misses_look_alike(trial, first, other) ||
           trial_give_up(trial, CODE_OTHER_DESIGN, NULL,
                         "the server reads both as the same request");
}

/* It has no `default`, so a verb that is missing here does not compile. */
static bool play(struct trial *trial, const struct schedule *schedule, const struct action *action)
{
    switch (action->verb) {
    case VERB_SEND:
        return play_send(trial, schedule, action);
    case VERB_BURST:
        return play_burst(trial, schedule, action);
    case VERB_RELEASE:
        return play_release(trial, schedule, action);
    case VERB_FAIL_STEP:
        return play_turn(trial, schedule, action, FAULT_FAIL);
    case VERB_LOSE_REPLY:
        return play_turn(trial, schedule, action, FAULT_LOSE);
    case VERB_CRASH:
        return play_crash(trial, schedule, action);
    case VERB_ANSWER:
        return play_answer(trial, schedule, action);
    case VERB_HANG_UP:
        return play_hang_up(trial, action);
    case VERB_VISIBLE:
        return play_visible(trial, action);
    case VERB_CLOCK:
        return play_clock(trial, action);
    case VERB_PIN:
        return play_pin(trial, action);
    case VERB_EFFECTS:
        return play_effects(trial, action);
    case VERB_CALL:
        return play_call(trial, action);
    case VERB_RESTART:
        return play_restart(trial, schedule, action);
    case VERB_START:
        return trial_start_instance(trial);
    case VERB_TERMINATE:
        return play_terminate(trial, action);
    case VERB_LAG:
        return play_lag(trial, action);
    case VERB_CROWD:
        return play_crowd(trial, action);
    case VERB_DISTINCT:
        return play_distinct(trial, action);
    case VERB_OUTAGE:
        return play_outage(trial, schedule, action);
    case VERB_EDITOR:
        return play_editor(trial, action);
    case VERB_TIME_OUT:
        return play_time_out(trial, schedule, action);
    case VERB_PROVIDER:
        return play_provider(trial, action);
    case VERB_EXPLORE: /* is not played, but gives rise to schedules that are */
    case VERBS:
        break;
    }
    return true;
}

bool schedule_play_action(struct trial *trial, const struct schedule *schedule,
                          const struct action *action)
{
    if (!play(trial, schedule, action) || trial->state != TRIAL_RUNNING)
        return false;
    /* A retry would make the lost write after all, but nobody retries a success. */
    return !trial->is_about_loss || trial->jobs.owe_recovery || trial->holds.count ||
           !rules_find_unapplied(&trial->history, trial->executor->settings) ||
           trial_stop(trial, TRIAL_DONE, "a write is lost");
}

static void leave_unchecked(struct trial *trial, const char *reason)
{
    trial->state = TRIAL_RUNNING; /* so that this reason replaces the one for which it ended */
    trial_stop(trial, TRIAL_UNTRIED, "%s", reason);
}

/* A request that meets a fault is answered during some later action, if at all. */
static void check_late_answer(struct trial *trial, const struct action *action)
{
    if (action->strike.fault == FAULT_NONE || !action->expects.checks_marker)
        return;
    const struct attempt *attempt = history_find_attempt(&trial->history, action->name);
    if (attempt && attempt->meaning == MEANS_SUCCESS)
        expect_details(trial, action, attempt);
    else
        leave_unchecked(trial, "`marked` had no successful answer to read");
}

/* The scenario ends where a rival waits, so its answer is all that can still be expected of it. */
static void check_waiting_rival(struct trial *trial, const struct action *action)
{
    unsigned wanted = action->expects.expect;
    const struct attempt *rival =
        action->verb == VERB_SEND ? history_find_attempt(&trial->history, action->name) : NULL;
    if (!rival || !wanted || !rival->answered || outcome_is_among(trial, action, rival, wanted) ||
        rival->meaning != MEANS_SUCCESS)
        return;
    leave_unchecked(trial, "a request waits for the held one, so what it is expected to get beside "
                           "it was never checked");
}

/* Each request that is held or killed takes an instance out of action, and one more must serve. */
static size_t count_instances(const struct executor *executor, const struct schedule *schedule,
                              bool *has_faults)
{
    size_t out_of_action = 0;
    *has_faults = false;
    list_foreach (struct action, action, schedule->actions) {
        *has_faults |= action->strike.fault != FAULT_NONE || action->takes_turn;
        out_of_action += action->strike.fault == FAULT_HOLD || action->strike.fault == FAULT_KILL ||
                         action->verb == VERB_CRASH ||
                         (action->turn.until.name && !action->turn.is_brief);
    }
    return *has_faults ? (out_of_action ? out_of_action : 1) + 1 : executor->promises.instances;
}

static bool begin(struct trial *trial, struct executor *executor, const struct schedule *schedule)
{
    bool has_faults, cuts_power = false, restarts = false;
    size_t instances = count_instances(executor, schedule, &has_faults);
    list_foreach (const struct action, action, schedule->actions) {
        cuts_power |= action_cuts_power(action);
        restarts |= action->restart == RESTART_ALL;
    }
    /* The last release gets a world of its own, in which this one has not migrated anything yet. */
    const struct action *first = schedule->actions->count ? schedule->actions->items[0] : NULL;
    executor->options.release.is_previous = first && first->restart == RESTART_PREVIOUS;
    executor->is_used_up |= executor->options.release.is_previous;
    /* After a restart there is one instance, and any more would be started only to be killed. */
    bool needs_one = cuts_power || (restarts && !has_faults);
    bool has_begun =
        trial_begin(trial, executor, needs_one ? 1 : instances, has_faults || cuts_power);
    executor->options.release.is_previous = false;
    trial->may_feign_kills = schedule->may_feign_kills && !cuts_power;
    return has_begun && (!cuts_power || power_watch(trial, schedule->loss));
}

static const struct action *play_all(struct trial *trial, struct executor *executor,
                                     const struct schedule *schedule)
{
    if (!begin(trial, executor, schedule))
        return NULL;
    list_foreach (struct action, action, schedule->actions)
        if (!schedule_play_action(trial, schedule, action))
            return action;
    return list_last(schedule->actions);
}

/*
 * Whether the last answer of all was a success, with no call broken that could outlast the trial.
 */
static bool has_ended_well(const struct trial *trial)
{
    const struct attempt *latest = NULL;
    list_foreach (const struct attempt, attempt, &trial->history.attempts)
        latest = !latest || attempt->answered > latest->answered ? attempt : latest;
    return latest && latest->meaning == MEANS_SUCCESS && !trial->has_failure;
}

static const struct action *play_and_judge(struct trial *trial, struct executor *executor,
                                           const struct schedule *schedule)
{
    const struct action *last = play_all(trial, executor, schedule);
    trial_finish(trial);
    if (trial->state != TRIAL_RUNNING && trial->state != TRIAL_DONE && trial->state != TRIAL_WAITED)
        return last;
    list_foreach (struct action, action, schedule->actions)
        check_late_answer(trial, action);
    if (trial->state == TRIAL_WAITED && last)
        check_waiting_rival(trial, last);
    certificates_excuse_trial(trial); /* of those last findings too */
    trial->ended_well = has_ended_well(trial);
    return last;
}

typedef const struct action *player(struct trial *, struct executor *, const struct schedule *);

static const struct action *play_for_real_if_needed(player *play_once, struct trial *trial,
                                                    struct executor *executor,
                                                    struct schedule schedule)
{
    const struct action *last = play_once(trial, executor, &schedule);
    if (feigned_kills_held_up(trial))
        return last;
    trial_release(trial);
    schedule.may_feign_kills = false;
    return play_once(trial, executor, &schedule);
}

const struct action *schedule_play(struct trial *trial, struct executor *executor,
                                   const struct schedule *schedule)
{
    return play_for_real_if_needed(play_all, trial, executor, *schedule);
}

const struct action *schedule_run(struct trial *trial, struct executor *executor,
                                  const struct schedule *schedule)
{
    return play_for_real_if_needed(play_and_judge, trial, executor, *schedule);
}
