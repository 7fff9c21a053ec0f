#include "harness/trial/holds.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/faults/path.h"
#include "harness/trial/advice.h"
#include "harness/trial/instances.h"
#include "harness/trial/jobs.h"
#include "harness/trial/jumps.h"
#include "harness/trial/power.h"
#include "harness/trial/repeats.h"
#include "harness/trial/send.h"
#include "harness/trial/tally.h"
#include "harness/trial/waits.h"

#include <stdlib.h>
#include <string.h>

/* What an instance is given to end after SIGTERM, as by Kubernetes. */
enum { GRACE_MS = 30000 };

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

/* The step that made the claim or the write is the last that changed anything in the phase before.
 */
static void tell_milestones(struct trial *trial, const struct attempt *attempt,
                            struct fault_point point)
{
    const struct path_step *changed = NULL;
    for (size_t i = 0; i < point.index; i++) {
        const struct path_step *step = path_at(point.path, i);
        enum step_kind kind = step->kind;
        enum phase next = path_at(point.path, i + 1)->phase;
        if (kind != STEP_LOCK && kind != STEP_UNLOCK)
            changed = step;
        if (changed && next != step->phase && next != PHASE_UNKNOWN)
            history_tell(&trial->history, attempt->name, "%s  (the %s)", changed->name,
                         next == PHASE_CLAIMED ? "claim" : "write");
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
    const char *name = step->name;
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

void trial_tell_fault(struct trial *trial, const struct attempt *attempt, struct fault_point point,
                      const struct path_step *step)
{
    const char *phase = phase_in_words(path_at(point.path, point.index)->phase);
    char *fault = describe_fault(point, step);
    tell_milestones(trial, attempt, point);
    history_tell(&trial->history, attempt->name, "%s", fault);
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

void trial_add_hold(struct trial *trial, struct held held)
{
    struct held *kept = allocate(sizeof *kept);
    *kept = held;
    list_append(&trial->holds, kept);
    if (held.step.doer) /* the request is over, and its claim with it */
        return;
    history_add_hold(&trial->history, held.attempt, world_now_ms(trial->executor->world));
    ((struct standstill *)list_last(&held.attempt->standstills))->is_slow = held.landed.is_slow;
}

void trial_end_hold(struct trial *trial, struct held *held)
{
    if (held->step.doer)
        jobs_note_fault(trial);
    else
        history_end_hold(&trial->history, held->attempt, world_now_ms(trial->executor->world));
    trial->may_have_lost = true;
    list_remove(&trial->holds, held);
    injector_let_go(&trial->executor->injector, held->hold);
    free(held);
}

void trial_kill(struct trial *trial, struct held *held)
{
    struct attempt *attempt = held->attempt;
    bool is_job = held->step.doer;
    process_tree_kill(held->instance->tree);
    attempt->was_killed |= !is_job;
    trial_end_hold(trial, held);
    if (!is_job)
        trial_wait(trial, exchange_is_done, attempt->exchange, false);
    trial_settle(trial);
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

static bool await_landing(struct trial *trial, const struct attempt *attempt)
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

/* Whether a step before the claim showed changed what this one is about to. */
static bool is_at_key_store(const struct path *path, const struct path_step *step)
{
    path_foreach (earlier, path)
        if (earlier->phase == PHASE_UNCLAIMED && earlier->object == step->object)
            return true;
    return false;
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
    if (!await_landing(trial, attempt))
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
        return trial_give_up(trial, CODE_UNEXPECTED_ANSWER, NULL, "a plain write got %s",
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

struct held *trial_held_job(const struct trial *trial)
{
    struct held *job = NULL;
    list_foreach (struct held, held, &trial->holds)
        job = held->step.doer ? held : job;
    return job;
}

bool trial_terminate(struct trial *trial, struct attempt *attempt)
{
    const struct held *held = trial_find_held(trial, attempt);
    if (!held || held->step.doer)
        return trial_give_up(trial, CODE_NOT_REACHED, NULL, "%s is not held", attempt->name);
    struct program *instance = held->instance;
    if (!process_tree_handles_sigterm(instance->tree))
        return trial_give_up(trial, CODE_OTHER_DESIGN, NULL,
                             "the server does not handle SIGTERM, so that is a kill");
    history_tell(&trial->history, attempt->name, "its instance gets SIGTERM");
    instance->is_leaving = trial->has_failure = trial->may_have_lost = true;
    process_tree_terminate(instance->tree);
    trial_let_finish(trial);
    attempt->was_killed = !process_is_alive(held->step.process);
    return trial->state == TRIAL_RUNNING;
}

bool trial_slow_hold_was_fair(struct trial *trial)
{
    struct held *held = list_last(&trial->holds);
    if (!held || !held->landed.is_slow ||
        (!held->attempt->answered && trial_try_instance(trial, held->instance) == MEANS_SUCCESS))
        return true;
    bool was_delay = hold_is_delay(held->hold);
    const char *name = held->step.name;
    trial_kill(trial, held); /* or it would go on to write, as one that was paused */
    trial->is_void = true;
    return trial_stop(trial, was_delay ? TRIAL_MISSED : TRIAL_UNTRIED,
                      "a request cannot be kept waiting at %s while the rest of its process runs",
                      name);
}

struct held *trial_find_held(const struct trial *trial, const struct attempt *attempt)
{
    list_foreach (struct held, held, &trial->holds)
        if (held->attempt == attempt)
            return held;
    return NULL;
}

/* Lets the request on an instance that has had SIGTERM go on, for as long as the instance has. */
static bool let_leaver_go(struct trial *trial, struct held *held)
{
    trial_end_hold(trial, held);
    trial_let_finish(trial);
    for (int64_t ms = 2; ms < GRACE_MS / 2 && !trial_is_answered(trial); ms *= 2)
        executor_let_time_pass(trial->executor, ms);
    trial_end_leavers(trial);
    trial_wait(trial, trial_is_answered, trial, true);
    trial_settle(trial);
    return tally_count(trial);
}

bool trial_let_go(struct trial *trial, struct attempt *attempt, bool fail_write)
{
    struct held *held = trial_find_held(trial, attempt);
    struct fault_point failure = {.fault = FAULT_FAIL};
    if (!held)
        return trial_give_up(trial, CODE_NOT_REACHED, NULL, "%s is not held", attempt->name);
    if (fail_write)
        injector_arm(&trial->executor->injector, held->instance, failure);
    history_tell(&trial->history, attempt->name, "released");
    if (held->instance->is_leaving)
        return let_leaver_go(trial, held);
    pid_t process = held->step.process;
    trial_end_hold(trial, held);
    if (fail_write && !await_landing(trial, attempt))
        return trial_stop(trial, TRIAL_UNCOUNTED, "the stale writer wrote nothing that could fail");
    if (fail_write)
        trial_tell_fault(trial, attempt, failure, &trial->executor->injector.cursor.step);
    bool was_answered = attempt->answered;
    if (was_answered)
        trial_let_finish(trial);
    else if (!trial_await(trial, attempt, fail_write))
        return false;
    /* A server may give up on a request that a jump has taken past its own time limit. */
    bool may_be_dropped =
        fail_write || trial->may_crash || (trial->jumped && process_is_alive(process));
    if (!was_answered && attempt->meaning == MEANS_NOTHING && !may_be_dropped)
        return trial_stop(trial, TRIAL_MISSED, "the held request died before it could go on");
    return attempt->new_effects != UNCOUNTED || tally_count(trial);
}

void trial_let_all_go(struct trial *trial)
{
    size_t alive = 0;
    list_foreach (struct attempt, attempt, &trial->history.attempts)
        alive += !attempt->answered;
    trial->has_race |= alive > 1;
    while (trial->holds.count) {
        struct held *held = trial->holds.items[0];
        history_tell(&trial->history, held->attempt->name, "released");
        trial_end_hold(trial, held);
    }
    list_release(&trial->holds, NULL);
}

bool trial_holds_lock(const struct trial *trial)
{
    list_foreach (struct held, held, &trial->holds)
        if (held->has_lock)
            return true;
    return false;
}

bool trial_wait_is_genuine(struct trial *trial)
{
    const struct held *held = list_last(&trial->holds);
    if (!held || held->step.doer || trial_holds_lock(trial) ||
        trial->executor->world->instances_wanted > 1)
        return true;
    /* Discovery saw other keys served beside this step, so the wait is for this key. */
    if (path_at(held->landed.path, held->landed.index)->serves_others)
        return true;
    struct remark why;
    if (path_only_answers(held->landed.path, held->landed.index)) {
        remark_set(&why, CODE_NO_WINDOW, NULL,
                   "a write takes no step but its answer at which it could be held");
        return trial_stop_with(trial, TRIAL_UNCOUNTED, &why);
    }
    remark_set(&why, CODE_LONE_INSTANCE, advice_for("two instances"), LONE_INSTANCE);
    return trial_stop_with(trial, TRIAL_UNTRIED, &why);
}

bool trial_yield_to(struct trial *trial, const char *who)
{
    if (trial->state != TRIAL_RUNNING)
        return false;
    history_tell(&trial->history, NULL, "%s waits for the held request", who ? who : "a write");
    return trial_wait_is_genuine(trial) &&
           trial_stop(trial, TRIAL_WAITED, "a rival waits for the held request at every step");
}
