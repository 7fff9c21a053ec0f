/* A trial's beginning and end, and how it waits. */
#include "harness/engine/trial.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "harness/engine/advice.h"
#include "harness/engine/doubts.h"
#include "harness/engine/editors.h"
#include "harness/world/provider.h"

#include <stdarg.h>
#include <stdlib.h>

enum {
    PATIENCE_MS = 25,
    PATIENCE_AT_LOCK_MS = 3,
    WARM_UP_TRIES = 6,
    LEAST_LEASE_MS = 1000,
};

bool trial_stop(struct trial *trial, enum trial_state state, const char *format, ...)
{
    if (trial->state == TRIAL_INCONCLUSIVE ||
        (trial->state != TRIAL_RUNNING && state != TRIAL_INCONCLUSIVE))
        return false;
    struct buffer reason = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&reason, format, arguments);
    va_end(arguments);
    trial->state = state;
    error_set(&trial->reason, "%s", buffer_text(&reason));
    buffer_release(&reason);
    return false;
}

bool trial_abandon(struct trial *trial, const struct error *error)
{
    return trial_stop(trial, TRIAL_INCONCLUSIVE, "%s", error->text);
}

static bool stop_as_hung(struct trial *trial)
{
    struct error error;
    error_set(&error, "the subject hung: no whole answer within %s, the `timeout`",
              duration_format(trial->rig->world->timeout_ms).text);
    list_foreach (struct member, instance, &trial->rig->world->instances)
        if (instance == trial->last_instance)
            member_blame(instance, error.text, &error);
    trial->rig->is_wedged = true;
    return trial_abandon(trial, &error);
}

static bool fill(struct trial *trial, size_t instances)
{
    struct world *world = trial->rig->world;
    struct error error;
    if (!world_is_whole(world, &error) || !world_fill(world, instances, &error)) {
        trial->rig->is_wedged = true;
        return trial_abandon(trial, &error);
    }
    list_foreach (struct member, instance, &world->instances)
        saboteur_watch(&trial->rig->saboteur, instance->family);
    return true;
}

static struct member *find_free_instance(const struct trial *trial, bool fresh)
{
    const struct list *instances = &trial->rig->world->instances;
    size_t first = 0;
    for (size_t i = 0; i < instances->count; i++)
        if (instances->items[i] == trial->last_instance)
            first = i + fresh;
    for (size_t i = 0; i < instances->count; i++) {
        struct member *instance = instances->items[(first + i) % instances->count];
        if (member_is_alive(instance) && !saboteur_blocks(&trial->rig->saboteur, instance))
            return instance;
    }
    return NULL;
}

struct member *trial_choose_instance(struct trial *trial, bool fresh)
{
    struct member *instance = find_free_instance(trial, fresh);
    if (!instance && trial->holds.count)
        trial_stop(trial, TRIAL_MISSED, "an instance died while another was held");
    else if (!instance && fill(trial, 1))
        instance = find_free_instance(trial, fresh);
    if (instance)
        saboteur_watch(&trial->rig->saboteur, instance->family);
    return instance;
}

static void init(struct trial *trial, struct rig *rig, json_t *values)
{
    *trial = (struct trial){
        .rig = rig, .values = values, .keys = json_object(), .markers = json_object()};
}

void trial_init_aside(struct trial *aside, const struct trial *trial)
{
    init(aside, trial->rig, json_incref(trial->values));
    aside->is_aside = true;
}

/* A first request connects, compiles and opens files, which would throw an aim off. */
static void warm_up(const struct trial *trial, struct member *instance)
{
    for (int i = 0; i < WARM_UP_TRIES && !instance->warm && member_is_alive(instance); i++) {
        struct trial aside;
        trial_init_aside(&aside, trial);
        aside.last_instance = instance;
        const struct attempt *attempt =
            trial_send(&aside, &(struct order){.same_instance = true, .unobserved = true});
        instance->warm = attempt && attempt->meaning == MEANS_SUCCESS;
        bool gave_up = aside.state != TRIAL_RUNNING;
        trial_release(&aside);
        if (gave_up)
            return;
    }
}

/* One that an injected failure has left unable to write is replaced, once. */
static bool warm_all(struct trial *trial, size_t instances)
{
    const struct list *all = &trial->rig->world->instances;
    for (int round = 0; fill(trial, instances); round++) {
        struct member *broken = NULL;
        for (size_t i = 0; i < all->count && !broken; i++) {
            warm_up(trial, all->items[i]);
            broken = ((struct member *)all->items[i])->warm ? NULL : all->items[i];
        }
        if (!broken)
            return true;
        if (trial->rig->is_wedged && (!trial->rig->was_disturbed || round))
            return stop_as_hung(trial);
        trial->rig->is_wedged = false; /* what hung is about to be replaced */
        if (round == (int)instances + 1 || !broken->family) {
            member_blame(broken, "the server no longer accepts a plain write", &trial->reason);
            return trial_abandon(trial, &trial->reason);
        }
        family_kill(broken->family);
    }
    return false;
}

bool trial_begin(struct trial *trial, struct rig *rig, size_t instances, bool warm)
{
    init(trial, rig, json_pack("{so}", "trial.uuid", dice_uuid(&rig->dice)));
    const json_t *before_each = json_object_get(rig->settings, "before_each");
    bool ready = fill(trial, instances) && session_refresh(trial) &&
                 session_run(trial, "before_each", before_each, (struct view){0}, trial->values);
    struct dice trunk = dice_branch(&rig->dice); /* who is cold depends on this worker's past */
    ready = ready && (!(warm || rig->was_disturbed) || warm_all(trial, instances));
    rig->dice = trunk;
    return ready;
}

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

enum waited trial_wait(struct trial *trial, bool (*is_done)(void *), void *context, bool may_stall)
{
    struct rig *rig = trial->rig;
    bool stalls = may_stall || trial->holds.count;
    struct waiting waiting = {trial, is_done, context};
    /* Watching the world sleep costs time. A trace needs it, to learn how long a write idles. */
    bool is_traced = rig->saboteur.target && rig->saboteur.aim.fault == FAULT_TRACE;
    int64_t patience = stalls ? patience_ms(trial) : is_traced ? INT32_MAX : 0;
    struct wait wait = {serve_and_ask, &waiting, rig->world->timeout_ms, patience, 0};
    enum waited waited = loop_wait(rig->loop, &wait);
    trial->idle_ms = wait.idle_ms;
    if (waited == WAIT_STOPPED)
        trial_stop(trial, TRIAL_INCONCLUSIVE, "the run was stopped");
    if (waited == WAIT_TIMED_OUT)
        stop_as_hung(trial);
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

static void end_faults(struct trial *trial)
{
    saboteur_disarm(&trial->rig->saboteur);
    trial->rig->saboteur.outage = NULL;
    provider_answer_next(trial->rig->world->provider, PROVIDER_SUCCEEDS);
    trial_let_all_go(trial);
}

static void judge(struct trial *trial)
{
    const struct rig *rig = trial->rig;
    struct span lease = facts_lease(rig->settings, rig->facts);
    struct terms terms = {rig->settings, lease.least_ms, lease.past_ms};
    /* A lease that was only timed is no promise, so it does not cover a jump to near its end. It
     * has a floor, or a server that never excludes would set its own terms. */
    if (!json_object_get(rig->settings, "lease"))
        terms.live_ms = lease.least_ms / 2 > LEAST_LEASE_MS ? lease.least_ms / 2 : LEAST_LEASE_MS;

    struct list expected = trial->findings;
    trial->findings = (struct list){0};
    rules_judge(&trial->history, &terms, &trial->findings);
    list_foreach (struct finding, unmet, &expected) {
        struct finding *copy = findings_add(&trial->findings, unmet->rule, unmet->line, unmet->note,
                                            "%s", unmet->message);
        if (copy)
            copy->rests_on_clock = unmet->rests_on_clock;
    }
    findings_release(&expected);
}

/* With a finding in hand and nothing to follow, one that waits for an editor need not be heard. */
static bool await_the_rest(struct trial *trial)
{
    if (!trial->rig->is_hasty || !trial->findings.count)
        return trial_await_all(trial);
    enum waited waited = trial_wait(trial, trial_is_answered, trial, true);
    trial_settle(trial);
    return waited == WAIT_DONE || waited == WAIT_STALLED;
}

static void count_and_judge(struct trial *trial)
{
    /* From here on the trial runs again, so that only what goes wrong now can stop it. */
    struct trial ended = *trial;
    trial->state = TRIAL_RUNNING;
    trial->is_ending = true;
    /* Until `control` has shown that effects can be seen, a count that it doubts proves nothing. */
    bool is_blind =
        ended.state == TRIAL_INCONCLUSIVE && !json_object_get(trial->rig->facts, "weights");
    if (await_the_rest(trial) && !is_blind && tally_count(trial) && doubt_absent_effects(trial)) {
        judge(trial);
        doubt_the_clock(trial);
    } else {
        findings_release(&trial->findings);
    }
    if (trial->state == TRIAL_RUNNING || ended.state == TRIAL_INCONCLUSIVE) {
        trial->state = ended.state;
        trial->reason = ended.reason;
        trial->advice = ended.advice;
    }
}

void trial_finish(struct trial *trial)
{
    struct error error;
    end_faults(trial);
    if (trial->state != TRIAL_INAPPLICABLE && !trial->rig->is_wedged)
        count_and_judge(trial);
    /* What a server does once its store has died is not what the scenario asked about. */
    if (!world_is_whole(trial->rig->world, &error)) {
        findings_release(&trial->findings);
        trial->state = TRIAL_INCONCLUSIVE;
        trial->reason = error;
        trial->advice = NULL;
        trial->rig->is_wedged = true;
    }
    if (trial->rig->is_wedged)
        stop_as_hung(trial); /* it may have been a trial aside that hung */
}

void trial_release(struct trial *trial)
{
    struct rig *rig = trial->rig;
    if (!trial->is_aside)
        end_faults(trial);
    editors_release(trial);
    tally_release(trial);
    history_release(&trial->history);
    findings_release(&trial->findings);
    if (trial->pin_ms)
        world_jump(rig->world, 0, &trial->reason);
    if (trial->landings)
        world_settle(rig->world);
    if (rig->world->instance_env && !trial->is_aside)
        world_restart(rig->world, 0, NULL, &trial->reason);
    if (trial->broke_calls) {
        rig->was_disturbed = true;
        list_foreach (struct member, instance, &rig->world->instances)
            instance->warm = false;
    }
    json_decref(trial->expectations);
    json_decref(trial->values);
    json_decref(trial->keys);
    json_decref(trial->markers);
    free(trial->where);
}
