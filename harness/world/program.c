#include "harness/world/program.h"

#include "harness/base/duration.h"
#include "harness/base/memory.h"
#include "harness/drivers/command.h"
#include "harness/drivers/driver.h"
#include "harness/input/template.h"
#include "harness/process/port.h"
#include "harness/supervisor/guard.h"
#include "harness/world/call.h"
#include "harness/world/faketime.h"

#include <stdlib.h>
#include <unistd.h>

enum { LONGEST_PAUSE_MS = 50 };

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

static bool add_ports(struct program *program, struct error *error)
{
    size_t i;
    json_t *name;
    if (!add_port(program, NULL, error))
        return false;
    json_array_foreach (program->config->ports, i, name)
        if (!add_port(program, json_string_value(name), error))
            return false;
    program->origin = text_format("http://127.0.0.1:%d", program_port(program));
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
    tree->is_starting = true;
    tree->notes_execs = config->role == IS_SERVICE;
    tree->task_limit = config->task_limit ? (int)config->task_limit : tree->task_limit;
    return true;
}

static struct program *program_new(const struct world *world, const struct program_config *config)
{
    struct program *program = allocate(sizeof *program);
    program->config = config;
    program->settings = config->settings;
    program->values = json_copy(world->values);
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

struct program *program_attach(const struct world *world, const struct program_config *config)
{
    struct program *program = program_new(world, config);
    program->origin = text_copy(config->url);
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

/* Checks once. If the program is not ready, `why` says what is missing. */
static bool is_ready(struct world *world, struct program *program, struct wait *wait,
                     struct error *why)
{
    const json_t *ready = program->config->ready;
    if (program->driver->greet &&
        !program->driver->greet(program->driver_state, wait->limit_ms, why))
        return false;
    bool uses_port = program->tree && !program->stdio && !call_is_command(ready);
    if (uses_port && !port_accepts(program_port(program)))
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
    return succeeded;
}

/* `patience_ms` is as in struct wait. */
static bool poll_until_ready(struct world *world, struct program *program, int64_t patience_ms,
                             struct error *why)
{
    int64_t limit_ms = world->config.start_timeout_ms;
    int64_t started = monotonic_ms();
    int64_t idle_ms = 0;
    while (program_is_alive(program) && !loop_is_stopping(world->loop)) {
        int64_t spent = monotonic_ms() - started;
        if (spent >= limit_ms || idle_ms > patience_ms)
            break;
        struct wait asking = {.limit_ms = limit_ms - spent, .patience_ms = patience_ms};
        if (is_ready(world, program, &asking, why))
            return true;
        int64_t pause_ms = 1 + spent / 20;
        struct wait pause = {.limit_ms = pause_ms < LONGEST_PAUSE_MS ? pause_ms : LONGEST_PAUSE_MS,
                             .patience_ms = patience_ms};
        loop_wait(world->loop, &pause);
        idle_ms += asking.idle_ms + pause.idle_ms;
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
    if (poll_until_ready(world, program, 0, &why))
        return true;
    const char *name = program->tree ? program->tree->name : program->origin;
    loop_settle(world->loop);
    if (program->tree && program->tree->has_overrun)
        error_set(error, "%s", supervisor_overrun(loop_supervisor(world->loop)));
    else if (program_protocol_error(program))
        error_set(error, "%s", program_protocol_error(program));
    else if (program_is_alive(program))
        error_set(error, "%s was not ready within %s, the `start_timeout`: %s", name,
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
    free(program->origin);
    free(program);
}
