#include "harness/world/program.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/drivers/command.h"
#include "harness/drivers/driver.h"
#include "harness/input/template.h"
#include "harness/process/port.h"
#include "harness/supervisor/guard.h"
#include "harness/world/call.h"
#include "harness/world/faketime.h"
#include "harness/world/scheme_probe.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_PAUSE_MS = 50, DOUBT_SCHEME_AFTER_MS = 1000 };

static bool add_port(struct program *program, const char *name, struct error *error)
{
    struct port *port = port_reserve();
    if (!port)
        return error_set(error, "no loopback port is free");
    char *placeholder = name ? text_format("port.%s", name) : text_copy("port");
    json_object_set_new(program->values, placeholder, json_integer(port->number));
    list_append(&program->ports, port);
    free(placeholder);
    return true;
}

static void set_host(struct program *program, const char *host)
{
    program->host = host;
    free(program->endpoint.address);
    program->endpoint.address = text_format("%s:%d", host, program_port(program));
}

static bool add_ports(struct program *program, struct error *error)
{
    size_t i;
    json_t *name;
    if (!add_port(program, NULL, error))
        return false;
    json_array_foreach (program->config->ports, i, name)
        if (!add_port(program, json_string_value(name), error))
            return false;
    set_host(program, "127.0.0.1");
    return true;
}

static int open_log(struct world *world, struct program *program, const char *name)
{
    char *path = log_path(world->logs, name);
    int fd = log_open(&program->log, world->loop, path);
    free(path);
    return fd;
}

/* `how` is NULL for a server that is already running. */
static void attach_driver(const struct world *world, struct program *program, struct launch *how)
{
    struct driver_setup setup = {.loop = world->loop,
                                 .program_settings = program->settings,
                                 .target_settings = world->target->settings,
                                 .timeout_ms = world->timeout_ms};
    program->driver = driver_choose(program->settings);
    program->stdio = program->driver->uses_stdio;
    if (program->driver->attach)
        program->driver_state = program->driver->attach(&setup, how);
}

/* `again` replaces the program's command, unless it is zeroed. */
static bool launch(struct world *world, struct program *program, const json_t *extra_env,
                   struct last_exec again, struct error *error)
{
    const struct program_config *config = program->config;
    struct process_tree *tree = NULL;
    char *command = template_fill(config->run, program->values, LANDS_SHELL, error);
    json_t *env = command ? fill_variables(config->env, program->values, error) : NULL;
    if (env) {
        json_object_update(env, (json_t *)extra_env);
        faketime_add_to(world->faketime, env, config->role == IS_SERVER);
        list_foreach (struct port, port, &program->ports)
            guard_allow_port(loop_supervisor(world->loop), port->number);
        int log = open_log(world, program, config->name);
        struct launch how = {.name = config->name,
                             .command = again.command ? again.command : command,
                             .folder = again.command ? again.folder : world->target->folder,
                             .env = again.command ? again.env : env,
                             .input = -1,
                             .output = log,
                             .errors = log,
                             .unprivileged = config->unprivileged,
                             .keeps_own_files = config->preset,
                             .role = ROLE_PROGRAM};
        attach_driver(world, program, &how);
        tree = process_tree_start(loop_supervisor(world->loop), &how, error);
        if (program->driver->launched)
            program->driver->launched(program->driver_state, tree);
        close(log);
    }
    json_decref(env);
    free(command);
    if (!tree)
        return false;
    process_tree_free(program->tree);
    program->tree = tree;
    if (config->role != IS_SERVICE)
        log_join(&program->log, &world->transcript,
                 (struct speaker){tree->leader, config->role == IS_WORKER ? config->name : NULL});
    tree->is_starting = true;
    tree->notes_execs = config->role == IS_SERVICE;
    tree->task_limit = config->task_limit ? (int)config->task_limit : tree->task_limit;
    return true;
}

static struct program *program_new(struct world *world, const struct program_config *config)
{
    struct program *program = allocate(sizeof *program);
    program->world = world;
    program->config = config;
    program->settings = config->settings;
    program->values = json_copy(world->values);
    program->endpoint.scheme = scheme_named(member_text(config->settings, "scheme"));
    program->log.pipe_reader.fd = -1;
    return program;
}

struct program *program_start(struct world *world, const struct program_config *config,
                              const json_t *extra_env, struct error *error)
{
    struct program *program = program_new(world, config);
    if (add_ports(program, error) &&
        launch(world, program, extra_env, (struct last_exec){0}, error))
        return program;
    program_free(program);
    return NULL;
}

bool program_restart(struct world *world, struct program *program, struct error *error)
{
    process_tree_kill(program->tree);
    log_close(&program->log);
    program->warm = program->has_dead_connection = false;
    return launch(world, program, NULL, program->tree->last_exec, error);
}

struct program *program_attach(struct world *world, const struct program_config *config)
{
    struct program *program = program_new(world, config);
    program->endpoint.address = text_copy(strstr(config->url, "://") + strlen("://"));
    program->endpoint.is_verified = true;
    program->endpoint.ca = member_text(config->settings, "ca");
    attach_driver(world, program, NULL);
    return program;
}

bool program_is_alive(const struct program *program)
{
    const struct process_tree *tree = program->tree;
    if (program->driver->has_ended && program->driver->has_ended(program->driver_state))
        return false;
    /*
     * Without ptrace, a daemon that has left its process group looks the same as a program that
     * exited with status 0. So that status counts as alive.
     */
    return !tree || process_tree_is_alive(tree) ||
           (!supervisor_traces(tree->supervisor) && !tree->dying && tree->status == 0);
}

const char *program_protocol_error(const struct program *program)
{
    const struct driver *driver = program->driver;
    if (program->wrong_scheme)
        return program->wrong_scheme;
    return driver->protocol_error ? driver->protocol_error(program->driver_state) : NULL;
}

int program_port(const struct program *program)
{
    const struct port *first = program->ports.count ? program->ports.items[0] : NULL;
    return first ? first->number : 0;
}

bool program_blame(struct program *program, const char *what, struct error *error)
{
    struct buffer message = {0};
    buffer_printf(&message, "%s", what);
    if (program->tree && program->tree->leader_ended && !program->tree->has_overrun &&
        !program_is_alive(program)) {
        char *ending = describe_exit(program->tree->status);
        buffer_printf(&message, ": it %s", ending);
        free(ending);
    }
    if (program->tree) {
        buffer_printf(&message, ". The end of its log:");
        log_quote(&program->log, &message);
    }
    error_set(error, "%s", message.data);
    buffer_release(&message);
    return false;
}

/* Whether it accepts connections on its port. If so, it is addressed where it does. */
static bool find_listener(struct program *program)
{
    const char *host = port_find_listener(program_port(program));
    if (host)
        set_host(program, host);
    return host;
}

/* Checks once. If the program is not ready, `why` says what is missing. */
static bool is_ready(struct world *world, struct program *program, struct wait *wait,
                     struct error *why)
{
    const json_t *ready = program->config->ready;
    if (program->driver->greet &&
        !program->driver->greet(program->driver_state, wait->limit_ms, why))
        return false;
    bool may_listen = program->tree && !program->stdio;
    if (may_listen && !call_is_command(ready) && !find_listener(program))
        return error_set(why, "nothing listens on its {{port}}, %d", program_port(program));
    if (!ready)
        return true;
    struct exchange *exchange = call_start(world, program, ready, program->values, why);
    wait->is_done = exchange_is_done;
    wait->context = exchange;
    if (exchange && loop_wait(world->loop, wait) != WAIT_DONE)
        exchange_finish(exchange, "no answer");
    bool succeeded = exchange && call_succeeded(ready, &exchange->answer, why);
    exchange_free(exchange);
    if (succeeded && may_listen && call_is_command(ready))
        find_listener(program);
    return succeeded;
}

/* Whether it is worth asking if a `ready` request fails for being made in the wrong scheme. */
static bool may_be_misaddressed(const struct program *program)
{
    const json_t *ready = program->config->ready;
    return program->config->role == IS_SERVER && ready && !call_is_command(ready) &&
           (!program->tree || port_accepts(program_port(program)));
}

/* `patience_ms` is as in struct wait. */
static bool poll_until_ready(struct world *world, struct program *program, int64_t patience_ms,
                             struct error *why)
{
    int64_t limit_ms = world->config.start_timeout_ms;
    int64_t started = monotonic_ms();
    int64_t idle_ms = 0;
    bool has_probed = false;
    while (program_is_alive(program) && !loop_is_stopping(world->loop)) {
        int64_t spent = monotonic_ms() - started;
        if (spent >= limit_ms || idle_ms > patience_ms)
            break;
        struct wait asking = {.limit_ms = limit_ms - spent, .patience_ms = patience_ms};
        if (is_ready(world, program, &asking, why))
            return true;
        if (!has_probed && spent >= DOUBT_SCHEME_AFTER_MS && may_be_misaddressed(program)) {
            has_probed = true;
            if (scheme_probe(program))
                break;
        }
        int64_t pause_ms = 1 + spent / 20;
        struct wait pause = {.limit_ms = pause_ms < LONGEST_PAUSE_MS ? pause_ms : LONGEST_PAUSE_MS,
                             .patience_ms = world->is_booting ? INT32_MAX : patience_ms};
        loop_wait(world->loop, &pause);
        idle_ms += patience_ms ? asking.idle_ms + pause.idle_ms : 0;
        if (world->is_booting && supervisor_traces(loop_supervisor(world->loop)))
            world->boot_idle_ms += pause.idle_ms;
    }
    return false;
}

bool program_gets_ready(struct world *world, struct program *program, int64_t patience_ms)
{
    struct error ignored;
    return poll_until_ready(world, program, patience_ms, &ignored);
}

bool program_await_ready(struct world *world, struct program *program, struct error *error)
{
    int64_t limit_ms = world->config.start_timeout_ms;
    struct error why = {""};
    int64_t patience_ms = world->is_booting ? world->patience_ms : 0;
    if (poll_until_ready(world, program, patience_ms, &why))
        return true;
    const char *name = program->tree ? program->tree->name : program->config->url;
    loop_settle(world->loop);
    if (program->tree && program->tree->has_overrun)
        error_set(error, "%s", supervisor_overrun(loop_supervisor(world->loop)));
    else if (program_protocol_error(program))
        error_set(error, "%s", program_protocol_error(program));
    else if (program_is_alive(program) && patience_ms)
        error_set(error, "%s" NOT_READY "in time: %s", name, why.text);
    else if (program_is_alive(program))
        error_set(error, "%s" NOT_READY "within %s, the `start_timeout`: %s", name,
                  duration_format(limit_ms).text, why.text);
    else
        error_set(error, "%s did not start", name);
    return program_blame(program, error->text, error);
}

void program_free(struct program *program)
{
    if (!program)
        return;
    pid_t leader = program->tree ? program->tree->leader : 0;
    bool traced = leader && supervisor_traces(program->tree->supervisor);
    process_tree_free(program->tree);
    if (leader && !traced)
        faketime_clean_up_after(leader);
    if (program->driver && program->driver->release)
        program->driver->release(program->driver_state);
    log_close(&program->log);
    list_release(&program->ports, port_free);
    json_decref(program->values);
    free(program->endpoint.address);
    free(program->wrong_scheme);
    free(program);
}
