#include "harness/trial/feigned_kills.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/faults/traces.h"
#include "harness/trial/operation.h"
#include "harness/trial/send.h"
#include "harness/trial/waits.h"

#include <stdlib.h>

struct feigned_kill {
    const struct attempt *attempt;
    struct program *instance;
    struct hold *hold;
    struct exchange *exchange; /* the attempt's real one */
};

/*
 * Whether, for all that is known, a holder's claim fares the same if it is dead as if it is held.
 */
static bool treats_both_alike(const struct facts *facts)
{
    return facts->dead_takeover.count && !facts->recovers_at_boot && !facts->takeover.after_ms &&
           trace_takes_path(&facts->dead_takeover, &facts->takeover.path);
}

/* A death frees locks and breaks an answer off, and a command has its own way to report one. */
static bool would_show(const struct executor *executor, const struct held *held)
{
    const struct exchange *exchange = held->attempt->exchange;
    return held->has_lock || held->step.doer || exchange->done || exchange->answer.status ||
           member_text(route_request(executor->settings, held->attempt->operation->route), "run");
}

bool feigned_kills_add(struct trial *trial, struct held *held)
{
    struct executor *executor = trial->executor;
    struct attempt *attempt = held->attempt;
    if (!trial->may_feign_kills || executor->world->instances_wanted == 1 ||
        !treats_both_alike(&executor->facts) || would_show(executor, held))
        return false;
    struct feigned_kill *kill = allocate(sizeof *kill);
    *kill = (struct feigned_kill){attempt, held->instance, held->hold, attempt->exchange};
    list_append(&trial->feigned_kills, kill);
    attempt->exchange = allocate(sizeof *attempt->exchange);
    exchange_finish(attempt->exchange, "no answer");
    held->hold = NULL; /* so that it outlasts its entry in the history */
    trial_end_hold(trial, held);
    return true;
}

bool feigned_kills_are_absent(struct trial *trial)
{
    trial->met_feigned_kill |= trial->feigned_kills.count > 0;
    return !trial->feigned_kills.count ||
           trial_stop(trial, TRIAL_MISSED, "an instance that was to be dead is only held");
}

static bool is_followed_by(const struct history *history, const struct attempt *killed,
                           enum meaning meaning)
{
    list_foreach (const struct attempt, later, &history->attempts)
        if (later->sent > killed->answered && later->meaning == meaning &&
            operations_share_key(later->operation, killed->operation))
            return true;
    return false;
}

bool feigned_kills_held_up(const struct trial *trial)
{
    list_foreach (const struct feigned_kill, kill, &trial->feigned_kills)
        if (trial->findings.count || trial->state == TRIAL_INCONCLUSIVE ||
            trial->met_feigned_kill ||
            !is_followed_by(&trial->history, kill->attempt, MEANS_SUCCESS))
            return false;
    return true;
}

struct study {
    const struct executor *executor;
    const struct process_tree *instance;
    struct path steps;
};

static void note_step(void *context, const struct process_tree *tree, const struct step *step)
{
    struct study *study = context;
    if (tree != study->instance || step->kind == STEP_CONNECT ||
        study->steps.count == LONGEST_TRACE)
        return;
    struct path_step seen = step_record(step, study->executor->world->dir);
    path_append(&study->steps, &seen);
}

/* With any other fault or attempt at work, the claim that a retry meets might be another's. */
static bool follows_lone_kill(const struct trial *trial, const struct attempt *retry)
{
    const struct attempt *first = trial->history.attempts.items[0];
    return first->was_killed && first->operation == retry->operation && trial->landings == 1 &&
           !trial->has_race && !trial->feigned_kills.count;
}

bool feigned_kills_study_retry(struct trial *trial, struct attempt *attempt,
                               const struct program *instance, bool may_wait)
{
    if (!follows_lone_kill(trial, attempt))
        return trial_await(trial, attempt, may_wait);
    struct executor *executor = trial->executor;
    struct study study = {executor, instance->tree, {0}};
    executor->injector.tap = note_step;
    executor->injector.tap_context = &study;
    bool goes_on = trial_await(trial, attempt, may_wait);
    executor->injector.tap = NULL;
    if (attempt->new_effects > 0 &&
        is_followed_by(&trial->history, trial->history.attempts.items[0], MEANS_IN_FLIGHT)) {
        path_release(&executor->facts.dead_takeover);
        executor->facts.dead_takeover = path_copy(&study.steps);
    }
    path_release(&study.steps);
    return goes_on;
}

void feigned_kills_end(struct trial *trial)
{
    struct list kills = trial->feigned_kills;
    trial->feigned_kills = (struct list){0};
    list_foreach (struct feigned_kill, kill, &kills) {
        injector_let_go(&trial->executor->injector, kill->hold);
        world_settle(trial->executor->world);
        /* A write that it made later could be counted in the next trial. */
        if (trial_wait(trial, exchange_is_done, kill->exchange, true) == WAIT_DONE)
            trial_let_finish(trial);
        else
            process_tree_kill(kill->instance->tree);
        kill->instance->warm = false;
        exchange_free(kill->exchange);
    }
    list_release(&kills, free);
}
