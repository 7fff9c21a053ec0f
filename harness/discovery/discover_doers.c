/*
 * Finds out who does a write's jobs. A worker does if the write cannot end while it stands still,
 * so this holds even where no step carries the marker.
 */
#include "harness/discovery/discovery.h"

#include "harness/base/json.h"
#include "harness/discovery/tracing.h"
#include "harness/trial/jobs.h"
#include "harness/trial/send.h"
#include "harness/trial/tally.h"
#include "harness/trial/waits.h"

static bool is_unfinished(struct trial *trial, const struct attempt *write)
{
    trial_wait(trial, exchange_is_done, write->exchange, true);
    trial_settle(trial);
    return !write->answered || !jobs_end_soon(trial) ||
           (tally_count(trial) && rules_find_unapplied(&trial->history, trial->executor->settings));
}

/* Adds `doer` to the facts if a write on that route waits for it. */
static bool try_doer(struct executor *executor, const char *doer, const char *route,
                     struct remark *why)
{
    struct trial trial;
    if (json_has_text(executor->facts.doers, doer))
        return true;
    const struct attempt *write =
        trial_begin(&trial, executor, 1, true) && jobs_close_gate(&trial, doer, route)
            ? trial_launch(&trial, &(struct send_options){.route = route},
                           &(struct program *){NULL})
            : NULL;
    if (write && is_unfinished(&trial, write))
        json_array_append_new(executor->facts.doers, json_string(doer));
    injector_open_gate(&executor->injector);
    if (write)
        jobs_settle(&trial);
    return discovery_end_trial(&trial, why);
}

/*
 * Workers that take jobs from one queue are each dispensable, so the rest are also tried together.
 */
static bool try_workers(struct executor *executor, const char *route, struct remark *why)
{
    struct buffer rest = {0};
    size_t count = 0;
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < executor->world->config.workers.count; i++) {
        const struct program_config *worker = executor->world->config.workers.items[i];
        const char *name = worker->name;
        is_sound = try_doer(executor, name, route, why);
        if (!json_has_text(executor->facts.doers, name))
            buffer_printf(&rest, "%s%s", count++ ? " " : "", name);
    }
    is_sound = is_sound && (count < 2 || try_doer(executor, rest.data, route, why));
    buffer_release(&rest);
    return is_sound;
}

static void play_job_in_server(struct trial *trial, struct executor *executor, const void *context)
{
    struct send_options options = {.point = {.fault = FAULT_TRACE, .doer = THE_SERVER},
                                   .unobserved = true};
    (void)context;
    if (trial_begin(trial, executor, 2, true))
        trial_send(trial, &options);
}

/* How many of the steps from `first` on change something, and are not a timer's. */
static size_t count_work(const struct facts *facts, const struct path *path, size_t first)
{
    size_t count = 0;
    for (const struct path_step *step = path->steps + first; step < path->steps + path->count;
         step++)
        count += step_kind_errno(step->kind) && step->kind != STEP_ANSWER &&
                 (step->marked || !path_has_like(&facts->background, step));
    return count;
}

/* What always follows the answer in the instance that gave it is on the plain path already. */
static bool goes_beyond_path(const struct facts *facts, const struct path *job)
{
    size_t answered = 0;
    while (answered < facts->path.count && !path_follows_answer(&facts->path, answered))
        answered++;
    return count_work(facts, job, 0) > count_work(facts, &facts->path, answered);
}

static bool try_server(struct executor *executor, struct remark *why)
{
    struct trial trial;
    play_job_in_server(&trial, executor, NULL);
    bool may_have_jobs = goes_beyond_path(&executor->facts, &executor->injector.cursor.trace);
    if (!discovery_end_trial(&trial, why))
        return false;
    struct path job = {0};
    if (may_have_jobs && tracing_learn_path(executor, play_job_in_server, NULL, &job, &trial) &&
        goes_beyond_path(&executor->facts, &job))
        json_array_append_new(executor->facts.doers, json_string(THE_SERVER));
    path_release(&job);
    return true;
}

bool discover_doers(struct executor *executor, struct remark *why)
{
    executor->facts.doers = json_array();
    return try_workers(executor, "write", why) &&
           (!executor->world->provider || try_workers(executor, "provider", why)) &&
           try_server(executor, why);
}
