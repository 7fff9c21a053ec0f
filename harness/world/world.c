#include "harness/world/world.h"

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/drivers/http.h"
#include "harness/input/template.h"
#include "harness/supervisor/clock.h"
#include "harness/world/call.h"
#include "harness/world/faketime.h"
#include "harness/world/guard.h"
#include "harness/world/instances.h"
#include "harness/world/preset.h"
#include "harness/world/provider.h"
#include "harness/world/workers.h"

#include <dirent.h>
#include <errno.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { GRACE_MS = 3000, PREPARE_LIMIT_MS = 600000 };

bool world_is_attached(const struct world *world)
{
    return world->config.server.url;
}

struct externals target_externals(const struct target *target)
{
    struct world_config config;
    world_config_init(&config, target->settings);
    struct externals externals = world_config_externals(&config);
    world_config_release(&config);
    return externals;
}

static bool has_unprivileged_service(const struct world *world)
{
    list_foreach (const struct program_config, service, &world->config.services)
        if (service->unprivileged)
            return true;
    return false;
}

static bool make_dir(struct world *world, const char *scratch, struct error *error)
{
    world->dir = text_format("%s/XXXXXX", scratch);
    if (!mkdtemp(world->dir))
        return error_set(error, "cannot make a folder in %s: %s", scratch, strerror(errno));
    json_object_set_new(world->values, "dir", json_string_nocheck(world->dir));
    if (geteuid() != 0 || !has_unprivileged_service(world))
        return true;
    const struct passwd *nobody = getpwnam("nobody");
    return (nobody && chown(world->dir, nobody->pw_uid, nobody->pw_gid) == 0) ||
           error_set(error, "cannot give %s to the user nobody", world->dir);
}

static void publish(struct world *world, const char *service, const char *host, json_int_t port)
{
    json_object_update_new(world->values,
                           json_pack("{s+ss+I}", service, ".host", host, service, ".port", port));
}

static bool start_provider(struct world *world, struct error *error)
{
    if (!world->config.provider)
        return true;
    world->provider = provider_start(world->loop, world->config.provider, error);
    if (!world->provider)
        return false;
    int port = provider_port(world->provider);
    json_object_set_new(world->values, "provider.url", json_sprintf("http://127.0.0.1:%d", port));
    guard_allow_port(loop_supervisor(world->loop), port);
    return true;
}

static bool await_service(struct world *world, struct program *service, struct error *error)
{
    bool is_ready = (!service->config->preset || preset_await_ready(world, service, error)) &&
                    program_await_ready(world, service, error);
    service->tree->is_starting = false;
    return is_ready;
}

bool world_restart_service(struct world *world, struct program *service, struct error *error)
{
    list_foreach (struct program, worker, &world->workers)
        worker->has_dead_connection = true;
    return program_restart(world, service, error) && await_service(world, service, error);
}

static bool reset_service(struct world *world, const struct program_config *service,
                          struct error *error)
{
    char *command = template_fill(service->reset, world->values, LANDS_SHELL, error);
    struct exchange *run =
        command ? call_command(world, command, NULL, NULL, PREPARE_LIMIT_MS) : NULL;
    bool done = run && (!run->answer.failure || error_set(error, "the `reset` of %s failed: %s",
                                                          service->name, run->answer.failure));
    exchange_free(run);
    free(command);
    return done;
}

static bool start_services(struct world *world, struct error *error)
{
    list_foreach (struct program_config, config, &world->config.services) {
        if (config->external) {
            publish(world, config->name, config->host, config->port);
            if (config->reset && !reset_service(world, config, error))
                return false;
            continue;
        }
        if (config->preset && !preset_set_up(world, config, error))
            return false;
        struct program *service = program_start(world, config, NULL, error);
        if (!service)
            return false;
        list_append(&world->services, service);
        if (!await_service(world, service, error))
            return false;
        publish(world, config->name, service->host, program_port(service));
        if (config->preset)
            json_object_update_new(world->values,
                                   json_pack("{s+o}", config->name, ".url", preset_url(service)));
    }
    return true;
}

/*
 * The environment for `prepare`: the server's, without the variables that use an instance's ports,
 * because no instance exists yet.
 */
static json_t *prepare_environment(const struct world *world, struct error *error)
{
    json_t *templates = json_object();
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)world->config.server.env, name, value)
        if (!template_uses(value, "port"))
            json_object_set(templates, name, value);
    json_t *env = fill_variables(templates, world->values, error);
    json_decref(templates);
    return env;
}

static bool prepare_one(struct world *world, const char *template, struct error *error)
{
    char *command = template_fill(template, world->values, LANDS_SHELL, error);
    json_t *env = command ? prepare_environment(world, error) : NULL;
    guard_set_preparing(loop_supervisor(world->loop), true);
    struct exchange *run = env ? call_command(world, command, env, NULL, PREPARE_LIMIT_MS) : NULL;
    guard_set_preparing(loop_supervisor(world->loop), false);
    bool done =
        run && (!run->answer.failure || error_set(error, "the `prepare` step `%s` failed: %s",
                                                  template, run->answer.failure));
    exchange_free(run);
    json_decref(env);
    free(command);
    return done;
}

static bool prepare(struct world *world, struct error *error)
{
    size_t i;
    json_t *command;
    json_array_foreach (world->config.prepare, i, command)
        if (!prepare_one(world, json_string_value(command), error))
            return false;
    return true;
}

static bool choose_clock(struct world *world, const struct world_options *options,
                         struct error *error)
{
    world->clock = CLOCK_IS_REAL;
    struct externals externals = world_config_externals(&world->config);
    if (world_is_attached(world) || externals.timekeeper)
        return true;
    world->store_left_behind = externals.first;
    if (supervisor_traces(loop_supervisor(world->loop))) {
        world->clock = CLOCK_BY_SUPERVISOR;
    } else if (options->with_faketime && faketime_is_installed() && guard_can_confine()) {
        world->clock = CLOCK_BY_FAKETIME;
        world->faketime = faketime_new(options->scratch, error);
        return world->faketime;
    }
    return true;
}

/* Fails if the guard has ever refused a change to the user's data: no world starts after that. */
static bool start_guard(struct world *world, const struct world_options *options,
                        struct error *error)
{
    world_arm_guard(world, options->scratch);
    return world_is_harmless(world, error);
}

static bool start_subject(struct world *world, struct error *error)
{
    return prepare(world, error) && world_start_first_instance(world, error) &&
           workers_start(world, error);
}

struct world *world_start(struct loop *loop, const struct target *target,
                          const struct world_options *options, struct error *error)
{
    struct world *world = allocate(sizeof *world);
    *world = (struct world){.target = target,
                            .loop = loop,
                            .http = http_new(loop),
                            .logs = options->logs,
                            .release = options->release,
                            .patience_ms = options->patience_ms,
                            .values = json_object()};
    world_config_init(&world->config, target->settings);
    world->server = world->config.server.settings;
    world->timeout_ms = world->config.timeout_ms;
    world->instances_wanted = (size_t)world->config.instances;
    supervisor_reset_clock(loop_supervisor(loop));
    bool started = make_dir(world, options->scratch, error) && start_guard(world, options, error) &&
                   choose_clock(world, options, error) && start_provider(world, error) &&
                   start_services(world, error) && start_subject(world, error);
    if (world_conclude_start(world, started, error))
        return world;
    world_free(world);
    return NULL;
}

struct program *world_find_program(const struct world *world, const struct process_tree *tree)
{
    const struct list *lists[] = {&world->instances, &world->workers, &world->services};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        list_foreach (struct program, program, lists[i])
            if (program->tree == tree)
                return program;
    return NULL;
}

struct program *world_find_service(const struct world *world, const char *name)
{
    list_foreach (struct program, service, &world->services)
        if (text_is(service->config->name, name))
            return service;
    return NULL;
}

bool world_has_linked_services(const struct world *world)
{
    list_foreach (const struct program, caller, &world->services)
        list_foreach (const struct program, called, &world->services)
            if (caller != called && process_tree_has_called(caller->tree, program_port(called)))
                return true;
    return false;
}

static bool are_all_alive(const struct list *programs, struct error *error)
{
    list_foreach (struct program, program, programs) {
        if (!program_is_alive(program) && !program->is_copy) {
            error_set(error, "%s has stopped", program->tree->name);
            return program_blame(program, error->text, error);
        }
    }
    return true;
}

bool world_is_whole(const struct world *world, struct error *error)
{
    const char *overrun = supervisor_overrun(loop_supervisor(world->loop));
    if (!world_is_harmless(world, error))
        return false;
    if (overrun)
        return error_set(error, "%s", overrun);
    list_foreach (struct program, instance, &world->instances)
        if (program_protocol_error(instance))
            return error_set(error, "%s", program_protocol_error(instance));
    return are_all_alive(&world->services, error) && are_all_alive(&world->workers, error);
}

/*
 * Asks a service to stop before killing it, because a store that is killed outright can leave
 * shared memory behind.
 */
static void stop_service(struct world *world, struct program *service)
{
    int64_t deadline = monotonic_ms() + GRACE_MS;
    service->tree->watcher = NULL;
    process_tree_release(service->tree);
    process_tree_terminate(service->tree);
    while (process_tree_is_alive(service->tree) && monotonic_ms() < deadline)
        loop_turn(world->loop, 10);
    program_free(service);
}

static void stop_all(struct world *world, struct list *programs)
{
    for (struct program *last; (last = list_last(programs));) {
        list_remove(programs, last);
        stop_service(world, last);
    }
    list_release(programs, NULL);
}

static bool is_of_service(const struct world *world, const char *name)
{
    bool is_theirs = false;
    list_foreach (const struct program, service, &world->services) {
        char *folder = preset_folder(service->config);
        is_theirs |= text_is(folder, name);
        free(folder);
    }
    return is_theirs;
}

static bool remove_subjects_files(const struct world *world)
{
    DIR *folder = opendir(world->dir);
    if (!folder)
        return false;
    bool are_gone = true;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (text_has_word(". ..", entry->d_name) || is_of_service(world, entry->d_name))
            continue;
        char *path = text_format("%s/%s", world->dir, entry->d_name);
        folder_remove(path);
        are_gone &= access(path, F_OK) != 0;
        free(path);
    }
    closedir(folder);
    return are_gone;
}

bool world_vacate(struct world *world)
{
    /* An external service is reset only as a world starts, and a provider remembers its calls. */
    if (!world->services.count || world->services.count != world->config.services.count ||
        world->provider || world->pinned_ms || world->has_spinner ||
        world_has_linked_services(world))
        return false;
    world_free_instances(world);
    stop_all(world, &world->workers);
    list_foreach (struct program, service, &world->services) {
        service->tree->watcher = NULL;
        process_tree_release(service->tree);
    }
    list_foreach (const struct program, service, &world->services)
        if (!preset_empty(world, service))
            return false;
    transcript_release(&world->transcript);
    world->transcript = (struct transcript){0};
    http_free(world->http);
    world->http = http_new(world->loop);
    world->release = (struct release){0};
    world->instances_wanted = (size_t)world->config.instances;
    world->has_run_scripts = false;
    world->is_vacant = true;
    return remove_subjects_files(world);
}

bool world_reopen(struct world *world, struct error *error)
{
    world->is_vacant = false;
    return world_conclude_start(world, start_subject(world, error), error);
}

void world_free(struct world *world)
{
    if (!world)
        return;
    world_free_instances(world);
    stop_all(world, &world->workers);
    stop_all(world, &world->services);
    transcript_release(&world->transcript);
    supervisor_forget_overrun(loop_supervisor(world->loop));
    guard_disarm(loop_supervisor(world->loop));
    provider_free(world->provider);
    http_free(world->http);
    faketime_free(world->faketime);
    folder_remove(world->dir);
    json_decref(world->values);
    world_config_release(&world->config);
    free(world->dir);
    free(world);
}
