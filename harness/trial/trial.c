/* A trial's beginning and end. */
#include "harness/trial/trial.h"

#include "harness/base/json.h"
#include "harness/judge/circumstances.h"
#include "harness/judge/habits.h"
#include "harness/judge/log_lines.h"
#include "harness/supervisor/placement.h"
#include "harness/trial/availability.h"
#include "harness/trial/certificates.h"
#include "harness/trial/editors.h"
#include "harness/trial/feigned_kills.h"
#include "harness/trial/holds.h"
#include "harness/trial/instances.h"
#include "harness/trial/jobs.h"
#include "harness/trial/power.h"
#include "harness/trial/provider_calls.h"
#include "harness/trial/sanity_checks.h"
#include "harness/trial/tally.h"
#include "harness/trial/turns.h"
#include "harness/trial/waits.h"
#include "harness/world/call.h"
#include "harness/world/provider.h"
#include "harness/world/workers.h"

#include <stdarg.h>
#include <stdlib.h>

enum { LEAST_LEASE_MS = 1000 };

bool trial_stop_with(struct trial *trial, enum trial_state state, const struct remark *why)
{
    if (trial->state == TRIAL_RUNNING ||
        (state == TRIAL_INCONCLUSIVE && trial->state != TRIAL_INCONCLUSIVE)) {
        trial->state = state;
        trial->why = *why;
    }
    return false;
}

static bool stop(struct trial *trial, enum trial_state state, enum code code, const char *advice,
                 const char *format, va_list arguments)
{
    struct remark why;
    char *reason = text_vformat(format, arguments);
    remark_set(&why, code, advice, "%s", reason);
    free(reason);
    return trial_stop_with(trial, state, &why);
}

bool trial_stop(struct trial *trial, enum trial_state state, const char *format, ...)
{
    static const enum code codes[TRIAL_INCONCLUSIVE] = {[TRIAL_WAITED] = CODE_NO_WINDOW,
                                                        [TRIAL_MISSED] = CODE_FAULT_MISSED,
                                                        [TRIAL_INTERFERED] = CODE_FAULT_MISSED,
                                                        [TRIAL_UNTRIED] = CODE_NOT_REACHED,
                                                        [TRIAL_UNCOUNTED] = CODE_OTHER_DESIGN};
    va_list arguments;
    va_start(arguments, format);
    stop(trial, state, codes[state], NULL, format, arguments);
    va_end(arguments);
    return false;
}

bool trial_give_up(struct trial *trial, enum code code, const char *advice, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    stop(trial, code_is_skip(code) ? TRIAL_INAPPLICABLE : TRIAL_INCONCLUSIVE, code, advice, format,
         arguments);
    va_end(arguments);
    return false;
}

bool trial_abandon(struct trial *trial, enum code code, const struct error *error)
{
    return trial_give_up(trial, code, NULL, "%s", error->text);
}

static void init(struct trial *trial, struct executor *executor, json_t *values)
{
    *trial = (struct trial){.executor = executor,
                            .values = values,
                            .keys = json_object(),
                            .markers = json_object(),
                            .swept_at = NO_INDEX};
}

void trial_init_aside(struct trial *aside, const struct trial *trial)
{
    init(aside, trial->executor, json_incref(trial->values));
    aside->is_aside = true;
}

bool trial_begin(struct trial *trial, struct executor *executor, size_t instances, bool warm)
{
    init(trial, executor, json_pack("{so}", "trial.uuid", rng_uuid(&executor->rng)));
    trial->instances = instances;
    if (!trial_prepare_instances(trial, instances, warm))
        return false;
    supervisor_gather(loop_supervisor(executor->loop));
    provider_forget_requests(executor->world->provider);
    trial->history.transcript = &executor->world->transcript;
    transcript_start(trial->history.transcript);
    return true;
}

static void end_faults(struct trial *trial)
{
    injector_disarm(&trial->executor->injector);
    trial->executor->injector.outage = NULL;

    provider_answer_next(trial->executor->world->provider, PROVIDER_SUCCEEDS);
    injector_end_lag(&trial->executor->injector);
    power_release(trial);
    trial_unleash(trial);
    injector_open_gate(&trial->executor->injector);
    trial_let_all_go(trial);
}

static struct terms terms_of(const struct trial *trial)
{
    const struct executor *executor = trial->executor;
    struct span lease = facts_lease(&executor->promises, &executor->facts);
    bool is_declared = executor->promises.lease.kind != BOUNDS_UNKNOWN;
    struct terms terms = {executor->settings, lease.least_ms, lease.past_ms,
                          .may_only_bind = !is_declared && !lease.least_ms};
    const struct takeover *takeover = &executor->facts.takeover;
    terms.spares_living_ms = takeover->none.code ? INT64_MAX : takeover->after_ms;
    /* A lease that was only timed is no promise, so it does not cover a jump to near its end. It
     * has a floor, or a server that never excludes would set its own terms. */
    if (!is_declared)
        terms.live_ms = lease.least_ms / 2 > LEAST_LEASE_MS ? lease.least_ms / 2 : LEAST_LEASE_MS;
    return terms;
}

static void judge(struct trial *trial)
{
    struct terms terms = terms_of(trial);
    struct list expected = trial->findings;
    trial->findings = (struct list){0};
    rules_judge(&trial->history, &terms, &trial->findings);
    findings_append(&trial->findings, &expected);
}

/* With a finding in hand and nothing to follow, one that waits for an editor need not be heard. */
static bool await_the_rest(struct trial *trial)
{
    if (!trial->executor->fails_fast || !trial->findings.count)
        return trial_await_all(trial);
    enum waited waited = trial_wait(trial, trial_is_answered, trial, true);
    trial_settle(trial);
    return waited == WAIT_DONE || waited == WAIT_STALLED;
}

static bool may_rest_on_effects(const struct finding *finding)
{
    return !finding->needs_no_count;
}

/* Whether nothing can have changed since effects were last counted. */
static bool is_counted(const struct trial *trial)
{
    const struct executor *executor = trial->executor;
    return trial->counted == trial->history.now && executor->facts.quiet &&
           !executor->world->workers.count && !json_object_get(executor->settings, "settle");
}

static void count_and_judge(struct trial *trial)
{
    /* From here on the trial runs again, so that only what goes wrong now can stop it. */
    enum trial_state state = trial->state;
    struct remark why = trial->why;
    trial->state = TRIAL_RUNNING;
    trial->is_ending = true;
    /* Until `control` has shown that effects can be seen, a count that it doubts proves nothing. */
    bool is_blind = state == TRIAL_INCONCLUSIVE && !trial->executor->facts.weights;
    if (await_the_rest(trial) && !is_blind && (is_counted(trial) || tally_count(trial)) &&
        sanity_check_absent_effects(trial)) {
        judge(trial);
        sanity_check_clock(trial);
    } else {
        findings_drop(&trial->findings, may_rest_on_effects);
    }
    provider_calls_judge(trial);
    if (trial->state == TRIAL_RUNNING || state == TRIAL_INCONCLUSIVE) {
        trial->state = state;
        trial->why = why;
    }
}

static void gather_evidence(struct trial *trial)
{
    const struct executor *executor = trial->executor;
    struct terms terms = terms_of(trial);
    int64_t kept_ms = facts_retention(&executor->promises, &executor->facts).least_ms;
    circumstances_note(&trial->findings, &trial->history, &terms, kept_ms);
    if (trial->state == TRIAL_RUNNING || trial->state == TRIAL_DONE || trial->state == TRIAL_WAITED)
        trial->habits = habits_observe(&trial->history, executor->settings);
}

/* Only a finding shows its timeline, so no other trial spends time on this. */
static void complete_timeline(struct trial *trial)
{
    struct history *history = &trial->history;
    if (!trial->findings.count || !history->transcript)
        return;
    /* A command that is the subject runs afresh for each attempt, so it has no instances. */
    if (!world_has_no_server(trial->executor->world))
        history_locate_requests(history);
    transcript_turn_page(history->transcript);
    log_lines_choose(history, trial->executor->settings);
    transcript_stop(history->transcript);
}

void trial_finish(struct trial *trial)
{
    struct remark why;
    if (!trial->executor->world)
        return; /* it could not be replaced */
    end_faults(trial);
    if (trial->state != TRIAL_INAPPLICABLE && !trial->is_void && !trial->executor->is_wedged)
        count_and_judge(trial);
    /* What a server does once its store has died is not what the scenario asked about. */
    if (!executor_world_is_whole(trial->executor, &why)) {
        findings_release(&trial->findings);
        trial->state = TRIAL_INCONCLUSIVE;
        trial->why = why;
        trial->executor->is_wedged = true;
    }
    if (trial->executor->is_wedged)
        trial_stop_as_hung(trial); /* it may have been a trial aside that hung */
    certificates_excuse_trial(trial);
    gather_evidence(trial);
    complete_timeline(trial);
}

/* Puts the clock and the instances' environment back as the next trial expects them. */
static void restore_world(const struct trial *trial)
{
    struct world *world = trial->executor->world;
    struct error ignored;
    if (trial->pin_ms)
        world_jump(world, 0, &ignored);
    if (trial->landings)
        world_settle(world);
    workers_drop_copies(world);
    list_foreach (struct program, worker, &world->workers)
        if (worker->has_dead_connection && !trial->executor->is_wedged &&
            !trial->executor->is_used_up)
            worker_restart(world, worker, &ignored);
    trial_end_leavers(trial);
    if (world->release.env || world->release.is_previous)
        world_restart(world, 0, (struct release){0}, &ignored);
}

void trial_release(struct trial *trial)
{
    bool has_own_world = !trial->is_aside && trial->executor->world;
    if (has_own_world) {
        end_faults(trial);
        transcript_stop(&trial->executor->world->transcript);
        feigned_kills_end(trial);
        trial_suspect_instances(trial);
        trial->executor->is_used_up |= certificates_need_new_world(trial->executor->world);
    }
    injector_set_marks(&trial->executor->injector, NULL, NULL);
    turns_release(trial);
    editors_release(trial);
    tally_release(trial);
    history_release(&trial->history);
    findings_release(&trial->findings);
    if (has_own_world)
        restore_world(trial);
    json_decref(trial->expectations);
    json_decref(trial->habits);
    json_decref(trial->values);
    json_decref(trial->keys);
    json_decref(trial->markers);
    free(trial->where);
    free(trial->place);
}
