#include "harness/trial/executor.h"

#include "harness/base/memory.h"
#include "harness/drivers/http.h"
#include "harness/trial/outside.h"
#include "harness/world/guard.h"

#include <poll.h>
#include <stdlib.h>

/* A clock cannot go back under a running service, and too far ahead it outruns certificates. */
#define LONGEST_KEPT_MS (7 * DAY_MS)

struct executor *executor_new(const struct target *target, const char *scratch, const char *logs)
{
    struct executor *executor = allocate(sizeof *executor);
    *executor = (struct executor){.target = target,
                                  .settings = target->settings,
                                  .promises = promises_read(target->settings),
                                  .options = {.scratch = scratch, .logs = logs},
                                  .loop = loop_new(),
                                  .weights = json_object(),
                                  .shapes = json_object()};
    return executor;
}

void executor_free(struct executor *executor)
{
    executor_close_world(executor);
    loop_free(executor->loop);
    json_decref(executor->weights);
    json_decref(executor->shapes);
    free(executor);
}

void executor_turn_to(struct executor *executor, const json_t *settings)
{
    if (settings == executor->settings)
        return;
    executor->settings = settings;
    executor->promises = promises_read(settings);
    executor->absence_was_real = executor->met_old_marker = false;
    json_object_clear(executor->weights);
    if (!executor->world)
        return;
    http_doubt_shared_host(executor->world->http);
    /* A route's first request may load code or prepare statements, whatever others have served. */
    list_foreach (struct program, instance, &executor->world->instances)
        instance->warm = false;
}

void executor_skip_sleeps(struct executor *executor)
{
    executor->skips_sleeps = true;
}

static void note_readable(void *context, int fd, short events)
{
    (void)fd;
    (void)events;
    *(bool *)context = true;
}

bool executor_wait_for(struct executor *executor, int fd)
{
    bool readable = false;
    loop_watch(executor->loop, fd, POLLIN, note_readable, &readable);
    while (!readable && !loop_is_stopping(executor->loop))
        loop_turn(executor->loop, -1);
    loop_unwatch(executor->loop, fd);
    return !loop_is_stopping(executor->loop);
}

static void forget_world(struct executor *executor)
{
    injector_release(&executor->injector);
    json_decref(executor->captured);
    json_decref(executor->setup_runs);
    executor->captured = executor->setup_runs = NULL;
    executor->is_wedged = executor->was_disturbed = executor->may_be_spoilt = false;
    executor->is_used_up = executor->is_littered = false;
    executor->suspect = 0;
    json_decref(executor->crowding.effects);
    executor->crowding = (struct crowding){0};
}

void executor_close_world(struct executor *executor)
{
    world_free(executor->world);
    executor->world = NULL;
    forget_world(executor);
}

bool executor_keep_services(struct executor *executor)
{
    struct remark ignored;
    if (!executor->world || executor->is_wedged || loop_is_stopping(executor->loop) ||
        executor->world->ahead_ms > LONGEST_KEPT_MS ||
        !executor_world_is_whole(executor, &ignored) ||
        guard_refused_addresses(executor->loop)->count || !world_vacate(executor->world))
        return false;
    forget_world(executor);
    executor->absence_was_real = executor->met_old_marker = false;
    json_object_clear(executor->weights);
    json_object_clear(executor->shapes);
    return true;
}

bool executor_world_is_whole(const struct executor *executor, struct remark *why)
{
    struct error error;
    return world_is_whole(executor->world, &error) || outside_explain(executor, &error, why);
}

static bool start_world(struct executor *executor, struct remark *why)
{
    struct error error;
    if (!executor->world)
        executor->world = world_start(executor->loop, executor->target, &executor->options, &error);
    else if (!world_reopen(executor->world, &error))
        executor_close_world(executor);
    if (!executor->world)
        return outside_explain(executor, &error, why);
    executor->captured = json_object();
    executor->setup_runs = json_array();
    injector_init(&executor->injector, executor->world);
    return true;
}

bool executor_open_world(struct executor *executor, bool with_faketime, struct remark *why)
{
    /* An executor is wedged with no world too, if the last one could not be replaced. */
    if (executor->is_wedged ||
        (executor->world &&
         (executor->is_used_up || executor->is_littered || executor->crowding.is_in_the_way ||
          with_faketime != executor->options.with_faketime ||
          !executor_world_is_whole(executor, why))))
        executor_close_world(executor);
    executor->options.with_faketime = with_faketime;
    if ((!executor->world || executor->world->is_vacant) && !start_world(executor, why))
        return false;
    executor->injector.background = facts_timer_steps(&executor->facts);
    executor->injector.slow_stores = executor->facts.slow_stores;
    return true;
}
