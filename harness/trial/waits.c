#include "harness/trial/waits.h"

#include "harness/base/json.h"
#include "harness/judge/hints.h"
#include "harness/trial/availability.h"
#include "harness/trial/editors.h"
#include "harness/trial/holds.h"
#include "harness/trial/repeats.h"
#include "harness/trial/workers.h"

#include <stdlib.h>

enum {
    PATIENCE_MS = 25,
    PATIENCE_AT_LOCK_MS = 3,
    LONGEST_BACK_OFF_MS = 250,
};

/* Whether discovery, with all its patience, has seen rivals wait where a request is now held. */
static bool is_known_to_block(const struct trial *trial)
{
    const struct facts *facts = &trial->executor->facts;
    list_foreach (const struct held, held, &trial->holds)
        if (held->landed.path == &facts->path && facts->surveyed && !facts_is_busy(facts) &&
            path_at(held->landed.path, held->landed.index)->blocks)
            return true;
    return false;
}

static int64_t patience_ms(const struct trial *trial)
{
    int64_t margin_ms =
        trial_holds_lock(trial) || is_known_to_block(trial) ? PATIENCE_AT_LOCK_MS : PATIENCE_MS;
    return executor_stretch_ms(trial->executor, 2 * trial->executor->facts.idle_ms + margin_ms);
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

/* A slow answer is mostly sleep: the server backs off from a lock, or waits for a time-out. */
static enum waited wait_briskly(const struct trial *trial, struct wait wait)
{
    const struct executor *executor = trial->executor;
    return executor->skips_sleeps || (executor->facts.supervised && executor->facts.path.count)
               ? world_wait_briskly(executor->world, wait)
               : loop_wait(executor->loop, &wait);
}

/*
 * In real time, for a trace or beside timers. A request that has met a timer's lock backs off for
 * longer each time, and may then sleep on after the lock is free: for about as long as it had been
 * kept waiting.
 */
static enum waited wait_with_patience(const struct trial *trial, struct wait *wait)
{
    const struct executor *executor = trial->executor;
    int64_t started = monotonic_ms();
    enum waited waited = loop_wait(executor->loop, wait);
    if (waited != WAIT_STALLED || !facts_is_busy(&executor->facts) || trial_holds_lock(trial))
        return waited;
    int64_t spent_ms = monotonic_ms() - started;
    struct wait longer = *wait;
    longer.idle_ms = 0;
    longer.patience_ms = spent_ms < LONGEST_BACK_OFF_MS ? spent_ms : LONGEST_BACK_OFF_MS;
    return loop_wait(executor->loop, &longer);
}

void trial_pause(const struct trial *trial, int64_t ms)
{
    struct wait wait = {.limit_ms = ms};
    if (trial->executor->skips_sleeps)
        world_wait_briskly(trial->executor->world, wait);
    else
        loop_wait(trial->executor->loop, &wait);
}

/* A request may need a thread that we took for a timer's, or one that was parked holding a lock. */
static void unpark_if_needed(const struct trial *trial, struct wait wait)
{
    wait.patience_ms = patience_ms(trial);
    if (trial->executor->injector.has_parked &&
        loop_wait(trial->executor->loop, &wait) != WAIT_DONE)
        injector_unpark_timers(&trial->executor->injector);
}

enum waited trial_wait_in_full(struct trial *trial, bool (*is_done)(void *), void *context)
{
    struct waiting waiting = {trial, is_done, context};
    return wait_briskly(
        trial, (struct wait){serve_and_ask, &waiting, trial->executor->world->timeout_ms, 0, 0});
}

enum waited trial_wait(struct trial *trial, bool (*is_done)(void *), void *context, bool may_stall)
{
    struct executor *executor = trial->executor;
    bool stalls = may_stall || trial->holds.count || trial->feigned_kills.count;
    struct waiting waiting = {trial, is_done, context};
    /* A trace counts the time that the world sleeps, to learn how long a write idles. */
    bool is_traced =
        executor->injector.cursor.tree && executor->injector.cursor.point.fault == FAULT_TRACE;
    int64_t patience = stalls ? patience_ms(trial) : is_traced ? INT32_MAX : 0;
    struct wait wait = {serve_and_ask, &waiting, executor->world->timeout_ms, patience, 0};
    unpark_if_needed(trial, wait);
    bool is_watched = is_traced || (stalls && facts_is_busy(&executor->facts));
    enum waited waited = is_watched ? wait_with_patience(trial, &wait) : wait_briskly(trial, wait);
    trial->idle_ms = wait.idle_ms;
    trial->met_feigned_kill |= waited != WAIT_DONE && trial->feigned_kills.count;
    if (waited == WAIT_STOPPED)
        trial_give_up(trial, CODE_NOT_RUN, NULL, "the run was stopped");
    wait.patience_ms = 0;
    return waited == WAIT_TIMED_OUT && trial_outlast_hang(trial, wait) ? WAIT_DONE : waited;
}

/* The operation's success, even if it came at the same time and is yet to be recorded. Or NULL. */
static const struct attempt *find_success(const struct trial *trial, const struct attempt *attempt)
{
    const struct attempt *first = history_first_success(&trial->history, attempt->operation);
    list_foreach (struct attempt, other, &trial->history.attempts)
        if (!first && other != attempt && other->operation == attempt->operation &&
            other->exchange->done && !other->answered &&
            answer_meaning(trial->executor->settings, &other->exchange->answer) == MEANS_SUCCESS)
            first = other;
    return first;
}

/* Whether the answer is what this server gives for a replay, which `replay` has found wrong. */
static bool is_odd_replay(const struct trial *trial, const struct attempt *attempt,
                          enum meaning meaning)
{
    const struct odd_replay *odd = &trial->executor->facts.odd_replay;
    const struct answer *answer = &attempt->exchange->answer;
    if (!odd->status || answer->failure || answer->status != odd->status ||
        !history_has_rival(&trial->history, attempt))
        return false;
    const struct attempt *first = find_success(trial, attempt);
    if (first && odd->keeps_body)
        return buffers_are_equal(&first->exchange->answer.body, &answer->body);
    return first || meaning == MEANS_SUCCESS || effects_most(attempt->operation->effects) > 0;
}

/*
 * Some answers have no way to say "error" rather than "no", so after a fault they are no definite
 * refusal. MCP and GraphQL servers put any exception into the body of a 200. A command exits 1
 * whether it was refused, lost its server or gave up waiting.
 */
static bool may_hide_an_error(const struct trial *trial, const struct attempt *attempt)
{
    const struct answer *answer = &attempt->exchange->answer;
    if (answer->is_command)
        return trial->has_failure || attempt->held || attempt->was_killed;
    return (answer->is_failed_call || answer->status / 100 == 2) && trial->broke_calls;
}

/*
 * Until the target says how a command words it, that is any failure beside an unfinished attempt.
 */
static bool stands_for_in_flight(const struct trial *trial, const struct attempt *attempt)
{
    const struct attempt *first = history_first_success(&trial->history, attempt->operation);
    if (!attempt->exchange->answer.is_command || (first && first->answered < attempt->sent) ||
        dialect_speaks_of_commands(trial->executor->settings, "in_flight"))
        return false;
    /* Or it may be refused because another request has the key. */
    list_foreach (const struct operation, other, &trial->history.operations)
        if (other != attempt->operation && !other->ended &&
            operations_share_key(other, attempt->operation))
            return false;
    list_foreach (const struct attempt, other, &trial->history.attempts)
        if (other != attempt && other->operation == attempt->operation &&
            (!other->answered || other->answered > attempt->sent ||
             other->meaning == MEANS_NOTHING || other->meaning == MEANS_ERROR))
            return true;
    return false;
}

static enum meaning read_answer(const struct trial *trial, struct attempt *attempt)
{
    struct answer *answer = &attempt->exchange->answer;
    /* With no length to go by, a client takes what it got for the whole. We know better. */
    if (attempt->is_cut_short && answer->status && !answer->is_rpc && !answer->is_command &&
        !answer->failure && !answer_header(answer, "Content-Length"))
        answer->failure = text_copy("a broken answer (it was cut short)");
    if (attempt->is_cut_short && answer->status && answer->failure)
        return MEANS_ERROR;
    enum meaning meaning = answer_meaning(trial->executor->settings, answer);
    attempt->is_odd_replay = is_odd_replay(trial, attempt, meaning);
    if (attempt->is_odd_replay)
        return MEANS_SUCCESS;
    if (meaning == MEANS_REFUSED && may_hide_an_error(trial, attempt))
        return MEANS_ERROR;
    if (meaning == MEANS_REFUSED && stands_for_in_flight(trial, attempt))
        return MEANS_IN_FLIGHT;
    /* Beside a fault, a 429 to a rival of an unfinished request is its wording for "in flight". */
    const struct attempt *first = history_first_success(&trial->history, attempt->operation);
    bool is_turned_away = meaning == MEANS_UNCLEAR && !answer->breaks_protocol && trial->landings &&
                          history_has_rival(&trial->history, attempt) &&
                          (!first || first->answered > attempt->sent);
    return is_turned_away ? MEANS_REFUSED : meaning;
}

static void record_answer(struct trial *trial, struct attempt *attempt)
{
    const struct answer *answer = &attempt->exchange->answer;
    enum meaning meaning = read_answer(trial, attempt);
    history_add_answer(&trial->history, attempt, meaning, world_now_ms(trial->executor->world));
    if (answer->was_not_sent)
        trial_give_up(trial, CODE_RULED_OUT, NULL, "%s", answer->failure);
    if (answer->breaks_protocol)
        trial_give_up(trial, CODE_UNEXPECTED_ANSWER, NULL, "%s", answer->failure);
    if (meaning != MEANS_UNCLEAR)
        return;
    bool may_be_in_flight = history_has_rival(&trial->history, attempt) || trial->broke_calls;
    char *hint = hint_to_declare(may_be_in_flight ? "in_flight" : "retryable", answer);
    trial_give_up(trial, CODE_UNEXPECTED_ANSWER, hint,
                  "a write got %d, and the target does not say what that means", answer->status);
    free(hint);
}

static void idle_for(const struct executor *executor, int64_t ms)
{
    if (ms)
        loop_wait(executor->loop,
                  &(struct wait){.limit_ms = executor->world->timeout_ms, .patience_ms = ms});
}

void trial_let_finish(struct trial *trial)
{
    idle_for(trial->executor, 2 * trial->executor->facts.idle_ms);
    trial_settle(trial);
}

void trial_settle(struct trial *trial)
{
    struct executor *executor = trial->executor;
    idle_for(executor, executor->facts.tail_ms);
    world_settle(executor->world);
    editors_serve(trial);
    list_foreach (struct attempt, attempt, &trial->history.attempts)
        if (!attempt->answered && attempt->exchange->done)
            record_answer(trial, attempt);
    trial_notice_crashes(trial);
    trial_supervise_workers(trial);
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
