#include "harness/trial/crowd.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/drivers/http.h"
#include "harness/judge/hints.h"
#include "harness/trial/advice.h"
#include "harness/trial/jobs.h"
#include "harness/trial/jumps.h"
#include "harness/trial/send.h"
#include "harness/trial/server_errors.h"
#include "harness/trial/session.h"
#include "harness/trial/tally.h"
#include "harness/trial/waits.h"

#include <stdlib.h>

enum {
    WRITES_PER_SETTLE = 200, /* so that no backlog of jobs takes longer than the `timeout` */
    MOST_REFUSALS = 5,       /* in a row */
    FIRST_BACK_OFF_MS = 1000,
    TIMED_WRITES = 40,
};

/* So many at once fit any server's queue of connections. */
static const char *const names[] = {"A", "B", "C", "D"};

/* The answer of the last write that did not succeed. */
struct refusal_seen {
    struct error words;
    int status;
    int instance;
};

/* Returns how many succeeded. */
static int64_t send_wave(struct trial *trial, size_t width, struct refusal_seen *refusal)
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
            error_set(&refusal->words, "%s", seen);
            refusal->status = answer->status;
            refusal->instance = write->instance;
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

/*
 * Several at once overlap a server's waits, but may also fight over its lock. Connections that
 * are kept spare it most of its work, or stall on each answer that it sends in pieces. So each way
 * is timed, and the rest go in the one that took least for a write.
 */
enum way { SINGLY, IN_WAVES, ON_ONE_CONNECTION, IN_KEPT_WAVES, WAYS };

struct pace {
    int64_t sent[WAYS];
    int64_t took_ms[WAYS];
    bool has_failed[WAYS];
};

/*
 * So few writes are timed roughly, and the later ways leave more of the processor to other worlds.
 */
static int64_t cost_of(const struct pace *pace, enum way way)
{
    return pace->took_ms[way] / (way == IN_KEPT_WAVES ? 3 : way == ON_ONE_CONNECTION ? 2 : 1);
}

static enum way choose_way(const struct pace *pace)
{
    enum way best = SINGLY;
    for (enum way way = SINGLY; way < WAYS; way++) {
        if (way != SINGLY && (pace->has_failed[way] || cost_of(pace, way) > cost_of(pace, best)))
            continue;
        if (pace->sent[way] < TIMED_WRITES)
            return way;
        best = way;
    }
    return best;
}

static int64_t send_next(struct trial *trial, struct pace *pace, int64_t left,
                         struct refusal_seen *refusal)
{
    enum way way = left < (int64_t)COUNT_OF(names) ? SINGLY : choose_way(pace);
    int64_t width = way == IN_WAVES || way == IN_KEPT_WAVES ? COUNT_OF(names) : 1;
    int64_t started = monotonic_ms();
    http_keep_connections(trial->executor->world->http, way >= ON_ONE_CONNECTION);
    int64_t successes = send_wave(trial, (size_t)width, refusal);
    pace->took_ms[way] += pace->sent[way] < TIMED_WRITES ? monotonic_ms() - started : 0;
    pace->sent[way] += width;
    pace->has_failed[way] |= successes < width;
    return successes;
}

static bool give_up(struct trial *trial, struct refusal_seen *refusal, int64_t sent, int64_t size)
{
    trial_add_log_to_reason(trial, refusal->instance, &(struct answer){.status = refusal->status},
                            &refusal->words);
    bool may_be_limit = refusal->status / 100 == 4 || refusal->status == 503;
    char *hint =
        text_format("crowd: %lld   # as many other writes as the server took%s",
                    (long long)(sent ? sent : 1), may_be_limit ? "\n" RATE_LIMIT_HINT : "");
    trial_give_up(trial, CODE_UNEXPECTED_ANSWER, hint,
                  "after %lld of %lld other writes, each gets %s", (long long)sent, (long long)size,
                  refusal->words.text);
    free(hint);
    return false;
}

static bool send_all(struct trial *trial, int64_t size)
{
    struct pace pace = {0};
    int64_t settled = 0;
    int refusals = 0;
    for (int64_t sent = 0; sent < size;) {
        struct refusal_seen refusal;
        int64_t successes = send_next(trial, &pace, size - sent, &refusal);
        sent += successes;
        refusals = successes ? 0 : refusals + 1;
        bool is_due = sent - settled >= WRITES_PER_SETTLE;
        /* A server may serve no other connection while one is open. */
        if (refusals || is_due)
            http_keep_connections(trial->executor->world->http, false);
        if (refusals == MOST_REFUSALS)
            return give_up(trial, &refusal, sent, size);
        if (trial->state != TRIAL_RUNNING || (refusals && !back_off(trial, refusals)) ||
            !has_time(trial, sent, size) || (is_due && !jobs_settle(trial)))
            return false;
        settled = is_due ? sent : settled;
    }
    return true;
}

static void note_crowd(struct executor *executor, int64_t ms)
{
    struct crowding *crowding = &executor->crowding;
    if (!crowding->effects)
        *crowding = (struct crowding){.effects = json_array(), .first_ms = ms};
    json_array_append(crowding->effects, json_object_get(executor->settings, "effects"));
    crowding->is_in_the_way = true;
    crowding->last_ms = ms;
}

void crowd_prepare(struct executor *executor)
{
    struct crowding *crowding = &executor->crowding;
    size_t index;
    const json_t *effects;
    json_array_foreach (crowding->effects, index, effects)
        if (json_equal(effects, json_object_get(executor->settings, "effects")))
            return;
    crowding->is_in_the_way = crowding->last_ms > crowding->first_ms + crowding->first_ms / 2;
}

bool crowd_send(struct trial *trial, int64_t size)
{
    struct executor *executor = trial->executor;
    int64_t started = monotonic_ms();
    bool are_sent = send_all(trial, size);
    http_keep_connections(executor->world->http, false);
    note_crowd(executor, monotonic_ms() - started);
    if (!are_sent)
        return false;
    history_tell(&trial->history, NULL, "%lld other writes, each under a key of its own",
                 (long long)size);
    history_note(&trial->history, (struct incident){.kind = INCIDENT_CROWD});
    trial_settle(trial);
    return tally_rebase(trial);
}
