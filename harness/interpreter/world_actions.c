#include "harness/interpreter/world_actions.h"

#include "harness/base/json.h"
#include "harness/interpreter/expect.h"
#include "harness/interpreter/points.h"
#include "harness/trial/crowd.h"
#include "harness/trial/editors.h"
#include "harness/trial/feigned_kills.h"
#include "harness/trial/holds.h"
#include "harness/trial/power.h"
#include "harness/trial/services.h"
#include "harness/trial/session.h"
#include "harness/trial/tally.h"
#include "harness/trial/waits.h"
#include "harness/world/call.h"
#include "harness/world/provider.h"

#include <stdlib.h>
#include <string.h>

static bool shows(const struct answer *answer, const json_t *value)
{
    char *text = json_to_text(value);
    bool found = memmem(buffer_text(&answer->body), answer->body.size, text, strlen(text));
    free(text);
    return found;
}

static bool call_delete(struct trial *trial, const json_t *calls, const struct attempt *first)
{
    struct operation *operation = first->operation;
    struct error error;
    if (!call_capture(json_object_get(trial->executor->settings, "write"), &first->exchange->answer,
                      operation->values, &error))
        return trial_abandon(trial, CODE_CALL_FAILED, &error);
    operation->deleted = true;
    history_tell(&trial->history, NULL, "what %s created is deleted", first->name);
    history_note(&trial->history, (struct incident){.kind = INCIDENT_DELETE});
    struct call_context context = {operation->tenant, operation->values};
    return session_run(trial, "delete", calls, context, operation->values) && tally_rebase(trial);
}

static bool call_purge(struct trial *trial, const json_t *calls)
{
    list_foreach (struct operation, operation, &trial->history.operations)
        operation->ended = true;
    history_tell(&trial->history, NULL, "the tenant's scope is purged");
    history_note(&trial->history, (struct incident){.kind = INCIDENT_PURGE});
    return session_run(trial, "purge", calls, (struct call_context){0}, trial->values) &&
           tally_rebase(trial);
}

static void inspect_export(struct trial *trial, const struct answer *answer,
                           const struct operation *operation)
{
    if (shows(answer, operation->key))
        findings_add(&trial->findings, RULE_ISOLATED, NULL, history_last_line(&trial->history),
                     SYMPTOM_KEY_EXPORTED, "the export gives away an idempotency key");
    else if (!shows(answer, json_object_get(operation->values, "marker")))
        trial_give_up(trial, CODE_CALL_FAILED, NULL,
                      "`export` does not show the write either, so a key could hide in it");
}

static bool call_and_inspect(struct trial *trial, const char *name, const json_t *call,
                             const struct attempt *first)
{
    struct exchange *exchange = session_ask(trial, call, (struct call_context){0});
    struct error error;
    if (!exchange)
        return trial_yield_to(trial, name);
    history_tell(&trial->history, NULL, "`%s` is read", name);
    bool succeeded = call_succeeded(call, &exchange->answer, &error);
    if (!succeeded && text_is(name, "capability") && answer_is_ok(&exchange->answer))
        findings_add(&trial->findings, RULE_DIALECT, NULL, history_last_line(&trial->history),
                     SYMPTOM_NOT_ADVERTISED, "the feature is not advertised: %s", error.text);
    else if (!succeeded)
        trial_give_up(trial, CODE_CALL_FAILED, NULL, "`%s` failed: %s", name, error.text);
    else if (first)
        inspect_export(trial, &exchange->answer, first->operation);
    exchange_free(exchange);
    return true;
}

static bool call_own(struct trial *trial, const struct action *action, const json_t *call)
{
    const char *name = action->name;
    struct exchange *exchange = session_ask(trial, call, (struct call_context){0});
    struct error error;
    if (!exchange)
        return trial_yield_to(trial, name);
    history_tell(&trial->history, NULL, "`%s` is called", name);
    history_note(&trial->history, (struct incident){.kind = INCIDENT_CALL});
    /* What a request is told is for `says` to judge, a refusal too. */
    bool is_judged = action->expects.says && !exchange->answer.failure;
    if (is_judged || call_succeeded(call, &exchange->answer, &error))
        expect_words(trial, action, name, &exchange->answer, history_last_line(&trial->history));
    else
        trial_give_up(trial, CODE_CALL_FAILED, NULL, "`%s` failed: %s", name, error.text);
    exchange_free(exchange);
    return true;
}

static bool make_call(struct trial *trial, const struct action *action)
{
    const char *name = action->name;
    const json_t *call = json_object_get(trial->executor->settings, name);
    const struct attempt *first =
        trial->history.attempts.count ? trial->history.attempts.items[0] : NULL;
    if (!session_refresh(trial))
        return false;
    if (text_starts(name, "calls."))
        return call_own(trial, action, call);
    if (text_is(name, "purge"))
        return call_purge(trial, call);
    if (text_is(name, "capability"))
        return call_and_inspect(trial, name, call, NULL);
    if (!first)
        return trial_give_up(trial, CODE_NOT_REACHED, NULL, "`call: %s` must follow a write", name);
    return text_is(name, "delete") ? call_delete(trial, call, first)
                                   : call_and_inspect(trial, name, call, first);
}

bool play_call(struct trial *trial, const struct action *action)
{
    trial->is_in_call = true;
    bool going = make_call(trial, action);
    trial->is_in_call = false;
    return going;
}

static bool restart_instances(struct trial *trial, struct release release)
{
    struct world *world = trial->executor->world;
    const char *zone = member_text(release.env, "TZ");
    struct error error;
    if (trial->holds.count)
        return trial_give_up(trial, CODE_NOT_REACHED, NULL,
                             "`restart` cannot follow a hold that is not released");
    if (release.is_previous && world->release.is_previous && !trial->history.attempts.count) {
        history_tell(&trial->history, NULL, "the previous release runs");
        return true;
    }
    bool goes_back = release.is_previous && !world->release.is_previous;
    history_tell(&trial->history, NULL, "every instance is killed and started again%s%s%s",
                 release.is_previous          ? ", from the previous release"
                 : world->release.is_previous ? ", from this release"
                                              : "",
                 zone ? ", with TZ=" : "", zone ? zone : "");
    bool is_upgrade = release.is_previous || world->release.is_previous;
    history_note(&trial->history, (struct incident){.kind = zone         ? INCIDENT_TIME_ZONE
                                                            : is_upgrade ? INCIDENT_UPGRADE
                                                                         : INCIDENT_RESTART});
    trial->may_have_lost = true;
    if (world_restart(world, 1, release, &error))
        return tally_count(trial);
    /* It has started on its own data, so it is this release's that it will not start on. */
    return goes_back ? trial_give_up(trial, CODE_OTHER_DESIGN, NULL,
                                     "the previous release does not start after this one")
                     : trial_abandon(trial, CODE_DOWN, &error);
}

bool play_restart(struct trial *trial, const struct schedule *schedule, const struct action *action)
{
    if (!feigned_kills_are_absent(trial))
        return false;
    if (action->restart == RESTART_POWER)
        return power_cut(trial);
    if (action->restart != RESTART_SERVICE)
        return restart_instances(
            trial, (struct release){action->restart == RESTART_PREVIOUS, action->env});
    const struct held *job = trial_held_job(trial);
    const char *name =
        job ? service_near(job->landed.path, job->landed.index, trial->executor->facts.keepers)
            : json_string_value(schedule->each);
    struct program *service = world_find_service(trial->executor->world, name);
    if (!service)
        return trial_stop(trial, TRIAL_MISSED, "no job is held beside a call to a service");
    if (!trial_restart_service(trial, service))
        return false;
    trial_settle(trial);
    return trial->holds.count || tally_count(trial);
}

bool play_lag(struct trial *trial, const struct action *action)
{
    if (action->begins)
        trial_begin_lag(trial);
    return action->begins || trial_end_lag(trial);
}

bool play_crowd(struct trial *trial, const struct action *action)
{
    int64_t promised = trial->executor->promises.crowd;
    return crowd_send(trial, action->number ? action->number : promised ? promised : USUAL_CROWD);
}

bool play_outage(struct trial *trial, const struct schedule *schedule, const struct action *action)
{
    struct injector *injector = &trial->executor->injector;
    const char *destination = json_string_value(schedule->each);
    bool begins = action->begins;
    history_tell(&trial->history, NULL, "%s is %s", destination, begins ? "out of reach" : "back");
    timeline_locate(&trial->history.timeline, (struct lanes){.store = destination});
    injector->outage = begins ? destination : NULL;
    trial->broke_calls = trial->has_failure = true;
    if (begins) {
        history_note(&trial->history, (struct incident){.kind = INCIDENT_OUTAGE});
        injector->hits = 0;
        return true;
    }
    if (!injector->hits)
        return trial_give_up(trial, CODE_NO_WINDOW, NULL, "a retry does not call %s", destination);
    trial->landings++;
    return trial_await_all(trial) && tally_count(trial);
}

bool play_provider(struct trial *trial, const struct action *action)
{
    int status = (int)action->number;
    if (status)
        history_tell(&trial->history, NULL, "the provider will turn the next call away with %d",
                     status);
    else
        history_tell(&trial->history, NULL,
                     "the provider will apply the next call, and drop its answer");
    timeline_locate(&trial->history.timeline, (struct lanes){.store = "provider"});
    history_note(&trial->history, (struct incident){.kind = status ? INCIDENT_PROVIDER_REFUSES
                                                                   : INCIDENT_PROVIDER_DROPS});
    provider_answer_next(trial->executor->world->provider, status ? status : PROVIDER_DROPS);
    trial->has_failure = true;
    trial->landings++;
    return true;
}

bool play_editor(struct trial *trial, const struct action *action)
{
    switch (action->does) {
    case EDITOR_ACKNOWLEDGES_AGAIN:
        return editor_end_silence(trial, action->name);
    case EDITOR_ACKNOWLEDGES_LATE:
        return editor_acknowledge_late(trial, action->name);
    case EDITOR_DISCONNECTS:
        return editor_disconnect(trial, action->name);
    default:
        return editor_connect(trial, action->name, action->does == EDITOR_CONNECTS_IN_SILENCE);
    }
}

bool play_time_out(struct trial *trial, const struct schedule *schedule,
                   const struct action *action)
{
    struct attempt *attempt = history_find_attempt(&trial->history, action->name);
    return editors_time_out(trial, attempt) &&
           expect_outcome(trial, action, attempt, schedule->any_counts);
}
