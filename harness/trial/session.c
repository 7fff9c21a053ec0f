#include "harness/trial/session.h"

#include "harness/base/json.h"
#include "harness/drivers/command.h"
#include "harness/input/template.h"
#include "harness/trial/availability.h"
#include "harness/trial/holds.h"
#include "harness/trial/instances.h"
#include "harness/trial/server_errors.h"
#include "harness/trial/waits.h"
#include "harness/world/call.h"

#include <stdlib.h>

enum { TRIES_AFTER_FAILURES = 8 };

/* A tenant that names a token not yet captured is left out: `setup` may be about to fetch it. */
static void add_tenant(json_t *values, const json_t *template)
{
    struct error ignored;
    json_t *tenant = template ? template_fill_json(template, values, &ignored) : NULL;
    const char *name;
    json_t *value;
    json_object_foreach (tenant, name, value)
        json_object_update_new(values, json_pack("{s+O}", "tenant.", name, value));
    if (!json_is_object(tenant))
        json_object_set(values, "tenant", tenant);
    json_decref(tenant);
}

json_t *session_values(struct trial *trial, const struct program *instance,
                       struct call_context context)
{
    const json_t *tenants = json_object_get(trial->executor->settings, "tenants");
    json_t *values = json_copy(instance->values);
    json_object_update(values, trial->executor->captured);
    json_object_update(values, trial->values);
    add_tenant(values, json_array_get(tenants, context.tenant ? context.tenant - 1 : 0));
    json_object_update(values, context.values);
    return values;
}

void session_rotate(const struct trial *trial, json_t *values)
{
    add_tenant(values, json_object_get(trial->executor->settings, "rotated"));
}

/* A slow call cannot be told from one that waits for the hold, except by waiting for it. */
static bool await_call(struct trial *trial, struct exchange *exchange)
{
    if (!trial->is_in_call || !trial->holds.count)
        return trial_wait(trial, exchange_is_done, exchange, false) == WAIT_DONE;
    return trial_wait_in_full(trial, exchange_is_done, exchange) == WAIT_DONE ||
           trial_stop(trial, TRIAL_UNTRIED, "a `call` does not end while a request is held");
}

static struct exchange *ask_once(struct trial *trial, const json_t *call,
                                 struct call_context context)
{
    struct executor *executor = trial->executor;
    struct program *instance = trial_choose_instance(trial, false);
    if (!instance)
        return NULL;
    struct error error;
    json_t *values = session_values(trial, instance, context);
    struct exchange *exchange = call_start(executor->world, instance, call, values, &error);
    json_decref(values);
    if (!exchange) {
        trial_abandon(trial, CODE_CALL_FAILED, &error);
        return NULL;
    }
    if (executor->injector.contacts && member_text(call, "run"))
        injector_watch(&executor->injector, command_tree(exchange));
    trial->asked = instance->tree ? instance->tree->leader : 0;
    executor->injector.asked = instance->tree;
    bool has_ended = await_call(trial, exchange);
    executor->injector.asked = NULL;
    if (has_ended)
        return exchange;
    exchange_free(exchange);
    return NULL;
}

struct exchange *session_ask(struct trial *trial, const json_t *call, struct call_context context)
{
    /* Each connection that we broke may cost the server one request before it is replaced. */
    int tries = trial->broke_calls || trial->executor->was_disturbed ? TRIES_AFTER_FAILURES : 1;
    struct exchange *exchange = ask_once(trial, call, context);
    while (exchange && (exchange->answer.failure || exchange->answer.status >= 500)) {
        if (!--tries && trial_replace_disabled(trial))
            tries = TRIES_AFTER_FAILURES;
        if (!tries)
            break;
        exchange_free(exchange);
        world_settle(trial->executor->world);
        exchange = ask_once(trial, call, context);
    }
    return exchange;
}

static bool run_one(struct trial *trial, const char *setting, const json_t *call,
                    struct call_context context, json_t *captures)
{
    struct error error;
    struct exchange *exchange = session_ask(trial, call, context);
    if (!exchange)
        return trial_yield_to(trial, setting);
    bool done = call_succeeded(call, &exchange->answer, &error) &&
                call_capture(call, &exchange->answer, captures, &error);
    if (!done)
        trial_add_log_to_reason(trial, trial->asked, &exchange->answer, &error);
    exchange_free(exchange);
    return done || trial_give_up(trial, CODE_CALL_FAILED, NULL, "a `%s` step failed: %s", setting,
                                 error.text);
}

bool session_run(struct trial *trial, const char *setting, const json_t *calls,
                 struct call_context context, json_t *captures)
{
    size_t i;
    json_t *call;
    json_array_foreach (calls, i, call)
        if (!run_one(trial, setting, call, context, captures))
            return false;
    /* What they set off in the background must not be taken for the write's own steps. */
    if (json_array_size(calls))
        world_settle(trial->executor->world);
    return true;
}

static bool headers_use(json_t *settings, const char *name)
{
    const char *key;
    size_t i;
    json_t *value;
    json_array_foreach (settings, i, value)
        if (headers_use(value, name))
            return true;
    json_object_foreach (settings, key, value)
        if (text_is(key, "headers") ? template_uses(value, name) : headers_use(value, name))
            return true;
    return false;
}

/* Only logins run again. A call that made a parent object would move the write to another. */
static bool is_login(const json_t *settings, const json_t *call)
{
    const char *name;
    json_t *source;
    json_object_foreach (json_object_get(call, "capture"), name, source)
        if (template_uses(json_object_get(settings, "tenants"), name) ||
            template_uses(json_object_get(settings, "rotated"), name) ||
            headers_use((json_t *)settings, name))
            return true;
    return false;
}

/* Tells the first instance from its replacement. It is 0 while there is none of ours alive. */
static pid_t first_instance_id(const struct world *world)
{
    const struct program *first = world->instances.count ? world->instances.items[0] : NULL;
    return first && first->tree && program_is_alive(first) ? first->tree->leader : 0;
}

static bool is_due(const struct executor *executor, const json_t *call, const json_t *last_run)
{
    if (!last_run)
        return true;
    if (executor->facts.forgets_logins && is_login(executor->settings, call) &&
        first_instance_id(executor->world) != member_integer(last_run, "instance"))
        return true;
    if (json_object_get(call, "lasts"))
        return world_now_ms(executor->world) - member_integer(last_run, "now") >=
               member_integer(call, "lasts") * 8 / 10;
    return executor->world->ahead_ms != member_integer(last_run, "ahead") &&
           is_login(executor->settings, call);
}

bool session_refresh(struct trial *trial)
{
    struct executor *executor = trial->executor;
    size_t i;
    json_t *call;
    json_array_foreach (json_object_get(executor->settings, "setup"), i, call) {
        if (!is_due(executor, call, json_array_get(executor->setup_runs, i)))
            continue;
        if (!run_one(trial, "setup", call, (struct call_context){0}, executor->captured))
            return false;
        json_array_remove(executor->setup_runs, i);
        json_array_insert_new(executor->setup_runs, i,
                              json_pack("{sIsIsi}", "now",
                                        (json_int_t)world_now_ms(executor->world), "ahead",
                                        (json_int_t)executor->world->ahead_ms, "instance",
                                        first_instance_id(executor->world)));
    }
    return true;
}
