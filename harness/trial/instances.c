#include "harness/trial/instances.h"

#include "harness/base/json.h"
#include "harness/trial/availability.h"
#include "harness/trial/feigned_kills.h"
#include "harness/trial/holds.h"
#include "harness/trial/jumps.h"
#include "harness/trial/outside.h"
#include "harness/trial/send.h"
#include "harness/trial/session.h"

enum { WARM_UP_TRIES = 6, BOOT_MARGIN_MS = 500 };

bool trial_fill(struct trial *trial, size_t instances)
{
    struct world *world = trial->executor->world;
    struct error error;
    struct remark why;
    if (!feigned_kills_are_absent(trial))
        return false;
    if (!executor_world_is_whole(trial->executor, &why) ||
        (!world_fill(world, instances, &error) &&
         !outside_explain(trial->executor, &error, &why))) {
        trial->executor->is_wedged = true;
        return trial_stop_with(trial, TRIAL_INCONCLUSIVE, &why);
    }
    list_foreach (struct program, instance, &world->instances)
        injector_watch(&trial->executor->injector, instance->tree);
    injector_watch_backends(&trial->executor->injector);
    return true;
}

bool trial_start_instance(struct trial *trial)
{
    struct world *world = trial->executor->world;
    struct error error;
    if (!feigned_kills_are_absent(trial))
        return false;
    struct program *instance = world_add_instance(world, &error);
    history_tell(&trial->history, NULL, "another instance starts");
    history_note(&trial->history, (struct incident){.kind = INCIDENT_START});
    /* It may need what the held request has locked, to make its tables, say. */
    bool waits =
        instance && !program_gets_ready(world, instance, 2 * world->boot_ms + BOOT_MARGIN_MS);
    if (waits)
        trial_let_all_go(trial);
    if (!instance || !program_await_ready(world, instance, &error)) {
        /* Or it gives up on the lock, and in production would be started again. */
        if (!instance || program_is_alive(instance) ||
            !world_fill(world, world->instances.count, &error))
            return trial_abandon(trial, CODE_DOWN, &error);
    } else {
        world_settle(world);
        instance->tree->is_starting = false;
    }
    return !waits ||
           trial_stop(trial, TRIAL_WAITED, "a starting instance waits for the held request");
}

void trial_end_leavers(const struct trial *trial)
{
    list_foreach (struct program, instance, &trial->executor->world->instances)
        if (instance->is_leaving)
            process_tree_kill(instance->tree);
}

enum meaning trial_try_instance(const struct trial *trial, struct program *instance)
{
    enum meaning meaning = MEANS_ERROR;
    for (int i = 0; i < WARM_UP_TRIES && meaning != MEANS_SUCCESS && meaning != MEANS_PENDING;
         i++) {
        struct trial aside;
        trial_init_aside(&aside, trial);
        const struct attempt *write = trial_send(
            &aside,
            &(struct send_options){.instance = instance, .may_wait = true, .unobserved = true});
        meaning = write ? write->meaning : MEANS_PENDING;
        trial_release(&aside);
    }
    return meaning;
}

static struct program *find_free_instance(const struct trial *trial, bool fresh)
{
    const struct list *instances = &trial->executor->world->instances;
    size_t first = 0;
    for (size_t i = 0; i < instances->count; i++)
        if (instances->items[i] == trial->last_instance)
            first = i + fresh;
    for (size_t i = 0; i < instances->count; i++) {
        struct program *instance = instances->items[(first + i) % instances->count];
        if (program_is_alive(instance) && !instance->is_leaving &&
            !injector_blocks(&trial->executor->injector, instance))
            return instance;
    }
    return NULL;
}

bool trial_has_free_instance(const struct trial *trial)
{
    return find_free_instance(trial, false);
}

struct program *trial_choose_instance(struct trial *trial, bool fresh)
{
    struct program *instance = find_free_instance(trial, fresh);
    if (!instance && !trial->holds.count)
        trial_end_leavers(trial);
    if (!instance && trial->holds.count)
        trial_stop(trial, TRIAL_MISSED, "an instance died while another was held");
    else if (!instance && trial_fill(trial, 1))
        instance = find_free_instance(trial, fresh);
    if (instance)
        injector_watch(&trial->executor->injector, instance->tree);
    return instance;
}

/* A plain write must succeed and, on a server that is known to replay, be replayed. */
static bool shows_health(struct trial *aside)
{
    const struct executor *executor = aside->executor;
    struct send_options options = {.same_instance = true, .unobserved = true};
    const struct attempt *first = trial_send(aside, &options);
    if (!first || first->meaning != MEANS_SUCCESS)
        return false;
    if (!executor->facts.replays)
        return true;
    const struct attempt *retry = trial_send(aside, &options);
    return retry &&
           (retry->meaning == MEANS_IN_FLIGHT || /* it may record its answer a little later */
            answers_are_same(executor->settings, &first->exchange->answer,
                             &retry->exchange->answer));
}

/* A first request also connects, compiles and opens files, which would throw an aim off. */
static void warm_up(const struct trial *trial, struct program *instance)
{
    for (int i = 0; i < WARM_UP_TRIES && !instance->warm && program_is_alive(instance); i++) {
        struct trial aside;
        trial_init_aside(&aside, trial);
        aside.last_instance = instance;
        instance->warm = shows_health(&aside);
        bool gave_up = aside.state != TRIAL_RUNNING;
        trial_release(&aside);
        if (gave_up)
            return;
    }
}

/* The first instance that cannot be warmed up, or NULL. */
static struct program *find_broken(const struct trial *trial)
{
    struct executor *executor = trial->executor;
    struct program *broken = NULL;
    struct rng trunk =
        rng_branch(&executor->rng); /* who is cold depends on this job runner's past */
    list_foreach (struct program, instance, &executor->world->instances) {
        if (broken)
            break;
        warm_up(trial, instance);
        broken = instance->warm ? NULL : instance;
    }
    executor->rng = trunk;
    return broken;
}

/* A timer's thread is known by the steps that it takes while no request is about. */
static void meet_timer_threads(struct executor *executor)
{
    list_foreach (struct program, instance, &executor->world->instances)
        if (!injector_knows_timers(&executor->injector, instance->tree)) {
            executor_let_time_pass(executor, IDLE_SPELL_MS);
            return;
        }
}

static bool set_up(struct trial *trial, size_t instances)
{
    const json_t *before_each = json_object_get(trial->executor->settings, "before_each");
    return trial_fill(trial, instances) && session_refresh(trial) &&
           session_run(trial, "before_each", before_each, (struct call_context){0},
                       trial->values) &&
           session_run(trial, "before", json_object_get(trial->executor->settings, "before"),
                       (struct call_context){0}, trial->values);
}

static bool replace_world(struct trial *trial)
{
    struct executor *executor = trial->executor;
    struct remark why;
    executor_close_world(executor);
    trial->state = TRIAL_RUNNING;
    trial->last_instance = NULL;
    if (executor_open_world(executor, executor->options.with_faketime, &why))
        return true;
    executor->is_wedged = true;
    return trial_stop_with(trial, TRIAL_INCONCLUSIVE, &why);
}

static bool try_instances(struct trial *trial, size_t instances, bool warm)
{
    struct executor *executor = trial->executor;
    if (!set_up(trial, instances))
        return false;
    if (!warm && !executor->may_be_spoilt)
        return true;
    struct program *broken = find_broken(trial);
    /* A failed call may have left an instance unable, with no harm to what it shares. */
    for (size_t left = instances; broken && broken->tree && executor->was_disturbed && left;
         left--) {
        process_tree_kill(broken->tree);
        executor->is_wedged = false;
        if (!trial_fill(trial, instances) || !session_refresh(trial))
            return false;
        broken = find_broken(trial);
    }
    if (!broken) {
        meet_timer_threads(executor);
        return session_refresh(trial);
    }
    if (executor->is_wedged)
        return trial_stop_as_hung(trial);
    struct error error;
    program_blame(broken, "the server no longer accepts a plain write", &error);
    return trial_abandon(trial, CODE_UNEXPECTED_ANSWER, &error);
}

bool trial_prepare_instances(struct trial *trial, size_t instances, bool warm)
{
    struct executor *executor = trial->executor;
    if ((executor->is_used_up || executor->crowding.is_in_the_way) && !replace_world(trial))
        return false;
    if (try_instances(trial, instances, warm))
        return true;
    return executor->may_be_spoilt && !loop_is_stopping(executor->loop) && replace_world(trial) &&
           try_instances(trial, instances, warm);
}

void trial_suspect_instances(const struct trial *trial)
{
    struct executor *executor = trial->executor;
    const struct attempt *first =
        trial->history.attempts.count ? trial->history.attempts.items[0] : NULL;
    if (!first || !(trial->landings || trial->jumped || trial->findings.count ||
                    trial->state == TRIAL_INCONCLUSIVE))
        return;
    executor->may_be_spoilt = true;
    executor->was_disturbed |= trial->broke_calls;
    executor->suspect = first->instance;
    if (trial->ended_well && !trial->findings.count)
        return;
    list_foreach (struct program, instance, &executor->world->instances)
        instance->warm &= !trial->broke_calls;
    executor_doubt_health(executor);
}

/* One instance can speak for what they share. It had best be the one that met the fault. */
void executor_doubt_health(struct executor *executor)
{
    struct program *witness = NULL;
    list_foreach (struct program, instance, &executor->world->instances)
        if (program_is_alive(instance) &&
            (!witness || (instance->tree && instance->tree->leader == executor->suspect)))
            witness = instance;
    if (witness)
        witness->warm = false;
    executor->suspect = 0;
}
