#include "harness/world/member.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/drivers/command.h"
#include "harness/drivers/mcp_stdio.h"
#include "harness/input/template.h"
#include "harness/process/port.h"
#include "harness/supervisor/guard.h"
#include "harness/world/call.h"
#include "harness/world/faketime.h"

#include <stdlib.h>
#include <unistd.h>

enum { LONGEST_PAUSE_MS = 50 };

static bool add_port(struct member *member, const char *name, struct error *error)
{
    struct port *port = port_reserve();
    if (!port)
        return error_set(error, "no loopback port is free");
    char *placeholder = name ? text_format("port.%s", name) : text_copy("port");
    json_object_set_new(member->values, placeholder, json_integer(port->number));
    list_append(&member->ports, port);
    free(placeholder);
    return true;
}

static bool add_ports(struct member *member, struct error *error)
{
    size_t i;
    json_t *name;
    if (!add_port(member, NULL, error))
        return false;
    json_array_foreach (json_object_get(member->settings, "ports"), i, name)
        if (!add_port(member, json_string_value(name), error))
            return false;
    member->origin = text_format("http://127.0.0.1:%d", member_port(member));
    return true;
}

static int open_log(struct world *world, struct member *member, const char *name)
{
    char *path = log_path(world->logs, name);
    int fd = log_open(&member->log, world->loop, path);
    free(path);
    return fd;
}

static bool launch(struct world *world, struct member *member, const char *name,
                   const json_t *extra_env, struct error *error)
{
    const json_t *settings = member->settings;
    char *command = template_fill(member_text(settings, "run"), member->values, LANDS_SHELL, error);
    json_t *env = command ? fill_environment(settings, member->values, error) : NULL;
    if (env) {
        json_object_update(env, (json_t *)extra_env);
        faketime_add_to(world->faketime, env, settings == world->server);
        list_foreach (struct port, port, &member->ports)
            guard_allow_port(loop_supervisor(world->loop), port->number);
        int log = open_log(world, member, name);
        struct launch how = {name,
                             command,
                             world->target->folder,
                             env,
                             -1,
                             log,
                             log,
                             member_flag(settings, "unprivileged"),
                             ROLE_PROGRAM};
        if (member_is(settings, "mcp", "stdio"))
            member->stdio = mcp_stdio_new(world->loop, &how.input, &how.output);
        member->family = family_start(loop_supervisor(world->loop), &how, error);
        if (member->family)
            member->family->is_starting = true;
        if (member->family && json_object_get(settings, "task_limit"))
            member->family->task_limit = (int)member_integer(settings, "task_limit");
        if (member->stdio)
            mcp_stdio_attach(member->stdio, member->family);
        close(log);
    }
    json_decref(env);
    free(command);
    return member->family != NULL;
}

static struct member *member_new(const struct world *world, const json_t *settings)
{
    struct member *member = allocate(sizeof *member);
    member->settings = settings;
    member->values = json_copy(world->values);
    member->mcp_sessions = json_object();
    member->log.outlet.fd = -1;
    return member;
}

struct member *member_start(struct world *world, const char *name, const json_t *settings,
                            const json_t *extra_env, struct error *error)
{
    struct member *member = member_new(world, settings);
    if (add_ports(member, error) && launch(world, member, name, extra_env, error))
        return member;
    member_free(member);
    return NULL;
}

struct member *member_attach(const struct world *world, const json_t *settings)
{
    struct member *member = member_new(world, settings);
    member->origin = text_copy(member_text(settings, "url"));
    return member;
}

bool member_is_alive(const struct member *member)
{
    const struct family *family = member->family;
    if (member->stdio && mcp_stdio_has_ended(member->stdio))
        return false;
    /* Untraced, a daemon that has left its process group cannot be told from a clean exit. */
    return !family || family_is_alive(family) ||
           (!supervisor_traces(family->supervisor) && !family->dying && family->status == 0);
}

int member_port(const struct member *member)
{
    return (int)member_integer(member->values, "port");
}

bool member_blame(struct member *member, const char *what, struct error *error)
{
    struct buffer message = {0};
    buffer_printf(&message, "%s", what);
    if (member->family && member->family->leader_ended && !member->family->has_overrun &&
        !member_is_alive(member)) {
        char *ending = describe_exit(member->family->status);
        buffer_printf(&message, ": it %s", ending);
        free(ending);
    }
    if (member->family) {
        buffer_printf(&message, ". The end of its log:");
        log_quote(&member->log, &message);
    }
    error_set(error, "%s", message.data);
    buffer_release(&message);
    return false;
}

/* `why` is left saying what stands in the way. */
static bool is_ready(struct world *world, struct member *member, int64_t limit_ms,
                     struct error *why)
{
    const json_t *ready = json_object_get(member->settings, "ready");
    if (member->stdio && !mcp_stdio_greet(member->stdio, limit_ms, why))
        return false;
    bool uses_port = member->family && !member->stdio && !json_object_get(ready, "run");
    if (uses_port && !port_accepts(member_port(member)))
        return error_set(why, "nothing listens on its {{port}}, %d", member_port(member));
    if (!ready)
        return true;
    struct exchange *exchange = call_start(world, member, ready, member->values, why);
    struct wait wait = {.is_done = exchange_is_done, .context = exchange, .limit_ms = limit_ms};
    if (exchange && loop_wait(world->loop, &wait) != WAIT_DONE)
        exchange_finish(exchange, "no answer");
    bool succeeded = exchange && call_succeeded(ready, &exchange->answer, why);
    exchange_free(exchange);
    return succeeded;
}

bool member_await_ready(struct world *world, struct member *member, struct error *error)
{
    int64_t limit_ms = member_integer(world->server, "start_timeout");
    int64_t started = monotonic_ms();
    struct error why = {""};
    while (member_is_alive(member) && !loop_is_stopping(world->loop)) {
        int64_t spent = monotonic_ms() - started;
        if (spent >= limit_ms)
            break;
        if (is_ready(world, member, limit_ms - spent, &why))
            return true;
        int64_t pause_ms = 1 + spent / 20;
        loop_wait(
            world->loop,
            &(struct wait){.limit_ms = pause_ms < LONGEST_PAUSE_MS ? pause_ms : LONGEST_PAUSE_MS});
    }
    const char *name = member->family ? member->family->name : member->origin;
    loop_settle(world->loop);
    if (member->family && member->family->has_overrun)
        error_set(error, "%s", supervisor_overrun(loop_supervisor(world->loop)));
    else if (member->stdio && mcp_stdio_offence(member->stdio))
        error_set(error, "%s", mcp_stdio_offence(member->stdio));
    else if (member_is_alive(member))
        error_set(error, "%s was not ready within %s, the `start_timeout`: %s", name,
                  duration_format(limit_ms).text, why.text);
    else
        error_set(error, "%s did not start", name);
    return member_blame(member, error->text, error);
}

void member_free(struct member *member)
{
    if (!member)
        return;
    pid_t leader = member->family ? member->family->leader : 0;
    bool traced = leader && supervisor_traces(member->family->supervisor);
    family_free(member->family);
    if (leader && !traced)
        faketime_clean_up_after(leader);
    mcp_stdio_free(member->stdio);
    json_decref(member->mcp_sessions);
    log_close(&member->log);
    list_release(&member->ports, port_free);
    json_decref(member->values);
    free(member->origin);
    free(member);
}
