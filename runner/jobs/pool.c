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
    struct list job_runners; /* of struct child */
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
        secrets_mask_result(reply); /* here, since only this job runner knows what it captured */
        serving = reply && channel_send(socket, reply);
        json_decref(reply);
        json_decref(job);
    }
    rig_free(rig);
    folder_remove(world->scratch);
}

static struct child *start_job_runner(struct pool *pool, struct error *error)
{
    const struct pool_options *options = pool->options;
    char *name = text_format("world-%zu", ++pool->worlds_started);
    struct world_setup world = {.target = pool->target};
    world.scratch = subfolder_make(options->scratch, name, SCRATCH_MODE, error);
    if (options->logs)
        world.logs = subfolder_make(options->logs, name, LOGS_MODE, error);
    free(name);
    struct child *job_runner = NULL;
    if (world.scratch && (world.logs || !options->logs))
        job_runner = child_start(&pool->job_runners, serve_jobs, &world, error);
    free(world.logs);
    free(world.scratch);
    return job_runner;
}

static size_t most_worlds(const struct pool *pool)
{
    return plan_allows_many_worlds(pool->plan) ? pool->options->jobs : 1;
}

static struct child *find_job_runner(const struct pool *pool, bool busy)
{
    list_foreach (struct child, job_runner, &pool->job_runners)
        if ((job_runner->task != NULL) == busy)
            return job_runner;
    return NULL;
}

/* A world costs a boot, so one is started only for a job that would otherwise wait. */
static bool hand_out_jobs(struct pool *pool, struct error *error)
{
    for (;;) {
        struct child *job_runner = find_job_runner(pool, false);
        if (!job_runner && pool->job_runners.count >= most_worlds(pool))
            return true;
        json_t *job = plan_take_job(pool->plan);
        if (!job)
            return true;
        if (!job_runner)
            job_runner = start_job_runner(pool, error);
        if (!job_runner) {
            json_decref(job);
            return false;
        }
        job_runner->task = job;
        channel_send(job_runner->socket, job); /* if it has died, take_reply finds out */
    }
}

static void take_reply(struct pool *pool, struct child *job_runner)
{
    json_t *reply = channel_receive(job_runner->socket);
    if (job_runner->task)
        plan_finish_job(pool->plan, job_runner->task, reply);
    json_object_update(pool->options->facts, json_object_get(reply, "facts"));
    json_decref(job_runner->task);
    job_runner->task = NULL;
    if (!reply)
        child_end(&pool->job_runners, job_runner);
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
        if (!find_job_runner(pool, true))
            return error_set(error, "idemrig: bug: the plan is unfinished but has no job to run");
        if (progress->screen)
            progress_show(progress, &pool->job_runners);
        struct child *job_runner = child_await(&pool->job_runners, PROGRESS_TICK_MS);
        if (job_runner)
            take_reply(pool, job_runner);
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
    child_end_all(&pool.job_runners);
    if (finished)
        *result = (struct pool_result){plan_report(pool.plan), plan_allows_many_worlds(pool.plan)};
    if (finished)
        secrets_mask_result(result->report); /* for the sentences that the plan itself wrote */
    plan_free(pool.plan);
    return finished;
}
