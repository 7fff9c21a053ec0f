/* Starts and ends an executor's world, with all that the executor remembers of it. */
#include "harness/engine/trial.h"

#include "harness/engine/outside.h"

void executor_close_world(struct executor *executor)
{
    world_free(executor->world);
    injector_release(&executor->injector);
    json_decref(executor->captured);
    json_decref(executor->setup_runs);
    executor->world = NULL;
    executor->captured = executor->setup_runs = NULL;
    executor->is_wedged = executor->was_disturbed = executor->may_be_spoilt = false;
}

bool executor_world_is_whole(const struct executor *executor, struct remark *why)
{
    struct error error;
    return world_is_whole(executor->world, &error) || outside_explain(executor, &error, why);
}

static bool start_world(struct executor *executor, struct remark *why)
{
    struct error error;
    executor->world = world_start(executor->loop, executor->target, &executor->options, &error);
    if (!executor->world)
        return outside_explain(executor, &error, why);
    executor->captured = json_object();
    executor->setup_runs = json_array();
    injector_init(&executor->injector, executor->world);
    return true;
}

bool executor_open_world(struct executor *executor, bool with_faketime, struct remark *why)
{
    if (executor->world &&
        (executor->is_wedged || with_faketime != executor->options.with_faketime ||
         !executor_world_is_whole(executor, why)))
        executor_close_world(executor);
    executor->options.with_faketime = with_faketime;
    if (!executor->world && !start_world(executor, why))
        return false;
    executor->injector.background = facts_timer_steps(executor->facts);
    executor->injector.slow_stores = json_object_get(executor->facts, "slow_stores");
    return true;
}
