#include "runner/jobs/pool.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/process/secrets.h"
#include "harness/scheduling/run_job.h"
#include "runner/cli/outputs.h"
#include "runner/jobs/channel.h"
#include "runner/jobs/child_loop.h"
#include "runner/jobs/scratch.h"

#include <stdlib.h>

struct pool {
    const struct target *target;
    const struct pool_options *options;
    struct scheduler *scheduler;
    struct progress progress;
    struct list jobs; /* of json_t: those that are running */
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
    struct executor *executor = executor_new(world->target, world->scratch, world->logs);
    executor->listener = early_findings_send;
    executor->listener_context = &socket;
    for (bool serving = true; serving && executor_wait_for(executor, socket);) {
        json_t *job = channel_receive(socket);
        json_t *reply = job ? executor_run(executor, job) : NULL;
        secrets_mask_result(reply); /* here, since only this job runner knows what it captured */
        serving = reply && channel_send(socket, reply);
        json_decref(reply);
        json_decref(job);
    }
    executor_free(executor);
    folder_remove(world->scratch);
}

static struct child *start_job_runner(struct pool *pool, struct list *job_runners,
                                      struct error *error)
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
        job_runner = child_start(job_runners, serve_jobs, &world, error);
    free(world.logs);
    free(world.scratch);
    return job_runner;
}

static size_t most_worlds(const struct pool *pool)
{
    return scheduler_allows_many_worlds(pool->scheduler) ? pool->options->jobs : 1;
}

static struct child *find_idle(const struct list *job_runners)
{
    list_foreach (struct child, job_runner, job_runners)
        if (!job_runner->work)
            return job_runner;
    return NULL;
}

/* A new world has to start its server, so one is added only for a job that would otherwise wait. */
static bool start_jobs(struct pool *pool, struct list *job_runners, struct error *error)
{
    for (;;) {
        struct child *job_runner = find_idle(job_runners);
        if (!job_runner && job_runners->count >= most_worlds(pool))
            return true;
        json_t *job = scheduler_take_job(pool->scheduler);
        if (!job)
            return true;
        list_append(&pool->jobs, job);
        if (!job_runner)
            job_runner = start_job_runner(pool, job_runners, error);
        if (!job_runner)
            return false;
        job_runner->work = job;
        job_runner->label = member_text(job, "name");
        channel_send(job_runner->socket, job); /* if it has died, take_reply finds out */
    }
}

static enum loop_state hand_out_jobs(void *owner, struct list *job_runners, struct error *error)
{
    struct pool *pool = owner;
    scheduler_mind_budget(pool->scheduler);
    if (!start_jobs(pool, job_runners, error))
        return LOOP_FAILED;
    if (pool->progress.screen)
        progress_follow(&pool->progress, pool->scheduler, most_worlds(pool));
    if (scheduler_is_done(pool->scheduler))
        return LOOP_DONE;
    if (pool->jobs.count)
        return LOOP_WAITING;
    error_set(error, "idemrig: bug: the plan is unfinished but has no job to run");
    return LOOP_FAILED;
}

static bool take_reply(void *owner, struct child *job_runner, const json_t *reply)
{
    struct pool *pool = owner;
    json_t *job = job_runner->work;
    if (early_findings_take(&pool->options->onlooker, job, reply))
        return true;
    if (job)
        scheduler_finish_job(pool->scheduler, job, reply);
    const json_t *first_write = target_write_at(pool->target, 0);
    if (pool->options->facts &&
        target_find_write(pool->target, member_text(job, "write")) == first_write)
        facts_add_json(pool->options->facts, json_object_get(reply, "facts"));
    job_runner->work = NULL;
    job_runner->label = NULL;
    list_remove(&pool->jobs, job);
    json_decref(job);
    return true;
}

bool pool_run(const struct target *target, const json_t *scenarios,
              const struct pool_options *options, struct pool_result *result, struct error *error)
{
    struct pool pool = {.target = target, .options = options};
    struct scheduler_options scheduling = options->scheduler;
    scheduling.worlds = (int)options->jobs;
    pool.scheduler = scheduler_new(target, scenarios, &scheduling);
    pool.progress = progress_start(options->screen, scheduler_count_scenarios(pool.scheduler));
    struct child_loop loop = {hand_out_jobs, take_reply, &pool,
                              options->screen ? &pool.progress : NULL};
    bool finished = child_loop_run(&loop, error);
    if (finished) {
        *result = (struct pool_result){scheduler_report(pool.scheduler),
                                       scheduler_allows_many_worlds(pool.scheduler)};
        secrets_mask_result(result->report); /* for the sentences that the scheduler itself wrote */
    }
    list_foreach (json_t, job, &pool.jobs)
        json_decref(job);
    list_release(&pool.jobs, NULL);
    scheduler_free(pool.scheduler);
    return finished;
}
