#include "runner/jobs/pool.h"

#include "harness/base/files.h"
#include "harness/engine/rig.h"
#include "harness/process/secrets.h"
#include "runner/cli/outputs.h"
#include "runner/jobs/channel.h"
#include "runner/jobs/child.h"
#include "runner/jobs/progress.h"
#include "runner/jobs/scratch.h"
#include "runner/jobs/stop.h"

#include <stdlib.h>

struct pool {
    const struct target *target;
    const struct pool_options *options;
    struct plan *plan;
    struct list workers; /* of struct child */
    size_t worlds_started;
};

struct world_setup {
    const struct target *target;
    char *scratch;
    char *logs;
};

static void serve_jobs(int socket, const void *context)
{
    const struct world_setup *world = context;
    struct rig *rig = rig_new(world->target, world->scratch, world->logs);
    for (bool serving = true; serving && rig_wait_for(rig, socket);) {
        json_t *job = channel_receive(socket);
        json_t *reply = job ? rig_run(rig, job) : NULL;
        secrets_mask_result(reply); /* here, since only this worker knows what it captured */
        serving = reply && channel_send(socket, reply);
        json_decref(reply);
        json_decref(job);
    }
    rig_free(rig);
    folder_remove(world->scratch);
}

static struct child *start_worker(struct pool *pool, struct error *error)
{
    const struct pool_options *options = pool->options;
    char *name = text_format("world-%zu", ++pool->worlds_started);
    struct world_setup world = {.target = pool->target};
    world.scratch = subfolder_make(options->scratch, name, SCRATCH_MODE, error);
    if (options->logs)
        world.logs = subfolder_make(options->logs, name, LOGS_MODE, error);
    free(name);
    struct child *worker = NULL;
    if (world.scratch && (world.logs || !options->logs))
        worker = child_start(&pool->workers, serve_jobs, &world, error);
    free(world.logs);
    free(world.scratch);
    return worker;
}

static size_t most_worlds(const struct pool *pool)
{
    return plan_allows_many_worlds(pool->plan) ? pool->options->jobs : 1;
}

static struct child *find_worker(const struct pool *pool, bool busy)
{
    list_foreach (struct child, worker, &pool->workers)
        if ((worker->task != NULL) == busy)
            return worker;
    return NULL;
}

/* A world costs a boot, so one is started only for a job that would otherwise wait. */
static bool hand_out_jobs(struct pool *pool, struct error *error)
{
    for (;;) {
        struct child *worker = find_worker(pool, false);
        if (!worker && pool->workers.count >= most_worlds(pool))
            return true;
        json_t *job = plan_take_job(pool->plan);
        if (!job)
            return true;
        if (!worker)
            worker = start_worker(pool, error);
        if (!worker) {
            json_decref(job);
            return false;
        }
        worker->task = job;
        channel_send(worker->socket, job); /* if it has died, take_reply finds out */
    }
}

static void take_reply(struct pool *pool, struct child *worker)
{
    json_t *reply = channel_receive(worker->socket);
    if (worker->task)
        plan_finish_job(pool->plan, worker->task, reply);
    json_object_update(pool->options->facts, json_object_get(reply, "facts"));
    json_decref(worker->task);
    worker->task = NULL;
    if (!reply)
        child_end(&pool->workers, worker);
    json_decref(reply);
}

static bool run_plan(struct pool *pool, struct progress *progress, struct error *error)
{
    while (!stop_requested()) {
        if (!hand_out_jobs(pool, error))
            return false;
        if (progress->screen)
            progress_follow(progress, pool->plan, most_worlds(pool));
        if (plan_is_done(pool->plan))
            return true;
        if (!find_worker(pool, true))
            return error_set(error, "idemrig: bug: the plan is unfinished but has no job to run");
        if (progress->screen)
            progress_show(progress, &pool->workers);
        struct child *worker = child_await(&pool->workers, PROGRESS_TICK_MS);
        if (worker)
            take_reply(pool, worker);
    }
    return error_set(error, "idemrig: stopped");
}

bool pool_run(const struct target *target, const json_t *scenarios,
              const struct pool_options *options, struct pool_result *result, struct error *error)
{
    struct pool pool = {.target = target, .options = options};
    pool.plan = plan_new(target, scenarios, &options->plan);
    struct progress progress = progress_start(options->screen, json_array_size(scenarios));
    bool finished = run_plan(&pool, &progress, error);
    if (options->screen)
        screen_status(options->screen, "");
    child_end_all(&pool.workers);
    if (finished)
        *result = (struct pool_result){plan_report(pool.plan), plan_allows_many_worlds(pool.plan)};
    if (finished)
        secrets_mask_result(result->report); /* for the sentences that the plan itself wrote */
    plan_free(pool.plan);
    return finished;
}
