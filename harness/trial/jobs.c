#include "harness/trial/jobs.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "harness/trial/advice.h"
#include "harness/trial/availability.h"
#include "harness/trial/holds.h"
#include "harness/trial/job_wait.h"
#include "harness/trial/jumps.h"
#include "harness/trial/provider_calls.h"
#include "harness/trial/send.h"
#include "harness/trial/tally.h"
#include "harness/trial/waits.h"
#include "harness/trial/workers.h"

#include <stdlib.h>

enum {
    SOON_MS = 10 * 1000,             /* longer than the pause between two polls */
    REDELIVERY_MS = 2 * 3600 * 1000, /* longer than the usual visibility time-outs */
    LONGEST_WAIT_MS = 24 * 3600 * 1000,
    BESIDE_HOLD_MS = 2000,
    UNHURRIED_MS = 50, /* most jobs end sooner, and after a jump logins must run again */
    FIRST_JUMP_MS = 100,
};

static bool has_settle(const struct trial *trial)
{
    return json_object_get(trial->executor->settings, "settle");
}

static bool give_up_on_clock(struct trial *trial)
{
    return trial_give_up(
        trial, CODE_REAL_CLOCK, advice_for("own services"),
        "a store keeps real time, so the clock cannot be moved to a job's next delivery");
}

static bool give_up_on_jobs(struct trial *trial, const struct job_wait *wait)
{
    char *logs = trial_quote_workers(trial);
    trial->executor->is_wedged = true;
    if (trial->jobs.were_struck && !executor_can_jump(trial->executor))
        give_up_on_clock(trial);
    else
        trial_give_up(
            trial, CODE_HANG, NULL, "jobs had not settled after %s, the `timeout`%s%s: %s%s",
            duration_format(trial->executor->world->timeout_ms).text,
            wait->moved_ms ? ", with the clock moved by " : "",
            wait->moved_ms ? duration_format(wait->moved_ms).text : "", wait->why.text, logs);
    free(logs);
    return false;
}

static void report_stuck_job(struct trial *trial, const struct job_wait *wait)
{
    if (trial->executor->promises.drops_jobs || provider_calls_conflict(trial))
        return;
    struct finding *finding =
        findings_add(&trial->findings, RULE_RECOVERS, "job", history_last_line(&trial->history),
                     SYMPTOM_JOB_STUCK, "a job is still unfinished %s after its fault",
                     duration_format(wait->moved_ms).text);
    if (finding) {
        char *logs = trial_quote_workers(trial);
        finding->rests_on_clock = true;
        finding->log = text_copy(logs + (*logs != '\0'));
        free(logs);
    }
}

/* A delivery that comes after the key may have been forgotten would show nothing. */
static int64_t within_retention_ms(const struct trial *trial, int64_t ms, int parts)
{
    const struct executor *executor = trial->executor;
    int64_t share_ms = facts_retention(&executor->promises, &executor->facts).inside_ms / parts;
    return ms < share_ms ? ms : share_ms;
}

/* `settle` may overlook a job that a dead worker has, so time passes whatever it says. */
static enum jobs_state await_redelivery(struct trial *trial, struct job_wait *wait)
{
    int64_t until_ms = wait->moved_ms + within_retention_ms(trial, REDELIVERY_MS, 8);
    enum jobs_state state = JOBS_SETTLED;
    for (int64_t ms = FIRST_JUMP_MS;
         state == JOBS_SETTLED && wait->moved_ms < until_ms && executor_can_jump(trial->executor);
         ms *= 3) {
        job_wait_jump(trial, wait, ms < until_ms - wait->moved_ms ? ms : until_ms - wait->moved_ms);
        state = job_wait_run(trial, wait);
    }
    return state;
}

/* A worker whose call has failed may have shut its store down, and gets its restart. */
static enum jobs_state recover(struct trial *trial, struct job_wait *wait)
{
    trial->jobs.owe_recovery = false;
    trial_settle(trial);
    if (!has_settle(trial) && !executor_can_jump(trial->executor) && !give_up_on_clock(trial))
        return JOBS_UNASKED;
    trial_replace_dead(trial);
    wait->limit_ms = REDELIVERY_MS;
    enum jobs_state state = job_wait_run(trial, wait);
    list_foreach (struct program, worker, &trial->executor->world->workers)
        if (state == JOBS_LEFT && trial->broke_calls && !provider_calls_conflict(trial))
            trial->has_restarted |= trial_restart_worker(trial, worker);
    wait->limit_ms = LONGEST_WAIT_MS;
    if (state == JOBS_LEFT)
        state = job_wait_run(trial, wait);
    return state == JOBS_SETTLED ? await_redelivery(trial, wait) : state;
}

/* An instance may have been at a job when it was killed over a request. */
static bool is_left_by_kill(struct trial *trial)
{
    bool has_killed = false;
    list_foreach (const struct attempt, attempt, &trial->history.attempts)
        has_killed |= attempt->was_killed;
    return has_killed && trial->may_have_lost && executor_can_jump(trial->executor) &&
           !jobs_end_soon(trial);
}

bool jobs_settle(struct trial *trial)
{
    struct jobs *jobs = &trial->jobs;
    if (trial_held_job(trial))
        return jobs->are_taken_over;
    if (jobs->are_given_up || trial->executor->injector.gated ||
        (!has_settle(trial) && !jobs->owe_recovery))
        return true;
    bool has_setup = json_array_size(json_object_get(trial->executor->settings, "setup"));
    struct job_wait wait = {.limit_ms = LONGEST_WAIT_MS,
                            .unhurried_ms = has_setup && !jobs->were_struck ? UNHURRIED_MS : 0};
    if (trial->holds.count) {
        wait.limit_ms = wait.real_limit_ms = BESIDE_HOLD_MS;
        return !jobs->owe_recovery && job_wait_run(trial, &wait) == JOBS_SETTLED;
    }
    if (!jobs->owe_recovery && is_left_by_kill(trial))
        jobs_note_fault(trial);
    enum jobs_state state = jobs->owe_recovery ? recover(trial, &wait) : job_wait_run(trial, &wait);
    /* With no fault to blame, the job may be waiting for something that no jump reaches. */
    if (state == JOBS_LEFT && !jobs->were_struck && !provider_calls_conflict(trial)) {
        wait.limit_ms = 0;
        state = job_wait_run(trial, &wait);
    }
    job_wait_tell(trial, &wait, state);
    if (state == JOBS_TIMED_OUT)
        return give_up_on_jobs(trial, &wait);
    if (state == JOBS_LEFT) {
        report_stuck_job(trial, &wait);
        jobs->are_given_up = trial->executor->is_used_up = true;
    }
    return state != JOBS_UNASKED;
}

bool jobs_are_left(struct trial *trial)
{
    struct error ignored;
    /* `settle` may overlook a job that a worker has taken already. */
    return trial_has_gated_step(trial) || !has_settle(trial) ||
           job_wait_ask(trial, &ignored) == JOBS_LEFT;
}

bool jobs_end_soon(struct trial *trial)
{
    return job_wait_run(trial, &(struct job_wait){.limit_ms = SOON_MS,
                                                  .real_limit_ms = BESIDE_HOLD_MS}) == JOBS_SETTLED;
}

/* A worker's first job also connects and loads scripts, which would throw an aim off. */
static bool warm_workers(struct trial *trial, const char *route)
{
    bool are_warm = true;
    list_foreach (struct program, worker, &trial->executor->world->workers) {
        are_warm &= worker->warm;
        worker->warm = true;
    }
    if (!are_warm) {
        struct trial aside;
        trial_init_aside(&aside, trial);
        trial_send(&aside,
                   &(struct send_options){.route = route, .may_wait = true, .unobserved = true});
        trial_release(&aside);
    }
    return jobs_settle(trial);
}

bool jobs_close_gate(struct trial *trial, const char *doer, const char *route)
{
    if (!trial->history.attempts.count && !warm_workers(trial, route))
        return false;
    world_settle(trial->executor->world);
    trial->executor->injector.gated = doer;
    return true;
}

bool jobs_close_gate_for_turn(struct trial *trial)
{
    struct buffer workers = {0};
    size_t i;
    json_t *doer;
    json_array_foreach (trial->executor->facts.doers, i, doer)
        if (!text_is(json_string_value(doer), THE_SERVER))
            buffer_printf(&workers, "%s%s", workers.size ? " " : "", json_string_value(doer));
    bool goes_on = !workers.size || jobs_close_gate(trial, text_intern(workers.data), NULL);
    buffer_release(&workers);
    return goes_on;
}

bool jobs_run(struct trial *trial, bool (*is_done)(void *), void *context)
{
    struct injector *injector = &trial->executor->injector;
    bool has_job = !injector->gated || text_is(injector->gated, THE_SERVER) ||
                   !trial_is_answered(trial) || jobs_are_left(trial);
    injector_open_gate(injector);
    world_settle(trial->executor->world);
    /* Beside a hold, `settle` may never say yes, and the held request's lease must last. */
    struct job_wait wait = {.limit_ms = trial->holds.count ? BESIDE_HOLD_MS : REDELIVERY_MS,
                            .real_limit_ms = trial->holds.count ? BESIDE_HOLD_MS : 0,
                            .interrupts = is_done,
                            .context = context};
    if (job_wait_run(trial, &wait) == JOBS_TIMED_OUT && !trial->holds.count)
        give_up_on_jobs(trial, &wait);
    world_settle(trial->executor->world);
    return has_job;
}

void jobs_note_fault(struct trial *trial)
{
    trial->jobs.were_struck = trial->jobs.owe_recovery = trial->is_about_loss = true;
    list_foreach (struct operation, operation, &trial->history.operations)
        operation->may_be_dropped = trial->executor->promises.drops_jobs;
}

bool jobs_outwait_hold(struct trial *trial)
{
    if (!trial_start_second_worker(trial))
        return false;
    struct job_wait wait = {.limit_ms = within_retention_ms(trial, REDELIVERY_MS, 2)};
    enum jobs_state state = job_wait_run(trial, &wait);
    if (!executor_can_jump(trial->executor) && (state != JOBS_SETTLED || !has_settle(trial)))
        return give_up_on_clock(trial);
    if (state == JOBS_TIMED_OUT)
        return give_up_on_jobs(trial, &wait);
    /* `settle` may be unset, overlook the held job or wait for its lock, so time passes anyway. */
    for (int64_t ms = FIRST_JUMP_MS;
         wait.moved_ms + ms < wait.limit_ms && executor_can_jump(trial->executor); ms *= 2)
        job_wait_jump(trial, &wait, ms);
    job_wait_tell(trial, &wait, state);
    trial->jobs.are_taken_over = state == JOBS_SETTLED && !trial_holds_lock(trial);
    bool goes_on = tally_count(trial);
    trial->jobs.are_taken_over = false;
    return goes_on;
}
