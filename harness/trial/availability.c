#include "harness/trial/availability.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "harness/drivers/command.h"
#include "harness/trial/feigned_kills.h"
#include "harness/trial/instances.h"
#include "harness/trial/jumps.h"
#include "harness/trial/session.h"
#include "harness/trial/waits.h"
#include "harness/world/call.h"

#include <stdlib.h>
#include <string.h>

/* Long enough for the time-outs of drivers and pools. Each round lets one more of them end. */
enum { GRACE_MS = 10 * 60 * 1000, GRACE_ROUNDS = 3, WAKING_MS = 50 };

static struct program *instance_of(const struct trial *trial, const struct attempt *attempt)
{
    list_foreach (struct program, instance, &trial->executor->world->instances)
        if (attempt ? instance->tree && instance->tree->leader == attempt->instance
                    : instance == trial->last_instance)
            return instance;
    return NULL;
}

/* Adds a line to the timeline, and a finding on it. */
static void report(struct trial *trial, enum symptom symptom, struct program *instance,
                   const char *what)
{
    history_tell(&trial->history, NULL, "the server %s", what);
    struct finding *finding = findings_add(
        &trial->findings, RULE_AVAILABLE, symptom_name(symptom), history_last_line(&trial->history),
        symptom, "after %s, the server %s", trial->has_failure ? "a failure" : "a duplicate", what);
    if (!finding)
        return;
    finding->needs_no_count = true;
    struct buffer log = {0};
    if (instance)
        log_quote(&instance->log, &log);
    finding->log = text_copy(buffer_text(&log) + (log.size > 0)); /* past its first line feed */
    buffer_release(&log);
}

static bool was_cut_off(const struct attempt *attempt)
{
    return !attempt->answered || attempt->exchange->answer.failure;
}

/* What the instance was last busy with: an attempt that it never answered, or else its latest. */
static const struct attempt *last_served(const struct trial *trial, const struct program *instance)
{
    const struct attempt *last = NULL;
    list_foreach (struct attempt, attempt, &trial->history.attempts)
        if (attempt->instance == instance->tree->leader &&
            (!last || !was_cut_off(last) || was_cut_off(attempt)))
            last = attempt;
    return last;
}

/* Whether it had good reason to end. */
static bool is_excused(const struct trial *trial, const struct program *instance,
                       const struct attempt *last)
{
    bool lost_a_request = last && was_cut_off(last);
    /* A server on stdio has one caller, and nothing left to do once it has lost it. */
    if (instance->is_leaving || trial->may_crash || (instance->stdio && trial->broke_answer) ||
        (instance->tree->status == 0 && !lost_a_request))
        return true;
    /* A watchdog may end a process that a jump has taken past a deadline, or out of its lease. */
    return trial->jumped && !trial->has_failure && (!lost_a_request || last->held);
}

static void stop_as_down(struct trial *trial, enum trial_state state, struct program *instance)
{
    struct remark why = {.code = CODE_DOWN};
    program_blame(instance, "the server crashed, with no duplicate or failure to blame",
                  &why.reason);
    trial->executor->was_misanswered = true;
    trial_stop_with(trial, state, &why);
}

static void judge_crash(struct trial *trial, struct program *instance)
{
    const struct attempt *last = last_served(trial, instance);
    if (is_excused(trial, instance, last))
        return;
    bool met_duplicate = last && history_has_rival(&trial->history, last) &&
                         (was_cut_off(last) || last->answered > trial->counted);
    /*
     * A watchdog may just have been slow, or the instance was still starting against a deadline.
     * Shutting down takes a while, so that can also cut off a request sent after the jump.
     */
    struct repeats *repeats = &trial->executor->repeats;
    bool may_be_watchdog = trial->jumped && !repeats->tripped_watchdog;
    repeats->tripped_watchdog |= may_be_watchdog;
    if (!trial->has_failure && !met_duplicate) {
        stop_as_down(trial, TRIAL_INCONCLUSIVE, instance);
    } else if (may_be_watchdog || trial->may_have_broken_timer) {
        stop_as_down(trial, TRIAL_MISSED, instance);
    } else {
        char *ending = describe_exit(instance->tree->status);
        report(trial, SYMPTOM_CRASH, instance, ending);
        free(ending);
        /* After a failure the scenario expects lost answers, and can go on to judge the retry. */
        if (!trial->has_failure)
            trial_stop(trial, TRIAL_DONE, "the server crashed");
    }
}

void trial_notice_crashes(struct trial *trial)
{
    list_foreach (struct program, instance, &trial->executor->world->instances) {
        struct process_tree *tree = instance->tree;
        if (tree && !tree->dying && !tree->has_overrun && tree->leader_ended &&
            !program_is_alive(instance)) {
            process_tree_kill(tree); /* which marks its death as known */
            judge_crash(trial, instance);
        }
    }
}

bool trial_stop_as_hung(struct trial *trial)
{
    struct error error;
    error_set(&error, "the subject hung: no whole answer within %s, the `timeout`",
              duration_format(trial->executor->world->timeout_ms).text);
    if (instance_of(trial, NULL))
        program_blame(instance_of(trial, NULL), error.text, &error);
    trial->executor->is_wedged = true;
    return trial_abandon(trial, CODE_HANG, &error);
}

static const struct attempt *find_waiting_duplicate(const struct history *history)
{
    list_foreach (struct attempt, attempt, &history->attempts)
        if (!attempt->exchange->done && history_has_rival(history, attempt))
            return attempt;
    return NULL;
}

static bool may_restart(const struct trial *trial)
{
    return !trial->is_aside && !trial->holds.count && !trial->executor->injector.leashes.count;
}

bool trial_replace_dead(struct trial *trial)
{
    const struct world *world = trial->executor->world;
    if (!world_has_dead_instance(world) || !may_restart(trial))
        return false;
    history_tell(&trial->history, NULL, "another instance starts");
    return trial_fill(trial, world->instances.count);
}

/* The first effect that is read from the server, or NULL. */
static const json_t *find_read(const json_t *settings)
{
    const char *name;
    json_t *effect;
    json_object_foreach (json_object_get(settings, "effects"), name, effect)
        if (member_text(effect, "path"))
            return effect;
    return NULL;
}

/* Whether it leaves a read unanswered too, as a process does that is stuck on a mutex. */
static bool is_deaf(struct trial *trial, struct program *instance)
{
    const json_t *read = find_read(trial->executor->settings);
    const struct operation *latest = list_last(&trial->history.operations);
    if (!read || !latest)
        return false;
    struct error ignored;
    struct trial aside;
    trial_init_aside(&aside, trial);
    json_auto_t *values =
        session_values(&aside, instance, (struct call_context){0, latest->values});
    struct exchange *exchange =
        call_start(trial->executor->world, instance, read, values, &ignored);
    bool waits = exchange && trial_wait(&aside, exchange_is_done, exchange, true) != WAIT_DONE;
    exchange_free(exchange);
    trial_release(&aside);
    return waits;
}

static bool is_disabled(struct trial *trial, struct program *instance)
{
    enum meaning meaning =
        program_is_alive(instance) ? trial_try_instance(trial, instance) : MEANS_SUCCESS;
    return meaning != MEANS_SUCCESS && (meaning != MEANS_PENDING || !is_deaf(trial, instance));
}

bool trial_replace_disabled(struct trial *trial)
{
    if (!trial->lost_a_store || trial->has_restarted || !may_restart(trial) ||
        !feigned_kills_are_absent(trial))
        return false;
    list_foreach (struct program, instance, &trial->executor->world->instances) {
        if (is_disabled(trial, instance)) {
            history_tell(&trial->history, NULL,
                         "an instance takes no write any more, and is killed");
            process_tree_kill(instance->tree);
            trial->has_restarted = trial->may_have_lost = true;
        }
    }
    return trial->has_restarted && trial_replace_dead(trial);
}

bool trial_stop_as_unbootable(struct trial *trial, const struct error *error)
{
    const char *log = strchr(error->text, '\n');
    report(trial, SYMPTOM_NO_START, NULL, "does not start again");
    struct finding *finding = list_last(&trial->findings);
    free(finding->log);
    finding->log = text_copy(log ? log + 1 : error->text);
    trial->executor->is_wedged = true;
    return trial_abandon(trial, CODE_DOWN, error);
}

static bool ends_after_restart(struct trial *trial, struct wait wait)
{
    struct world *world = trial->executor->world;
    return (trial_replace_dead(trial) && world_wait_briskly(world, wait) == WAIT_DONE) ||
           (trial_replace_disabled(trial) && world_wait_briskly(world, wait) == WAIT_DONE);
}

static bool ends_in_time(struct trial *trial, struct wait wait)
{
    wait.patience_ms = WAKING_MS;
    for (int round = 0; round < GRACE_ROUNDS; round++) {
        wait.idle_ms = 0;
        executor_let_time_pass(trial->executor, GRACE_MS);
        if (loop_wait(trial->executor->loop, &wait) == WAIT_DONE)
            return true;
    }
    return false;
}

bool trial_outlast_hang(struct trial *trial, struct wait wait)
{
    const struct attempt *duplicate = find_waiting_duplicate(&trial->history);
    bool is_provoked = !trial->is_aside && !trial->holds.count && (duplicate || trial->has_failure);
    if (is_provoked && ends_after_restart(trial, wait))
        return true;
    /* Only a clock that we can move shows that a hang lasts. */
    if (!is_provoked || trial->executor->world->clock != CLOCK_BY_SUPERVISOR)
        return trial_stop_as_hung(trial);
    /* The steps still to come do not reckon with the time that this takes. */
    if (ends_in_time(trial, wait))
        return trial->is_ending || trial_stop_as_hung(trial);
    char *what = text_format("still gives no answer %s later",
                             duration_format((int64_t)GRACE_ROUNDS * GRACE_MS).text);
    report(trial, SYMPTOM_HANG, instance_of(trial, duplicate), what);
    free(what);
    trial->executor->is_wedged = true;
    return trial_give_up(trial, CODE_HANG, NULL, "nothing more was tried after the hang");
}
