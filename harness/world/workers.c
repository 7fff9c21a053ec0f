#include "harness/world/workers.h"

/* Of processor time. One that works on for longer is taken to spin, and to have started. */
enum { LONGEST_START_MS = 10000 };

static void await_sleep(struct world *world)
{
    const struct supervisor *supervisor = loop_supervisor(world->loop);
    int64_t deadline = monotonic_ms() + world->config.start_timeout_ms;
    int64_t enough_ms = supervisor_work_ms(supervisor) + LONGEST_START_MS;
    while (!world_settle(world) && supervisor_work_ms(supervisor) < enough_ms &&
           monotonic_ms() < deadline && !loop_is_stopping(world->loop) && !world->has_spinner)
        continue;
    world->has_spinner |= supervisor_work_ms(supervisor) >= enough_ms;
    list_foreach (struct program, worker, &world->workers)
        worker->tree->is_starting = false;
}

static struct program *add(struct world *world, const struct program_config *config,
                           struct error *error)
{
    struct program *worker = program_start(world, config, NULL, error);
    if (worker)
        list_append(&world->workers, worker);
    return worker;
}

bool workers_start(struct world *world, struct error *error)
{
    list_foreach (const struct program_config, config, &world->config.workers)
        if (!add(world, config, error))
            return false;
    if (world->workers.count)
        await_sleep(world);
    return true;
}

bool worker_restart(struct world *world, struct program *worker, struct error *error)
{
    if (!program_restart(world, worker, error))
        return false;
    await_sleep(world);
    return true;
}

bool worker_add_copy(struct world *world, const struct program *worker, struct error *error)
{
    list_foreach (const struct program, other, &world->workers)
        if (other->is_copy && other->config == worker->config)
            return true;
    if (worker->config->instances == 1)
        return true;
    struct program *copy = add(world, worker->config, error);
    if (!copy)
        return false;
    copy->is_copy = true;
    await_sleep(world);
    return true;
}

void workers_drop_copies(struct world *world)
{
    for (struct program *last; (last = list_last(&world->workers)) && last->is_copy;) {
        list_remove(&world->workers, last);
        program_free(last);
        world_settle(world); /* its stores must see it go, or they would hand it the next job */
    }
}
