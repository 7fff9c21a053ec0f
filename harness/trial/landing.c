#include "harness/trial/landing.h"

#include "harness/faults/milestones.h"
#include "harness/trial/holds.h"
#include "harness/trial/jobs.h"
#include "harness/trial/lanes.h"
#include "harness/trial/power.h"
#include "harness/trial/repeats.h"
#include "harness/trial/send.h"
#include "harness/trial/server_errors.h"
#include "harness/trial/tally.h"
#include "harness/trial/waits.h"

#include <stdlib.h>
#include <string.h>

struct landing {
    const struct injector *injector;
    const struct exchange *exchange;
};

static bool has_landed_or_ended(void *context)
{
    const struct landing *landing = context;
    return landing->injector->cursor.has_landed || landing->exchange->done;
}

static bool has_landed(void *context)
{
    return ((const struct landing *)context)->injector->cursor.has_landed;
}

/* The last line of the timeline tells of this step. */
static void leave_clues(struct trial *trial, const struct path_step *step)
{
    struct event *event = list_last(&trial->history.timeline.events);
    event->stack = step->stack;
    event->code = step->code;
}

static void tell_milestones(struct trial *trial, const struct attempt *attempt,
                            struct fault_point point)
{
    for (enum phase phase = PHASE_CLAIMED; phase <= PHASE_WRITTEN; phase++) {
        if (!path_find_milestone(point.path, phase, point.index))
            continue;
        const struct path_step *step =
            phase == PHASE_CLAIMED ? path_find_claim(point.path) : path_find_write(point.path);
        history_tell(&trial->history, attempt->name, "%s  (the %s)", step_in_words(step),
                     phase == PHASE_CLAIMED ? "claim" : "write");
        trial_locate_step(trial, step, FAULT_NONE);
        leave_clues(trial, step);
    }
}

static const char *const deeds[FAULTS] = {[FAULT_HOLD] = "held",
                                          [FAULT_KILL] = "killed",
                                          [FAULT_POWER] = "the power is cut",
                                          [FAULT_FAIL] = "a call fails",
                                          [FAULT_LOSE] = "a call seems to fail",
                                          [FAULT_SHORT] = "a write is cut short"};

static char *describe_fault(struct fault_point point, const struct path_step *step)
{
    enum fault fault = point.fault;
    const char *name = step_in_words(step);
    if (fault_stops(fault))
        return text_format("%s before %s", point.is_slow ? "slow" : deeds[fault], name);
    const char *comma = step->doer ? "," : "";
    if (fault == FAULT_SHORT)
        return text_format("%s%s takes only half of its bytes", name, comma);
    if (fault == FAULT_FAIL)
        return text_format("%s%s fails: %s", name, comma, strerror(step_kind_errno(step->kind)));
    return text_format("%s%s takes effect, but %s", name, comma,
                       step->kind == STEP_SEND ? "its reply is lost" : "reports an error");
}

/* Whether a step before the claim showed changed what this one is about to. */
static bool is_at_key_store(const struct path *path, const struct path_step *step)
{
    path_foreach (earlier, path)
        if (earlier->phase == PHASE_UNCLAIMED && earlier->object == step->object)
            return true;
    return false;
}

static struct incident describe_incident(const struct attempt *attempt, struct fault_point point,
                                         const struct path_step *step)
{
    static const enum incident_kind kinds[FAULTS] = {
        [FAULT_HOLD] = INCIDENT_HOLD, [FAULT_KILL] = INCIDENT_KILL, [FAULT_POWER] = INCIDENT_POWER,
        [FAULT_FAIL] = INCIDENT_FAIL, [FAULT_LOSE] = INCIDENT_LOSE, [FAULT_SHORT] = INCIDENT_SHORT};
    enum phase phase = path_at(point.path, point.index)->phase;
    bool is_at_keys = point.path && (phase == PHASE_UNCLAIMED || is_at_key_store(point.path, step));
    return (struct incident){.kind = point.is_slow ? INCIDENT_SLOW : kinds[point.fault],
                             .attempt = attempt,
                             .phase = phase == PHASE_UNKNOWN ? NULL : phase_name(phase),
                             .site = step->doer                  ? SITE_JOB
                                     : step->kind == STEP_ANSWER ? SITE_ANSWER
                                     : is_at_keys                ? SITE_KEYS
                                                                 : SITE_UNKNOWN};
}

void trial_tell_fault(struct trial *trial, const struct attempt *attempt, struct fault_point point,
                      const struct path_step *step)
{
    const char *phase = phase_in_words(path_at(point.path, point.index)->phase);
    char *fault = describe_fault(point, step);
    tell_milestones(trial, attempt, point);
    history_tell(&trial->history, attempt->name, "%s", fault);
    trial_locate_step(trial, step, point.fault);
    leave_clues(trial, step);
    history_note(&trial->history, describe_incident(attempt, point, step));
    if (!trial->where) {
        trial->phase = path_at(point.path, point.index)->phase;
        trial->where = text_format("%s%s%s", fault, phase ? ", " : "", phase ? phase : "");
        trial->place =
            text_format("%s%s%s", deeds[point.fault], phase ? " " : "", phase ? phase : "");
    }
    trial->landings++;
    trial->broke_calls |= point.fault >= FAULT_FAIL;
    trial->broke_answer |= point.fault == FAULT_FAIL && step->kind == STEP_ANSWER;
    trial->has_failure |= trial->broke_calls;
    trial->lost_a_store |= point.fault >= FAULT_FAIL && step_kind_is_on_file(step->kind);
    if (step->doer) {
        facts_note_struck(&trial->executor->facts, step->doer);
        jobs_note_fault(trial);
    }
    free(fault);
}

static bool keep_held(struct trial *trial, struct attempt *attempt, struct program *instance,
                      struct fault_point point)
{
    const struct cursor *cursor = &trial->executor->injector.cursor;
    trial_add_hold(trial, (struct held){attempt, instance, cursor->hold, cursor->step, point,
                                        step_holds_lock(point.path, &cursor->step)});
    trial_settle(trial);
    if (attempt->answered && !point.doer && !path_follows_answer(point.path, point.index))
        return trial_stop(trial, TRIAL_MISSED, "the hold did not stall the request");
    if (point.fault == FAULT_POWER)
        return power_cut(trial);
    if (point.fault == FAULT_KILL)
        trial_kill(trial, trial_find_held(trial, attempt));
    if (!trial_holds_lock(trial) && trial->state == TRIAL_RUNNING)
        tally_count(trial);
    return trial->state == TRIAL_RUNNING;
}

bool trial_await_landing(struct trial *trial, const struct attempt *attempt)
{
    struct executor *executor = trial->executor;
    struct landing landing = {&executor->injector, attempt->exchange};
    enum waited waited = trial_wait(trial, has_landed_or_ended, &landing, false);
    /* Some steps follow the answer. */
    if (waited == WAIT_DONE && !has_landed(&landing))
        loop_wait(executor->loop,
                  &(struct wait){has_landed, &landing, executor->world->timeout_ms,
                                 executor->facts.tail_ms + executor_stretch_ms(executor, 2), 0});
    if (executor->injector.cursor.awaits_reply)
        trial_give_up(trial, CODE_NO_WINDOW, NULL, "the call gets no reply that could be lost");
    injector_disarm(&executor->injector);
    return has_landed(&landing) || (waited == WAIT_STALLED && trial_yield_to(trial, attempt->name));
}

/*
 * A living request that has failed must free its key. Only where it is the store of keys that
 * failed may it leave that to its lease, and then it needs a lease worth the name, unless its
 * connection to that store is broken.
 */
static bool owes_release(const struct executor *executor, struct fault_point landed)
{
    const struct path_step *step = path_at(landed.path, landed.index);
    if (!process_is_alive(executor->injector.cursor.step.process))
        return false;
    if (executor->promises.lease.kind == BOUNDS_ENDLESS ||
        executor->facts.lease.kind == BOUNDS_ENDLESS)
        return true;
    if (step->phase == PHASE_CLAIMED && !is_at_key_store(landed.path, step))
        return true;
    return step->kind != STEP_SEND &&
           (executor->promises.frees_on_failure ||
            facts_lease_is_retention(&executor->promises, &executor->facts));
}

static bool see_failure_through(struct trial *trial, struct attempt *attempt,
                                struct fault_point landed)
{
    if (!trial_await(trial, attempt, true) || !tally_count(trial))
        return false;
    attempt->owes_release = landed.fault == FAULT_FAIL && owes_release(trial->executor, landed);
    return !trial->executor->injector.cursor.was_finished ||
           trial_stop(trial, TRIAL_DONE, "the server wrote the rest at once");
}

/* A timer that was stopped in the middle of a transaction would make every rival wait. */
static bool met_interference(const struct executor *executor, struct fault_point point)
{
    return point.fault == FAULT_HOLD && !point.doer && executor_avoids_interference(executor) &&
           !path_at(point.path, point.index)->locked &&
           step_holds_lock(point.path, &executor->injector.cursor.step);
}

/* Takes note of where the fault has landed, and returns that point. */
static struct fault_point note_landing(struct trial *trial, struct attempt *attempt,
                                       struct fault_point point)
{
    const struct cursor *cursor = &trial->executor->injector.cursor;
    const char *aimed_at = path_at(point.path, point.index)->name;
    if (cursor->headway->may_have_overshot)
        trial_stop(trial, TRIAL_MISSED, "no step of the request could be told to be %s", aimed_at);
    if (met_interference(trial->executor, point))
        trial_stop(trial, TRIAL_INTERFERED, "other work held a lock at %s", aimed_at);

    struct fault_point landed = point;
    landed.index = cursor->headway->passed - 1;
    if (point.is_swept)
        trial->swept_at = (long)landed.index;
    bool breaks_connection =
        fault_kills(point.fault) || (point.fault == FAULT_FAIL && cursor->step.kind == STEP_ANSWER);
    attempt->is_cut_short = breaks_connection && path_answers_from(point.path, landed.index);
    trial_tell_fault(trial, attempt, landed, &cursor->step);
    return landed;
}

bool trial_land(struct trial *trial, struct attempt *attempt, struct program *instance,
                struct fault_point point)
{
    if (!trial_await_landing(trial, attempt))
        return trial_stop(trial, TRIAL_MISSED, "the request did not reach %s",
                          path_at(point.path, point.index)->name);
    struct fault_point landed = note_landing(trial, attempt, point);
    return fault_stops(point.fault) ? keep_held(trial, attempt, instance, landed)
                                    : see_failure_through(trial, attempt, landed);
}

bool trial_follow_job(struct trial *trial, struct attempt *attempt, struct fault_point point)
{
    struct injector *injector = &trial->executor->injector;
    struct landing landing = {injector, attempt->exchange};
    /* A request that waits for its job gets no answer until the gate is open. */
    trial_wait(trial, has_landed_or_ended, &landing, true);
    trial_settle(trial);
    if (attempt->answered && attempt->meaning != MEANS_SUCCESS && !has_landed(&landing))
        return trial_give_up_on_answer(trial, attempt, "a plain write got %s",
                                       answer_label(&attempt->exchange->answer).text);
    bool has_job = jobs_run(trial, has_landed, &landing);
    if (injector->cursor.awaits_reply)
        trial_give_up(trial, CODE_NO_WINDOW, NULL, "the call gets no reply that could be lost");
    injector_disarm(injector);
    injector_keep_busiest(injector);
    if (!has_job && point.fault == FAULT_TRACE)
        return trial_give_up(trial, CODE_NO_WINDOW, NULL, "this write leaves %s no job",
                             point.doer);
    if (point.fault == FAULT_TRACE || trial->state != TRIAL_RUNNING)
        return trial->state == TRIAL_RUNNING;
    if (!has_landed(&landing))
        return trial_stop(trial, TRIAL_MISSED, "the job did not reach %s",
                          path_at(point.path, point.index)->name);
    struct fault_point landed = note_landing(trial, attempt, point);
    if (!fault_stops(point.fault))
        return tally_count(trial);
    const struct process_tree *tree = hold_tree(injector->cursor.hold);
    return keep_held(trial, attempt, world_find_program(trial->executor->world, tree), landed);
}
