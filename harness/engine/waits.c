/* How a trial waits, and takes in the answers that come meanwhile. */
#include "harness/engine/trial.h"

#include "harness/base/json.h"
#include "harness/engine/advice.h"
#include "harness/engine/editors.h"

enum { PATIENCE_MS = 25, PATIENCE_AT_LOCK_MS = 3 };

static int64_t patience_ms(const struct trial *trial)
{
    int64_t margin_ms = trial_holds_lock(trial) ? PATIENCE_AT_LOCK_MS : PATIENCE_MS;
    return (2 * member_integer(trial->rig->facts, "idle_ms") + margin_ms) << trial->rig->caution;
}

struct waiting {
    struct trial *trial;
    bool (*is_done)(void *);
    void *context;
};

/* What we wait for may itself be waiting for one of our editors. */
static bool serve_and_ask(void *context)
{
    const struct waiting *waiting = context;
    editors_serve(waiting->trial);
    return waiting->is_done(waiting->context);
}

static enum waited wait_for(const struct rig *rig, struct wait *wait)
{
    return rig->skips_sleeps && !wait->patience_ms ? world_wait_briskly(rig->world, *wait)
                                                   : loop_wait(rig->loop, wait);
}

void trial_pause(const struct trial *trial, int64_t ms)
{
    wait_for(trial->rig, &(struct wait){.limit_ms = ms});
}

enum waited trial_wait(struct trial *trial, bool (*is_done)(void *), void *context, bool may_stall)
{
    struct rig *rig = trial->rig;
    bool stalls = may_stall || trial->holds.count;
    struct waiting waiting = {trial, is_done, context};
    /* Watching the world sleep costs time. A trace needs it, to learn how long a write idles. */
    bool is_traced = rig->saboteur.target && rig->saboteur.aim.fault == FAULT_TRACE;
    int64_t patience = stalls ? patience_ms(trial) : is_traced ? INT32_MAX : 0;
    struct wait wait = {serve_and_ask, &waiting, rig->world->timeout_ms, patience, 0};
    enum waited waited = wait_for(rig, &wait);
    trial->idle_ms = wait.idle_ms;
    if (waited == WAIT_STOPPED)
        trial_stop(trial, TRIAL_INCONCLUSIVE, "the run was stopped");
    if (waited == WAIT_TIMED_OUT)
        trial_stop_as_hung(trial);
    return waited;
}

static void record_answer(struct trial *trial, struct attempt *attempt)
{
    const struct answer *answer = &attempt->exchange->answer;
    enum meaning meaning = answer_meaning(trial->rig->settings, answer);
    /* SDKs turn any exception into isError, so after a failed call that is no definite refusal. */
    if (meaning == MEANS_REFUSED && answer->is_failed_call && trial->broke_calls)
        meaning = MEANS_ERROR;
    history_add_answer(&trial->history, attempt, meaning, world_now_ms(trial->rig->world));
    if (answer->breaks_protocol)
        trial_stop(trial, TRIAL_INCONCLUSIVE, "%s", answer->failure);
    if (meaning == MEANS_UNCLEAR && trial->state != TRIAL_INCONCLUSIVE) {
        trial->advice = advice_for("retryable");
        trial_stop(trial, TRIAL_INCONCLUSIVE,
                   "a write got %d, and the target does not say what that means", answer->status);
    }
}

static void idle_for(const struct rig *rig, int64_t ms)
{
    if (ms)
        loop_wait(rig->loop, &(struct wait){.limit_ms = rig->world->timeout_ms, .patience_ms = ms});
}

void trial_let_finish(struct trial *trial)
{
    idle_for(trial->rig, 2 * member_integer(trial->rig->facts, "idle_ms"));
    trial_settle(trial);
}

void trial_settle(struct trial *trial)
{
    struct rig *rig = trial->rig;
    idle_for(rig, member_integer(rig->facts, "tail_ms"));
    world_settle(rig->world);
    editors_serve(trial);
    list_foreach (struct attempt, attempt, &trial->history.attempts)
        if (!attempt->answered && attempt->exchange->done)
            record_answer(trial, attempt);
}

bool trial_is_answered(void *context)
{
    const struct trial *trial = context;
    list_foreach (struct attempt, attempt, &trial->history.attempts)
        if (!attempt->exchange->done)
            return false;
    return true;
}

bool trial_await_all(struct trial *trial)
{
    enum waited waited = trial_wait(trial, trial_is_answered, trial, false);
    trial_settle(trial);
    return waited == WAIT_STALLED ? trial_yield_to(trial, "a duplicate") : waited == WAIT_DONE;
}
