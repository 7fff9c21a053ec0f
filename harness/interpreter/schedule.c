#include "harness/interpreter/schedule.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/interpreter/expect.h"
#include "harness/interpreter/world_actions.h"
#include "harness/trial/holds.h"
#include "harness/trial/jumps.h"
#include "harness/trial/sanity_checks.h"
#include "harness/trial/send.h"
#include "harness/trial/tally.h"
#include "harness/trial/waits.h"

enum { BRIEF_IN_FLIGHT_MS = 2000, BRIEF_PAUSE_MS = 20 };

/* A lease that retries renew was timed by retries, and so may be several times shorter than found.
 */
enum { RETRIES_IN_A_LEASE = 8 };

/* UTC+14, where the new year comes first, and a minute. */
enum { EARLIEST_ZONE_MS = (14 * 60 + 1) * 60 * 1000 };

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
    options.point = fault_point_of(&executor->facts, schedule, action);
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
    bool is_unwanted = wanted && !outcome_is_among(trial, attempt, wanted);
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

/* Sends the request again and again while it is in flight, for as long as a lease lasts. */
static struct attempt *retry_throughout_lease(struct trial *trial,
                                              const struct send_options *options,
                                              struct attempt *attempt)
{
    struct span lease = facts_lease(&trial->executor->promises, &trial->executor->facts);
    int64_t shortest_ms = lease.least_ms > lease.most_ms / 4 ? lease.least_ms : lease.most_ms / 4;
    int64_t gap_ms = shortest_ms / RETRIES_IN_A_LEASE + 1;
    /* A lease that is too long to wait for must be refused whole, and not waited for in pieces. */
    if (trial->executor->world->clock == CLOCK_IS_REAL && lease.most_ms > LONGEST_REAL_WAIT_MS)
        gap_ms = lease.most_ms;
    for (int64_t left_ms = lease.most_ms;
         left_ms > 0 && attempt && attempt->meaning == MEANS_IN_FLIGHT; left_ms -= gap_ms)
        attempt = trial_jump(trial, gap_ms, NULL) ? trial_send(trial, options) : NULL;
    return attempt;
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

static bool play_send(struct trial *trial, const struct schedule *schedule,
                      const struct action *action)
{
    struct send_options options = send_options_of(trial->executor, schedule, action);
    if (action->takes_turn) {
        const struct attempt *sent = trial_send_until(trial, &options, turn_of(schedule, action));
        return sent && end_turn(trial, schedule, action, sent);
    }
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
        } else if (!may_retry(attempt) || --tries <= 0) {
            return expect_outcome(trial, action, attempt, schedule->any_counts);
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
        exchange_finish(attempt->exchange, "the caller hung up");
        trial->has_failure = true;
        trial_settle(trial);
    }
    return attempt;
}

/* A duplicate that was told "in flight" made no claim, so no lease runs from it. */
static int64_t ms_since_last_claim(const struct trial *trial)
{
    int64_t now_ms = world_now_ms(trial->executor->world);
    int64_t last_ms = 0;
    list_foreach (struct attempt, attempt, &trial->history.attempts) {
        int64_t ended_ms = attempt_ended(attempt) ? attempt_ended_ms(attempt) : now_ms;
        if ((attempt->meaning != MEANS_IN_FLIGHT || attempt->held) && ended_ms > last_ms)
            last_ms = ended_ms;
    }
    return last_ms ? now_ms - last_ms : 0;
}

/* A key may be kept from when it was last written, which is later than its first attempt. */
static int64_t ms_since_last_write(const struct trial *trial)
{
    int64_t last_ms = 0;
    list_foreach (struct attempt, attempt, &trial->history.attempts) {
        int64_t at_ms = attempt_ended(attempt) ? attempt_ended_ms(attempt) : attempt->sent_ms;
        if ((!attempt_at || attempt->held || attempt->new_effects > 0) && at_ms > last_ms)
            last_ms = at_ms;
    }
    return last_ms ? world_now_ms(trial->executor->world) - last_ms : 0;
}

/* A retry that is at work while its completed key expires may rightly write again. */
static bool would_expire_under_retry(const struct trial *trial, struct span retention, int64_t ms)
{
    list_foreach (struct followed, followed, &trial->followed)
        if (followed->footing != STANDS_ENDED && retention.least_ms &&
            ms + ms_since_last_write(trial) >= retention.least_ms &&
            effects_most(followed->attempt->operation->effects) > 0)
            return true;
    return false;
}

static bool pass_lease(struct trial *trial, struct span lease, struct span retention)
{
    int64_t ms = lease.past_ms - ms_since_last_claim(trial);
    if (would_expire_under_retry(trial, retention, ms))
        return trial_stop(trial, TRIAL_UNCOUNTED, "the lease does not pass before the key expires");
    if (retention.least_ms && ms >= retention.least_ms)
        return trial_jump(trial, ms, "the lease and the retention have passed");
    return trial_jump(trial, ms, lease.least_ms ? "the lease has lapsed" : NULL);
}

/* With nobody at work, it ends every operation. Turns may have left some effects uncounted. */
static bool pass_retention(struct trial *trial, struct span retention)
{
    bool ends_all = retention.least_ms && !trial->holds.count && trial_is_answered(trial);
    if (ends_all && trial->followed.count && !tally_count(trial))
        return false;
    list_foreach (struct operation, operation, &trial->history.operations)
        operation->ended |= ends_all;
    return trial_jump(trial, retention.past_ms - ms_since_last_write(trial),
                      retention.least_ms ? "the retention has passed" : NULL);
}

static bool play_clock(struct trial *trial, const struct action *action)
{
    const struct executor *executor = trial->executor;
    const struct attempt *first =
        trial->history.attempts.count ? trial->history.attempts.items[0] : NULL;
    int64_t passed_ms = first ? world_now_ms(executor->world) - first->sent_ms : 0;
    struct span lease = facts_lease(&executor->promises, &executor->facts);
    struct span retention = facts_retention(&executor->promises, &executor->facts);
    int64_t half_kept_ms = retention.inside_ms / 2;
    if (trial->holds.count && executor->facts.takeover.after_ms > lease.past_ms)
        lease.past_ms = executor->facts.takeover.after_ms;
    switch (action->clock) {
    case CLOCK_INSIDE_LEASE:
        return trial_jump(trial, lease.inside_ms - passed_ms, "still inside the lease");
    case CLOCK_PAST_LEASE:
        return pass_lease(trial, lease, retention);
    case CLOCK_INSIDE_RETENTION:
        return trial_jump(trial, retention.inside_ms - passed_ms, "still inside the retention");
    case CLOCK_PAST_RETENTION:
        return pass_retention(trial, retention);
    case CLOCK_PAST_SWEEP: /* where time has to be waited for, a sweep is not */
        return executor->world->clock == CLOCK_IS_REAL ||
               trial_jump(trial, DAY_MS + DAY_MS / 24, "past any daily sweep");
    case CLOCK_YEAR_END:
        return trial_jump_to_new_year(trial, half_kept_ms < EARLIEST_ZONE_MS ? half_kept_ms
                                                                             : EARLIEST_ZONE_MS);
    case CLOCK_BY_DURATION:
        break;
    }
    return trial_jump(trial, action->number, NULL);
}

static bool play_pin(struct trial *trial, const struct action *action)
{
    int64_t ms = action->number;
    if (action->after_lease)
        ms += facts_lease(&trial->executor->promises, &trial->executor->facts).least_ms;
    return trial_pin(trial, ms);
}

static bool play_effects(struct trial *trial, const struct action *action)
{
    int wanted = (int)action->number;
    int total = 0;
    moment before = trial->counted;
    if (!tally_count(trial))
        return false;
    if (trial->counters.count && trial->counted == before)
        return trial_stop(trial, TRIAL_UNTRIED,
                          "`effects` could not be read where it was expected");
    list_foreach (struct operation, operation, &trial->history.operations)
        total += operation->effects ? effects_most(operation->effects) : 0;
    if (!expectations_note(&trial->expectations, action->line, "effects", total == wanted))
        findings_add(&trial->findings, action->expects.rule, NULL,
                     history_last_line(&trial->history), NULL,
                     "%d effects in all, where there should be %d", total, wanted);
    return true;
}

static bool play_visible(struct trial *trial, const struct action *action)
{
    const struct attempt *attempt = named(trial, action);
    return attempt && sanity_check_effects(trial, attempt);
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
        return play_restart(trial, action);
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
    return play(trial, schedule, action) && trial->state == TRIAL_RUNNING;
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
    if (!rival || !wanted || !rival->answered || outcome_is_among(trial, rival, wanted) ||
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

const struct action *schedule_play(struct trial *trial, struct executor *executor,
                                   const struct schedule *schedule)
{
    bool has_faults;
    size_t instances = count_instances(executor, schedule, &has_faults);
    if (!trial_begin(trial, executor, instances, has_faults))
        return NULL;
    list_foreach (struct action, action, schedule->actions)
        if (!schedule_play_action(trial, schedule, action))
            return action;
    return list_last(schedule->actions);
}

const struct action *schedule_run(struct trial *trial, struct executor *executor,
                                  const struct schedule *schedule)
{
    const struct action *last = schedule_play(trial, executor, schedule);
    trial_finish(trial);
    if (trial->state != TRIAL_RUNNING && trial->state != TRIAL_DONE && trial->state != TRIAL_WAITED)
        return last;
    list_foreach (struct action, action, schedule->actions)
        check_late_answer(trial, action);
    if (trial->state == TRIAL_WAITED && last)
        check_waiting_rival(trial, last);
    return last;
}
