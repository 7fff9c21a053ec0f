/* A trial's beginning and end. */
#include "harness/engine/trial.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "harness/engine/doubts.h"
#include "harness/engine/editors.h"
#include "harness/world/provider.h"

#include <stdarg.h>
#include <stdlib.h>

enum { LEAST_LEASE_MS = 1000 };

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

bool trial_stop_as_hung(struct trial *trial)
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

bool trial_begin(struct trial *trial, struct rig *rig, size_t instances, bool warm)
{
    init(trial, rig, json_pack("{so}", "trial.uuid", dice_uuid(&rig->dice)));
    const json_t *before_each = json_object_get(rig->settings, "before_each");
    bool ready = trial_fill(trial, instances) && session_refresh(trial) &&
                 session_run(trial, "before_each", before_each, (struct view){0}, trial->values);
    struct dice trunk = dice_branch(&rig->dice); /* who is cold depends on this worker's past */
    ready = ready && (!(warm || rig->was_disturbed) || trial_warm_all(trial, instances));
    rig->dice = trunk;
    return ready;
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
        trial_stop_as_hung(trial); /* it may have been a trial aside that hung */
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
