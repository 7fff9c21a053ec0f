#include "harness/trial/job_wait.h"

#include "harness/base/duration.h"
#include "harness/trial/instances.h"
#include "harness/trial/jumps.h"
#include "harness/trial/provider_calls.h"
#include "harness/trial/session.h"
#include "harness/trial/workers.h"
#include "harness/world/call.h"

enum { LONGEST_REAL_PAUSE_MS = 100, MOST_SLOWDOWNS = 4, WORTH_TELLING_MS = 1000 };

enum jobs_state job_wait_ask(struct trial *trial, struct error *why)
{
    const json_t *settle = json_object_get(trial->executor->settings, "settle");
    if (!settle)
        return JOBS_SETTLED;
    if ((trial->holds.count || trial->executor->injector.leashes.count) &&
        !trial_has_free_instance(trial))
        return JOBS_UNASKED;
    struct exchange *exchange = session_ask(trial, settle, (struct call_context){0});
    if (!exchange)
        return JOBS_UNASKED;
    bool is_settled = call_succeeded(settle, &exchange->answer, why);
    bool may_need_login = exchange->answer.status / 100 == 4;
    exchange_free(exchange);
    if (may_need_login && !session_refresh(trial))
        return JOBS_UNASKED;
    return is_settled ? JOBS_SETTLED : JOBS_LEFT;
}

static bool is_interrupted(const struct job_wait *wait)
{
    return wait->interrupts && wait->interrupts(wait->context);
}

void job_wait_jump(struct trial *trial, struct job_wait *wait, int64_t ms)
{
    trial->executor->injector.is_jumping = true;
    executor_let_time_pass(trial->executor, ms);
    trial->executor->injector.is_jumping = false;
    wait->moved_ms += ms;
    trial->jumped |= wait->moved_ms >= WORTH_TELLING_MS;
}

/* Time is not skipped while anything is at work, or a living job would lose its lease. */
static void pause_for(struct trial *trial, struct job_wait *wait, int64_t ms)
{
    struct executor *executor = trial->executor;
    int64_t started = monotonic_ms();
    if (executor_can_jump(executor) && wait->waited_ms >= wait->unhurried_ms &&
        wait->moved_ms < wait->limit_ms &&
        (world_settle(executor->world) || executor->world->has_spinner)) {
        if (!is_interrupted(wait))
            job_wait_jump(trial, wait, ms);
        return;
    }
    int64_t until = started + (ms < LONGEST_REAL_PAUSE_MS ? ms : LONGEST_REAL_PAUSE_MS);
    while (monotonic_ms() < until && !is_interrupted(wait))
        loop_turn(executor->loop, 1);
    wait->waited_ms += monotonic_ms() - started;
}

enum jobs_state job_wait_run(struct trial *trial, struct job_wait *wait)
{
    struct executor *executor = trial->executor;
    int64_t real_limit_ms = wait->real_limit_ms ? wait->real_limit_ms : executor->world->timeout_ms;
    size_t marked_steps = executor->injector.marked_job_steps;
    int slowdowns = 0;
    for (int64_t pause_ms = 2;; pause_ms += pause_ms < DAY_MS ? pause_ms / 2 : 0) {
        struct remark why;
        /* This comes first, since a worker may have ended over the fault that has just landed. */
        if (is_interrupted(wait))
            return JOBS_INTERRUPTED;
        trial_supervise_workers(trial);
        if (!executor_world_is_whole(executor, &why))
            trial_stop_with(trial, TRIAL_INCONCLUSIVE, &why);
        if (loop_is_stopping(executor->loop) || trial->state == TRIAL_INCONCLUSIVE)
            return JOBS_UNASKED;
        enum jobs_state state = job_wait_ask(trial, &wait->why);
        if (state != JOBS_LEFT || provider_calls_conflict(trial) ||
            (wait->moved_ms >= wait->limit_ms && wait->limit_ms))
            return state;
        if (wait->waited_ms >= real_limit_ms)
            return JOBS_TIMED_OUT;
        if (marked_steps != executor->injector.marked_job_steps && pause_ms > WORTH_TELLING_MS &&
            slowdowns++ < MOST_SLOWDOWNS)
            pause_ms = 2;
        marked_steps = executor->injector.marked_job_steps;
        pause_for(trial, wait, pause_ms);
    }
}

void job_wait_tell(struct trial *trial, const struct job_wait *wait, enum jobs_state state)
{
    if (wait->moved_ms >= WORTH_TELLING_MS && trial->history.attempts.count)
        history_tell(&trial->history, NULL, "clock +%s, %s", duration_format(wait->moved_ms).text,
                     state == JOBS_SETTLED ? "no job is left" : "a job is still left");
}
