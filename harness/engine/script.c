#include "harness/engine/script.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/engine/editors.h"
#include "harness/engine/expect.h"
#include "harness/engine/sanity_checks.h"

enum { BRIEF_IN_FLIGHT_MS = 2000, BRIEF_PAUSE_MS = 20 };

/* A lease that retries renew was timed by retries, and so may be several times shorter than found.
 */
enum { RETRIES_IN_A_LEASE = 8 };

/* Midnight comes this much earlier in the first time zone than in UTC. */
enum { EARLIEST_ZONE_MS = 14 * 3600 * 1000 };

static bool settings_match(const json_t *settings, json_t *wanted)
{
    const char *name;
    json_t *value;
    json_object_foreach (wanted, name, value)
        if (!json_equal(json_object_get(settings, name), value))
            return false;
    return true;
}

bool conditions_hold(const json_t *settings, const json_t *block)
{
    json_t *unless = json_object_get(block, "unless");
    return settings_match(settings, json_object_get(block, "when")) &&
           !(unless && settings_match(settings, unless));
}

enum fault step_fault(const json_t *step, const json_t **where)
{
    static const char *const names[] = {
        [FAULT_HOLD] = "hold", [FAULT_KILL] = "kill", [FAULT_FAIL] = "fail", [FAULT_LOSE] = "lose"};
    for (enum fault fault = FAULT_HOLD; fault <= FAULT_LOSE; fault++)
        if ((*where = json_object_get(step, names[fault])))
            return fault;
    return FAULT_NONE;
}

bool is_sweep(const json_t *where)
{
    return where && !json_has_text(where, "anchor") && !json_has_text(where, "taken-over");
}

static struct fault_point fault_point_of(const struct executor *executor,
                                         const struct script *script, const json_t *step)
{
    const json_t *where;
    enum fault fault = step_fault(step, &where);
    const json_t *takeover = json_object_get(executor->facts, "takeover");
    if (is_sweep(where))
        return script->sweep;
    if (json_has_text(where, "anchor"))
        return fault_at(fault, json_object_get(executor->facts, "path"),
                        facts_anchor(executor->facts));
    return fault_at(fault, json_object_get(takeover, "path"), member_integer(takeover, "point"));
}

static enum style style_of(const json_t *step)
{
    static const char *const names[] = {"plain", "reordered", "spaced", "traced"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (member_is(step, "style", names[i]))
            return (enum style)i;
    return STYLE_PLAIN;
}

static bool may_wait(const json_t *step)
{
    return json_has_text(json_object_get(step, "expect"), "waits") ||
           json_has_text(json_object_get(step, "counts"), "waits");
}

static struct send_options send_options_of(const struct executor *executor,
                                           const struct script *script, const json_t *step)
{
    return (struct send_options){
        .name = member_text(step, "send"),
        .route = member_is(step, "route", "each") ? json_string_value(script->each)
                                                  : member_text(step, "route"),
        .request = member_text(step, "request"),
        .key_name = member_text(step, "key"),
        .key_shape = json_object_get(step, "key"),
        .tenant = member_is(step, "tenant", "each") ? json_integer_value(script->each) : 0,
        .anonymous = member_is(step, "tenant", "none"),
        .is_rotated = member_is(step, "tenant", "rotated"),
        .prefix = member_text(step, "prefix"),
        .padding = member_integer(step, "padding"),
        .other_carrier = member_is(step, "carrier", "other"),
        .style = style_of(step),
        .same_instance = member_is(step, "on", "same"),
        .may_wait = may_wait(step),
        .point = fault_point_of(executor, script, step),
    };
}

/*
 * A server may record its answer just after sending it, later than we trace or where we cannot.
 * It may free its key just after an error in the same way. After a fault, only a success promises a
 * record.
 */
static bool is_briefly_in_flight(const struct trial *trial, const json_t *step,
                                 const struct attempt *attempt)
{
    const json_t *wanted = json_object_get(step, "expect");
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
    struct span lease = facts_lease(trial->executor->settings, trial->executor->facts);
    int64_t shortest_ms = lease.least_ms > lease.most_ms / 4 ? lease.least_ms : lease.most_ms / 4;
    int64_t gap_ms = shortest_ms / RETRIES_IN_A_LEASE + 1;
    for (int64_t left_ms = lease.most_ms;
         left_ms > 0 && attempt && attempt->meaning == MEANS_IN_FLIGHT; left_ms -= gap_ms)
        attempt = trial_jump(trial, gap_ms, NULL) ? trial_send(trial, options) : NULL;
    return attempt;
}

static bool play_send(struct trial *trial, const struct script *script, const json_t *step)
{
    struct send_options options = send_options_of(trial->executor, script, step);
    json_int_t tries = member_integer(step, "tries");
    struct attempt *attempt = trial_send(trial, &options);
    if (options.point.fault == FAULT_TRACE)
        return trial_stop(trial, TRIAL_DONE, "it was only traced");
    if (options.point.fault != FAULT_NONE)
        return attempt;
    if (member_is(step, "throughout", "lease"))
        attempt = retry_throughout_lease(trial, &options, attempt);
    for (int64_t pause_ms = BRIEF_PAUSE_MS; attempt; attempt = trial_send(trial, &options)) {
        if (is_briefly_in_flight(trial, step, attempt)) {
            attempt->is_early = true;
            trial_pause(trial, pause_ms);
            pause_ms *= 2;
        } else if (!may_retry(attempt) || --tries <= 0) {
            return expect_outcome(trial, step, attempt, script->any_counts);
        }
    }
    return false;
}

static bool play_burst(struct trial *trial, const struct script *script, const json_t *step)
{
    struct send_options options = send_options_of(trial->executor, script, step);
    size_t first = trial->history.attempts.count;
    bool going = trial_burst(trial, &options, member_integer(step, "burst"));
    for (size_t i = first; going && i < trial->history.attempts.count; i++)
        going = expect_outcome(trial, step, trial->history.attempts.items[i], script->any_counts);
    return going;
}

static struct attempt *named(struct trial *trial, const json_t *step, const char *verb)
{
    struct attempt *attempt = history_find_attempt(&trial->history, member_text(step, verb));
    if (!attempt)
        trial_give_up(trial, CODE_NOT_REACHED, NULL, "%s was never sent", member_text(step, verb));
    return attempt;
}

static bool play_release(struct trial *trial, const struct script *script, const json_t *step)
{
    struct attempt *attempt = named(trial, step, "release");
    return attempt && trial_let_go(trial, attempt, member_flag(step, "failing")) &&
           expect_outcome(trial, step, attempt, script->any_counts);
}

static bool play_answer(struct trial *trial, const struct script *script, const json_t *step)
{
    struct attempt *attempt = named(trial, step, "answer");
    return attempt && (attempt->answered || trial_await(trial, attempt, may_wait(step))) &&
           expect_outcome(trial, step, attempt, script->any_counts);
}

static bool play_hang_up(struct trial *trial, const struct script *script, const json_t *step)
{
    (void)script;
    struct attempt *attempt = named(trial, step, "hang_up");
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
        int64_t ended_ms = attempt->answered ? attempt->answered_ms : now_ms;
        if ((attempt->meaning != MEANS_IN_FLIGHT || attempt->held) && ended_ms > last_ms)
            last_ms = ended_ms;
    }
    return last_ms ? now_ms - last_ms : 0;
}

static bool play_clock(struct trial *trial, const struct script *script, const json_t *step)
{
    (void)script;
    const struct executor *executor = trial->executor;
    const char *to = member_text(step, "clock");
    const struct attempt *first =
        trial->history.attempts.count ? trial->history.attempts.items[0] : NULL;
    int64_t passed_ms = first ? world_now_ms(executor->world) - first->sent_ms : 0;
    struct span lease = facts_lease(executor->settings, executor->facts);
    struct span retention = facts_retention(executor->settings, executor->facts);
    int64_t ms = 0;
    int64_t held_ms = member_integer(json_object_get(executor->facts, "takeover"), "after_ms");
    if (trial->holds.count && held_ms > lease.past_ms)
        lease.past_ms = held_ms;
    if (text_is(to, "inside-lease"))
        return trial_jump(trial, lease.inside_ms - passed_ms, "still inside the lease");
    if (text_is(to, "past-lease"))
        return trial_jump(trial, lease.past_ms - ms_since_last_claim(trial),
                          lease.least_ms ? "the lease has lapsed" : NULL);
    if (text_is(to, "inside-retention"))
        return trial_jump(trial, retention.inside_ms - passed_ms, "still inside the retention");
    if (text_is(to, "past-retention"))
        return trial_jump(trial, retention.past_ms - passed_ms,
                          retention.least_ms ? "the retention has passed" : NULL);
    int64_t half_kept_ms = retention.inside_ms / 2;
    if (text_is(to, "year-end"))
        return trial_jump_to_new_year(
            trial, half_kept_ms <= EARLIEST_ZONE_MS ? half_kept_ms : EARLIEST_ZONE_MS + 60000);
    /* Where time has to be waited for, a sweep is not. */
    if (text_is(to, "past-sweep"))
        return executor->world->clock == CLOCK_IS_REAL ||
               trial_jump(trial, DAY_MS + DAY_MS / 24, "past any daily sweep");
    return duration_parse(to, &ms) && trial_jump(trial, ms, NULL);
}

static bool play_pin(struct trial *trial, const struct script *script, const json_t *step)
{
    (void)script;
    int64_t ms = 0;
    duration_parse(member_text(step, "pin"), &ms);
    if (member_is(step, "after", "lease"))
        ms += facts_lease(trial->executor->settings, trial->executor->facts).least_ms;
    return trial_pin(trial, ms);
}

static bool play_effects(struct trial *trial, const struct script *script, const json_t *step)
{
    (void)script;
    int wanted = (int)member_integer(step, "effects");
    int total = 0;
    moment before = trial->counted;
    if (!tally_count(trial))
        return false;
    if (trial->counters.count && trial->counted == before)
        return trial_stop(trial, TRIAL_UNTRIED,
                          "`effects` could not be read where it was expected");
    list_foreach (struct operation, operation, &trial->history.operations)
        total += operation->effects ? effects_most(operation->effects) : 0;
    if (!expectations_note(&trial->expectations, step, "effects", total == wanted))
        findings_add(&trial->findings, member_text(step, "rule"), NULL,
                     history_last_line(&trial->history), NULL,
                     "%d effects in all, where there should be %d", total, wanted);
    return true;
}

static bool play_visible(struct trial *trial, const struct script *script, const json_t *step)
{
    (void)script;
    const struct attempt *attempt = named(trial, step, "visible");
    return attempt && sanity_check_effects(trial, attempt);
}

static const struct {
    const char *name;
    bool (*play)(struct trial *trial, const struct script *script, const json_t *step);
} verbs[] = {
    {"send", play_send},           {"burst", play_burst},
    {"release", play_release},     {"hang_up", play_hang_up},
    {"clock", play_clock},         {"pin", play_pin},
    {"effects", play_effects},     {"visible", play_visible},
    {"call", script_call},         {"restart", script_restart},
    {"outage", script_outage},     {"editor", script_editor},
    {"time_out", script_time_out}, {"provider", script_provider},
    {"answer", play_answer},       {"short_writes", script_short_writes},
};

static bool play_step(struct trial *trial, const struct script *script, const json_t *step)
{
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        if (json_object_get(step, verbs[i].name))
            return verbs[i].play(trial, script, step);
    return true;
}

static void leave_unchecked(struct trial *trial, const char *reason)
{
    trial->state = TRIAL_RUNNING; /* so that this reason replaces the one for which it ended */
    trial_stop(trial, TRIAL_UNTRIED, "%s", reason);
}

/* A request that meets a fault is answered during some later step, if at all. */
static void check_late_answer(struct trial *trial, const json_t *step)
{
    const json_t *where;
    if (step_fault(step, &where) == FAULT_NONE || !json_object_get(step, "marked") ||
        !conditions_hold(trial->executor->settings, step))
        return;
    const struct attempt *attempt =
        history_find_attempt(&trial->history, member_text(step, "send"));
    if (attempt && attempt->meaning == MEANS_SUCCESS)
        expect_details(trial, step, attempt);
    else
        leave_unchecked(trial, "`marked` had no successful answer to read");
}

/* The scenario ends where a rival waits, so its answer is all that can still be expected of it. */
static void check_waiting_rival(struct trial *trial, const json_t *step)
{
    const json_t *wanted = json_object_get(step, "expect");
    const struct attempt *rival = history_find_attempt(&trial->history, member_text(step, "send"));
    if (!rival || !wanted || !rival->answered || outcome_is_among(trial, rival, wanted) ||
        rival->meaning != MEANS_SUCCESS)
        return;
    leave_unchecked(trial, "a request waits for the held one, so what it is expected to get beside "
                           "it was never checked");
}

void script_check_the_rest(struct trial *trial, const struct script *script)
{
    size_t i;
    json_t *step;
    if (trial->state != TRIAL_RUNNING && trial->state != TRIAL_DONE && trial->state != TRIAL_WAITED)
        return;
    json_array_foreach (script->steps, i, step)
        check_late_answer(trial, step);
    if (trial->state == TRIAL_WAITED)
        check_waiting_rival(trial, trial->last_step);
}

void script_play(struct trial *trial, struct executor *executor, const struct script *script)
{
    size_t declared = member_integer(json_object_get(executor->settings, "server"), "instances");
    size_t out_of_action = 0;
    bool has_faults = false;
    size_t i;
    json_t *step;
    json_array_foreach (script->steps, i, step) {
        const json_t *where;
        enum fault fault = step_fault(step, &where);
        has_faults |= fault != FAULT_NONE;
        out_of_action += fault == FAULT_HOLD || fault == FAULT_KILL;
    }
    size_t instances = has_faults ? (out_of_action ? out_of_action : 1) + 1 : declared;
    bool going = trial_begin(trial, executor, instances, has_faults);
    json_array_foreach (script->steps, i, step) {
        if (!going || !conditions_hold(executor->settings, step))
            continue;
        trial->last_step = step;
        going = play_step(trial, script, step) && trial->state == TRIAL_RUNNING;
    }
}
