#include "harness/trial/holds.h"

#include "harness/base/memory.h"
#include "harness/trial/advice.h"
#include "harness/trial/feigned_kills.h"
#include "harness/trial/instances.h"
#include "harness/trial/jobs.h"
#include "harness/trial/jumps.h"
#include "harness/trial/landing.h"
#include "harness/trial/send.h"
#include "harness/trial/tally.h"
#include "harness/trial/waits.h"

#include <stdlib.h>

/* What an instance is given to end after SIGTERM, as by Kubernetes. */
enum { GRACE_MS = 30000 };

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
    attempt->was_killed |= !is_job;
    if (!feigned_kills_add(trial, held)) {
        process_tree_kill(held->instance->tree);
        trial_end_hold(trial, held);
        if (!is_job)
            trial_wait(trial, exchange_is_done, attempt->exchange, false);
    }
    trial_settle(trial);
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
    history_note(&trial->history, (struct incident){.kind = INCIDENT_SIGTERM, .attempt = attempt});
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
    if (fail_write && !trial_await_landing(trial, attempt))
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
