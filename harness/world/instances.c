/* Starts and replaces the instances of a world's server, with spares where they save time. */
#include "harness/world/instances.h"

#include "harness/supervisor/placement.h"
#include "harness/world/guard.h"

enum { SLOW_BOOT_MS = 200, MOST_SPARES = 6 };

bool world_has_dead_instance(const struct world *world)
{
    list_foreach (struct program, instance, &world->instances)
        if (!program_is_alive(instance))
            return true;
    return false;
}

/*
 * Waits until every process is idle, and only then marks the programs as started. A port may accept
 * connections while its server is still loading.
 */
static void finish_starts(struct world *world)
{
    world_settle(world);
    list_foreach (struct program, program, &world->instances)
        if (program->tree)
            program->tree->is_starting = false;
    supervisor_gather(loop_supervisor(world->loop));
}

struct program *world_add_instance(struct world *world, struct error *error)
{
    const struct program_config *config =
        world->release.is_previous ? &world->config.previous : &world->config.server;
    struct program *instance = world_is_attached(world)
                                   ? program_attach(world, config)
                                   : program_start(world, config, world->release.env, error);
    if (!instance)
        return NULL;
    if (instance->tree)
        instance->tree->port = program_port(instance);
    list_append(&world->instances, instance);
    return instance;
}

static bool add_instances(struct world *world, size_t total, struct error *error)
{
    size_t first = world->instances.count;
    while (world->instances.count < total)
        if (!world_add_instance(world, error))
            return false;
    for (size_t i = first; i < total; i++)
        if (!program_await_ready(world, world->instances.items[i], error))
            return false;
    return true;
}

static void drop_dead_instances(struct world *world)
{
    for (size_t i = world->instances.count; i--;) {
        struct program *instance = world->instances.items[i];
        if (!program_is_alive(instance)) {
            list_remove(&world->instances, instance);
            program_free(instance);
        }
    }
}

/* How many instances can start side by side in about the time that one takes. */
static size_t count_side_by_side(const struct world *world)
{
    if (world->boot_ms < SLOW_BOOT_MS)
        return 1;
    int64_t count = world->boot_ms / (world->boot_ms - world->boot_idle_ms + 1);
    /* Each may have a pool of connections to the store, so free cores alone add only one. */
    count = (count ? count : 1) + (world->cores > 1);
    return count > MOST_SPARES ? MOST_SPARES + 1 : (size_t)count;
}

/* How many instances to have up, given that some must be started now. */
static size_t count_with_spares(const struct world *world, size_t wanted)
{
    size_t running = world->instances.count ? world->instances.count : 1;
    size_t total = world->config.spares == UNSET_SPARES
                       ? running + count_side_by_side(world)
                       : world->instances_wanted + (size_t)world->config.spares;
    return wanted > 1 && total > wanted ? total : wanted;
}

static bool fill(struct world *world, size_t wanted, struct error *error)
{
    size_t declared = world->instances_wanted;
    wanted = declared == 1 ? 1 : wanted;
    if (world->instances.count >= wanted)
        return true;
    /* The first starts alone, since servers often make their tables or recover as they start. */
    bool started = (world->instances.count || add_instances(world, 1, error)) &&
                   add_instances(world, count_with_spares(world, wanted), error);
    if (started)
        finish_starts(world);
    else if (declared > 1 && world->instances.count > 1)
        error_set(error, "%s\nIf only one can run at a time, set `instances: 1` under `server`.",
                  error->text);
    return started;
}

bool world_fill(struct world *world, size_t wanted, struct error *error)
{
    drop_dead_instances(world);
    size_t before = world->instances.count;
    bool is_filled = fill(world, wanted, error);
    return is_filled && world->instances.count == before
               ? world_is_harmless(world, error)
               : world_conclude_start(world, is_filled, error);
}

void world_free_instances(struct world *world)
{
    for (struct program *last; (last = list_last(&world->instances));) {
        list_remove(&world->instances, last); /* first, since others take steps while it dies */
        program_free(last);
    }
    list_release(&world->instances, NULL);
}

bool world_restart(struct world *world, size_t wanted, struct release release, struct error *error)
{
    world_free_instances(world);
    world->release = release;
    return world_fill(world, wanted, error);
}

bool world_start_first_instance(struct world *world, struct error *error)
{
    int64_t started = monotonic_ms();
    world->is_booting = true;
    world->boot_idle_ms = 0;
    bool ready = fill(world, 1, error);
    world->is_booting = false;
    world->boot_ms = monotonic_ms() - started;
    return ready;
}
