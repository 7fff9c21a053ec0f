#include "harness/world/config.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/base/record.h"
#include "harness/input/presets.h"

#include <stdlib.h>

enum { USUAL_LONGEST_WAIT_MS = 15000 };

static const struct field program_fields[] = {
    FIELD(struct program_config, ready),        FIELD(struct program_config, run),
    FIELD(struct program_config, env),          FIELD(struct program_config, ports),
    FIELD(struct program_config, unprivileged), FIELD(struct program_config, task_limit),
    FIELD(struct program_config, instances),    FIELD(struct program_config, url),
    FIELD(struct program_config, external),     FIELD(struct program_config, host),
    FIELD(struct program_config, port),         FIELD(struct program_config, args),
    FIELD(struct program_config, disposable),   FIELD(struct program_config, reset),
    FIELD(struct program_config, holds_times),  {0},
};

/* These are under `server`, but are not about any one instance. */
static const struct field server_fields[] = {
    FIELD(struct world_config, instances),
    FIELD(struct world_config, spares),
    FIELD_AS("start_timeout", struct world_config, start_timeout_ms),
    {0},
};

static const struct field top_level_fields[] = {
    FIELD_AS("timeout", struct world_config, timeout_ms),
    FIELD_AS("longest_wait", struct world_config, longest_wait_ms),
    FIELD(struct world_config, prepare),
    FIELD(struct world_config, may_change),
    FIELD(struct world_config, sign),
    {0},
};

static void read_program(struct program_config *program, const char *name, const json_t *settings)
{
    *program = (struct program_config){.name = name, .settings = settings, .holds_times = true};
    record_read(program_fields, settings, program);
    program->preset = preset_find(member_text(settings, "use"));
    program->unprivileged |= program->preset && program->preset->unprivileged;
}

static void read_programs(struct list *programs, json_t *blocks, bool are_workers)
{
    const char *name;
    json_t *settings;
    json_object_foreach (blocks, name, settings) {
        struct program_config *program = allocate(sizeof *program);
        read_program(program, name, settings);
        program->role = are_workers ? IS_WORKER : IS_SERVICE;
        list_append(programs, program);
    }
}

void world_config_init(struct world_config *config, const json_t *settings)
{
    *config = (struct world_config){.provider = json_at(settings, "/provider/party"),
                                    .spares = UNSET_SPARES,
                                    .longest_wait_ms = USUAL_LONGEST_WAIT_MS};
    record_read(top_level_fields, settings, config);
    read_program(&config->server, "server", json_object_get(settings, "server"));
    config->server.role = IS_SERVER;
    config->previous = config->server;
    record_read(program_fields, json_at(settings, "/server/previous"), &config->previous);
    record_read(server_fields, config->server.settings, config);
    read_programs(&config->services, json_object_get(settings, "services"), false);
    read_programs(&config->workers, json_object_get(settings, "workers"), true);
}

void world_config_release(struct world_config *config)
{
    list_foreach (struct program_config, service, &config->services)
        free(service->preset_run);
    list_release(&config->services, free);
    list_release(&config->workers, free);
}

struct externals world_config_externals(const struct world_config *config)
{
    struct externals externals = {0};
    list_foreach (const struct program_config, service, &config->services) {
        if (!service->external)
            continue;
        externals.are_disposable =
            service->disposable && (!externals.first || externals.are_disposable);
        if (!externals.first)
            externals.first = service->name;
        if (!externals.timekeeper && service->holds_times)
            externals.timekeeper = service->name;
    }
    return externals;
}
