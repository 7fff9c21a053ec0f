#include "runner/jobs/pool.h"

#include "harness/base/cores.h"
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
    struct list jobs;    /* of json_t: those that have been taken from the scheduler */
    struct list waiting; /* of those, the ones that no job runner has yet */
    size_t worlds_started;
};

struct world_setup {
    const struct target *target;
    char *scratch;
    char *logs;
    const json_t *first_job; /* that it is started for, and may not get; NULL for the first world */
};

/* Stands for the work of a job runner until its world is up. */
static char starting;

static void serve_jobs(int socket, const void *context)
{
    const struct world_setup *world = context;
    struct executor *executor = executor_new(world->target, world->scratch, world->logs);
    executor->listener = early_findings_send;
    executor->listener_context = &socket;
    bool serving = true;
    if (world->first_job) {
        executor_prepare(executor, world->first_job);
        json_auto_t *ready = json_object();
        serving = channel_send(socket, ready);
    }
    while (serving && executor_wait_for(executor, socket)) {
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

static bool start_job_runner(struct pool *pool, struct list *job_runners, struct error *error)
{
    const struct pool_options *options = pool->options;
    char *name = text_format("world-%zu", ++pool->worlds_started);
    struct world_setup world = {.target = pool->target,
                                .first_job = job_runners->count ? list_last(&pool->waiting) : NULL};
    world.scratch = subfolder_make(options->scratch, name, SCRATCH_MODE, error);
    if (options->logs)
        world.logs = subfolder_make(options->logs, name, LOGS_MODE, error);
    free(name);
    struct child *job_runner = NULL;
    if (world.scratch && (world.logs || !options->logs))
        job_runner = child_start(job_runners, serve_jobs, &world, error);
    free(world.logs);
    free(world.scratch);
    if (job_runner && world.first_job) {
        job_runner->work = &starting;
        job_runner->label = "starting a world";
    }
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

static size_t count_starting(const struct list *job_runners)
{
    size_t count = 0;
    list_foreach (const struct child, job_runner, job_runners)
        count += job_runner->work == &starting;
    return count;
}

static bool take_job(struct pool *pool)
{
    json_t *job = scheduler_take_job(pool->scheduler);
    if (job) {
        list_append(&pool->jobs, job);
        list_append(&pool->waiting, job);
    }
    return job;
}

static void hand_over(struct pool *pool, struct child *job_runner, const struct list *job_runners)
{
    size_t cores = usable_cores(), worlds = job_runners->count, index = 0;
    while (job_runners->items[index] != job_runner)
        index++;
    json_t *job = pool->waiting.items[0];
    list_remove(&pool->waiting, job);
    job_runner->seat =
        worlds < cores || pool->options->seat ? pool->options->seat : index % cores + 1;
    size_t share = pool->options->seat ? 1 : cores / worlds;
    json_object_set_new(job, "cores", json_integer((json_int_t)share));
    json_object_set_new(job, "seat", json_integer((json_int_t)job_runner->seat));
    job_runner->work = job;
    job_runner->label = member_text(job, "name");
    channel_send(job_runner->socket, job); /* if it has died, take_reply finds out */
}

/*
 * A new world has to start its server, so one is added only for a job that would otherwise wait.
 * That job goes to whichever is free first, since others may be waiting for it in turn.
 */
static bool start_jobs(struct pool *pool, struct list *job_runners, struct error *error)
{
    for (;;) {
        struct child *idle = find_idle(job_runners);
        if (idle && (pool->waiting.count || take_job(pool)))
            hand_over(pool, idle, job_runners);
        else if (idle || job_runners->count >= most_worlds(pool) ||
                 (pool->waiting.count <= count_starting(job_runners) && !take_job(pool)))
            return true;
        else if (!start_job_runner(pool, job_runners, error))
            return false;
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
    if (job_runner->work == &starting) {
        job_runner->work = NULL;
        job_runner->label = NULL;
        return true;
    }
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
    pool.progress.mark = options->onlooker.mark;
    pool.progress.owner = options->onlooker.owner;
    struct child_loop loop = {hand_out_jobs, take_reply, &pool,
                              options->screen ? &pool.progress : NULL};
    bool finished = child_loop_run(&loop, error);
    json_t *report = scheduler_report(pool.scheduler);
    secrets_mask_result(report); /* for the sentences that the scheduler itself wrote */
    if (finished)
        *result = (struct pool_result){report, scheduler_allows_many_worlds(pool.scheduler)};
    else if (options->onlooker.see_unfinished)
        options->onlooker.see_unfinished(options->onlooker.owner, report);
    json_decref(finished ? NULL : report);
    list_foreach (json_t, job, &pool.jobs)
        json_decref(job);
    list_release(&pool.jobs, NULL);
    list_release(&pool.waiting, NULL);
    scheduler_free(pool.scheduler);
    return finished;
}
