#include "harness/trial/workers.h"

#include "harness/trial/holds.h"
#include "harness/trial/lanes.h"
#include "harness/world/workers.h"

enum { MOST_RESTARTS = 5 };

bool trial_restart_worker(struct trial *trial, struct program *worker)
{
    struct error error;
    history_tell(&trial->history, NULL, "%s is started again", worker->config->name);
    trial_locate_program(trial, worker);
    bool has_started = worker_restart(trial->executor->world, worker, &error);
    injector_watch_backends(&trial->executor->injector);
    return has_started || trial_abandon(trial, CODE_DOWN, &error);
}

static bool is_held(const struct trial *trial, const struct program *worker)
{
    list_foreach (const struct held, held, &trial->holds)
        if (held->instance == worker)
            return true;
    return false;
}

static bool is_to_be_restarted(struct trial *trial, const struct program *worker)
{
    if (program_is_alive(worker) || worker->is_copy || worker->tree->has_overrun ||
        is_held(trial, worker))
        return false;
    bool has_cause = trial->landings || trial->jumped || trial->may_crash;
    return worker->tree->dying || (has_cause && trial->jobs.worker_restarts++ < MOST_RESTARTS);
}

void trial_supervise_workers(struct trial *trial)
{
    list_foreach (struct program, worker, &trial->executor->world->workers)
        while (!trial->is_aside && is_to_be_restarted(trial, worker) &&
               trial_restart_worker(trial, worker))
            continue;
}

bool trial_has_gated_step(const struct trial *trial)
{
    list_foreach (const struct program, worker, &trial->executor->world->workers)
        if (process_tree_is_held(worker->tree) && !is_held(trial, worker))
            return true;
    return false;
}

bool trial_start_second_worker(struct trial *trial)
{
    struct world *world = trial->executor->world;
    const struct program *held = trial_held_job(trial)->instance;
    struct error error;
    size_t before = world->workers.count;
    if (held->config->role == IS_WORKER && !worker_add_copy(world, held, &error))
        return trial_abandon(trial, CODE_DOWN, &error);
    injector_watch_backends(&trial->executor->injector);
    if (world->workers.count > before) {
        history_tell(&trial->history, NULL, "a second %s starts%s", held->config->name,
                     program_is_alive(list_last(&world->workers)) ? "" : ", and ends");
        trial_locate_program(trial, held);
    }
    return true;
}

char *trial_quote_workers(const struct trial *trial)
{
    struct buffer logs = {0};
    list_foreach (struct program, worker, &trial->executor->world->workers) {
        buffer_printf(&logs, "\nThe log of %s ends:", worker->config->name);
        log_quote(&worker->log, &logs);
    }
    return buffer_take(&logs);
}
