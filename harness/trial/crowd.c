#include "harness/trial/crowd.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/trial/advice.h"
#include "harness/trial/jobs.h"
#include "harness/trial/jumps.h"
#include "harness/trial/send.h"
#include "harness/trial/session.h"
#include "harness/trial/tally.h"
#include "harness/trial/waits.h"

#include <stdlib.h>

enum {
    WRITES_PER_SETTLE = 200, /* so that no backlog of jobs takes longer than the `timeout` */
    MOST_REFUSALS = 5,       /* in a row */
    FIRST_BACK_OFF_MS = 1000,
};

/* A few at once keep the server busy while we read an answer, and fit any queue of connections. */
static const char *const names[] = {"A", "B", "C", "D"};

/* Returns how many succeeded. `refusal` gets the answer of one that did not. */
static int64_t send_wave(struct trial *trial, size_t width, struct error *refusal)
{
    struct trial aside;
    trial_init_aside(&aside, trial);
    aside.last_instance = trial->last_instance;
    for (size_t i = 0; i < width; i++) {
        struct send_options options = {
            .key_name = names[i], .request = names[i], .same_instance = true, .unobserved = true};
        trial_launch(&aside, &options, &(struct program *){NULL});
    }
    trial_wait(&aside, trial_is_answered, &aside, false);
    int64_t successes = 0;
    list_foreach (const struct attempt, write, &aside.history.attempts) {
        const struct answer *answer = &write->exchange->answer;
        if (answer_meaning(trial->executor->settings, answer) == MEANS_SUCCESS) {
            successes++;
        } else {
            char *seen = answer_describe(answer);
            error_set(refusal, "%s", seen);
            free(seen);
        }
    }
    if (aside.state != TRIAL_RUNNING)
        trial_stop_with(trial, aside.state, &aside.why);
    trial_release(&aside);
    return successes;
}

/* A rate limit is lifted by `before_each`, or by time. */
static bool back_off(struct trial *trial, int refusals)
{
    const json_t *before_each = json_object_get(trial->executor->settings, "before_each");
    json_auto_t *captures = json_object();
    executor_let_time_pass(trial->executor, (int64_t)FIRST_BACK_OFF_MS << 2 * (refusals - 1));
    return session_refresh(trial) &&
           session_run(trial, "before_each", before_each, (struct call_context){0}, captures);
}

static bool has_time(struct trial *trial, int64_t sent, int64_t size)
{
    const struct executor *executor = trial->executor;
    const struct operation *first =
        trial->history.operations.count ? trial->history.operations.items[0] : NULL;
    int64_t kept_ms = facts_retention(&executor->promises, &executor->facts).inside_ms;
    if (executor->deadline_ms && monotonic_ms() >= executor->deadline_ms)
        return trial_give_up(trial, CODE_BUDGET, NULL,
                             "the budget ran out after %lld of %lld other writes", (long long)sent,
                             (long long)size);
    return !first || world_now_ms(executor->world) - first->began_ms < kept_ms ||
           trial_give_up(trial, CODE_NOT_REACHED, advice_for("crowd"),
                         "only %lld of %lld other writes fit into the retention", (long long)sent,
                         (long long)size);
}

static bool send_all(struct trial *trial, int64_t size)
{
    int64_t most = COUNT_OF(names), settled = 0;
    int refusals = 0;
    for (int64_t sent = 0; sent < size;) {
        struct error refusal;
        int64_t width = size - sent < most ? size - sent : most;
        int64_t successes = send_wave(trial, (size_t)width, &refusal);
        sent += successes;
        refusals = successes ? 0 : refusals + 1;
        most = successes < width ? 1 : most; /* they may have been in each other's way */
        if (refusals == MOST_REFUSALS)
            return trial_give_up(trial, CODE_UNEXPECTED_ANSWER, advice_for("crowd"),
                                 "after %lld of %lld other writes, each gets %s", (long long)sent,
                                 (long long)size, refusal.text);
        if (trial->state != TRIAL_RUNNING || (refusals && !back_off(trial, refusals)) ||
            !has_time(trial, sent, size))
            return false;
        if (sent - settled >= WRITES_PER_SETTLE) {
            settled = sent;
            if (!jobs_settle(trial))
                return false;
        }
    }
    return true;
}

bool crowd_send(struct trial *trial, int64_t size)
{
    trial->executor->is_used_up = true; /* so much data would slow every later trial down */
    if (!send_all(trial, size))
        return false;
    history_tell(&trial->history, NULL, "%lld other writes, each under a key of its own",
                 (long long)size);
    trial_settle(trial);
    return tally_rebase(trial);
}
