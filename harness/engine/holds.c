/* Sees a fault land on an attempt, and keeps account of those that are held. */
#include "harness/engine/trial.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/faults/path.h"
#include "harness/world/call.h"

#include <stdlib.h>
#include <string.h>

struct held {
    struct attempt *attempt;
    struct member *instance;
    json_t *step;
    bool has_lock;
};

struct landing {
    const struct saboteur *saboteur;
    const struct exchange *exchange;
};

static bool has_landed_or_ended(void *context)
{
    const struct landing *landing = context;
    return landing->saboteur->landed || landing->exchange->done;
}

static bool has_landed(void *context)
{
    return ((const struct landing *)context)->saboteur->landed;
}

/* The step that made the claim or the write is the last that changed anything in the phase before.
 */
static void tell_milestones(struct trial *trial, const struct attempt *attempt, struct aim aim)
{
    const json_t *changed = NULL;
    for (size_t i = 0; i < aim.index; i++) {
        const json_t *step = json_array_get(aim.path, i);
        enum step_kind kind = step_kind_of(step);
        enum phase next = phase_of(json_array_get(aim.path, i + 1));
        if (kind != STEP_LOCK && kind != STEP_UNLOCK)
            changed = step;
        if (changed && next != phase_of(step) && next != PHASE_UNKNOWN)
            history_tell(&trial->history, attempt->name, "%s  (the %s)",
                         member_text(changed, "name"), next == PHASE_CLAIMED ? "claim" : "write");
    }
}

static char *describe_fault(enum fault fault, const json_t *step)
{
    const char *name = member_text(step, "name");
    if (fault == FAULT_HOLD || fault == FAULT_KILL)
        return text_format("%s before %s", fault == FAULT_HOLD ? "held" : "killed", name);
    if (fault == FAULT_FAIL)
        return text_format("%s fails: %s", name, strerror(step_kind_errno(step_kind_of(step))));
    return text_format("%s takes effect, but %s", name,
                       step_kind_of(step) == STEP_SEND ? "its reply is lost" : "reports an error");
}

static void tell_fault(struct trial *trial, const struct attempt *attempt, struct aim aim)
{
    const char *phase = phase_in_words(phase_of(json_array_get(aim.path, aim.index)));
    char *fault = describe_fault(aim.fault, trial->rig->saboteur.landed);
    tell_milestones(trial, attempt, aim);
    history_tell(&trial->history, attempt->name, "%s", fault);
    if (!trial->where)
        trial->where = text_format("%s%s%s", fault, phase ? ", " : "", phase ? phase : "");
    trial->landings++;
    trial->broke_calls |= aim.fault == FAULT_FAIL || aim.fault == FAULT_LOSE;
    free(fault);
}

static void forget(struct trial *trial, struct held *held)
{
    held->attempt->freed = ++trial->history.now;
    list_remove(&trial->holds, held);
    saboteur_let_go(&trial->rig->saboteur, held->step);
    json_decref(held->step);
    free(held);
}

static bool keep_held(struct trial *trial, struct attempt *attempt, struct member *instance,
                      struct aim aim)
{
    struct held *held = allocate(sizeof *held);
    *held = (struct held){attempt, instance, json_incref(trial->rig->saboteur.landed),
                          step_holds_lock(aim.path, trial->rig->saboteur.landed)};
    list_append(&trial->holds, held);
    attempt->held = ++trial->history.now;
    trial_settle(trial);
    if (attempt->answered && !path_follows_answer(aim.path, aim.index))
        return trial_stop(trial, TRIAL_MISSED, "the hold did not stall the request");
    if (aim.fault == FAULT_KILL) {
        family_kill(instance->family);
        attempt->was_killed = true;
        forget(trial, held);
        trial_wait(trial, exchange_is_done, attempt->exchange, false);
        trial_settle(trial);
    }
    if (!trial_holds_lock(trial))
        tally_count(trial);
    return trial->state == TRIAL_RUNNING;
}

static bool await_landing(struct trial *trial, const struct attempt *attempt)
{
    struct rig *rig = trial->rig;
    struct landing landing = {&rig->saboteur, attempt->exchange};
    enum waited waited = trial_wait(trial, has_landed_or_ended, &landing, false);
    /* Some steps follow the answer. */
    if (waited == WAIT_DONE && !rig->saboteur.landed)
        loop_wait(rig->loop,
                  &(struct wait){has_landed, &landing, rig->world->timeout_ms,
                                 member_integer(rig->facts, "tail_ms") + (2 << rig->caution), 0});
    if (rig->saboteur.lost_call)
        trial_stop(trial, TRIAL_INAPPLICABLE, "the call gets no reply that could be lost");
    saboteur_disarm(&rig->saboteur);
    return rig->saboteur.landed || (waited == WAIT_STALLED && trial_yield_to(trial, attempt->name));
}

bool trial_land(struct trial *trial, struct attempt *attempt, struct member *instance,
                struct aim aim)
{
    if (!await_landing(trial, attempt))
        return trial_stop(trial, TRIAL_MISSED, "the request did not reach %s",
                          member_text(json_array_get(aim.path, aim.index), "name"));
    tell_fault(trial, attempt, aim);
    if (aim.fault == FAULT_HOLD || aim.fault == FAULT_KILL)
        return keep_held(trial, attempt, instance, aim);
    return trial_await(trial, attempt, true) && tally_count(trial);
}

static struct held *find_held(const struct trial *trial, const struct attempt *attempt)
{
    list_foreach (struct held, held, &trial->holds)
        if (held->attempt == attempt)
            return held;
    return NULL;
}

bool trial_let_go(struct trial *trial, struct attempt *attempt, bool fail_write)
{
    struct held *held = find_held(trial, attempt);
    struct aim failure = {.fault = FAULT_FAIL};
    if (!held)
        return trial_stop(trial, TRIAL_INCONCLUSIVE, "%s is not held", attempt->name);
    if (fail_write)
        saboteur_arm(&trial->rig->saboteur, held->instance, failure);
    history_tell(&trial->history, attempt->name, "released");
    pid_t process = (pid_t)member_integer(held->step, "process");
    forget(trial, held);
    if (fail_write && !await_landing(trial, attempt))
        return trial_stop(trial, TRIAL_UNCOUNTED, "the stale writer wrote nothing that could fail");
    if (fail_write)
        tell_fault(trial, attempt, failure);
    bool was_answered = attempt->answered;
    if (was_answered)
        trial_let_finish(trial);
    else if (!trial_await(trial, attempt, fail_write))
        return false;
    /* A server may give up on a request that a jump has taken past its own time limit. */
    bool may_be_dropped = fail_write || (trial->jumped && process_is_alive(process));
    if (!was_answered && attempt->meaning == MEANS_NOTHING && !may_be_dropped)
        return trial_stop(trial, TRIAL_MISSED, "the held request died before it could go on");
    return attempt->new_effects != UNCOUNTED || tally_count(trial);
}

void trial_let_all_go(struct trial *trial)
{
    while (trial->holds.count) {
        struct held *held = trial->holds.items[0];
        history_tell(&trial->history, held->attempt->name, "released");
        forget(trial, held);
    }
}

bool trial_holds_lock(const struct trial *trial)
{
    list_foreach (struct held, held, &trial->holds)
        if (held->has_lock)
            return true;
    return false;
}

/* With one instance, the held thread may be the only one that the server has. */
bool trial_can_serve(struct trial *trial)
{
    struct world *world = trial->rig->world;
    const struct member *instance = world->instances.items[0];
    if (member_integer(world->server, "instances") > 1)
        return true;
    struct exchange *exchange = call_poke(world, instance);
    bool answered = trial_wait(trial, exchange_is_done, exchange, true) == WAIT_DONE;
    exchange_free(exchange);
    return answered ||
           trial_stop(trial, TRIAL_INAPPLICABLE,
                      "with `instances: 1`, the server serves nothing while a request is held");
}

bool trial_yield_to(struct trial *trial, const char *who)
{
    if (trial->state != TRIAL_RUNNING)
        return false;
    history_tell(&trial->history, NULL, "%s waits for the held request", who ? who : "a write");
    return trial_can_serve(trial) &&
           trial_stop(trial, TRIAL_WAITED, "a rival waits for the held request at every step");
}
