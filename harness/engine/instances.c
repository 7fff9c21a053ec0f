/* Keeps a trial's instances up and shown to work, and picks the one to serve. */
#include "harness/engine/trial.h"

#include "harness/base/json.h"
#include "harness/engine/outside.h"

enum { WARM_UP_TRIES = 6 };

bool trial_fill(struct trial *trial, size_t instances)
{
    struct world *world = trial->rig->world;
    struct error error;
    struct remark why;
    if (!rig_world_is_whole(trial->rig, &why) ||
        (!world_fill(world, instances, &error) && !outside_explain(trial->rig, &error, &why))) {
        trial->rig->is_wedged = true;
        return trial_stop_with(trial, TRIAL_INCONCLUSIVE, &why);
    }
    list_foreach (struct member, instance, &world->instances)
        saboteur_watch(&trial->rig->saboteur, instance->family);
    return true;
}

static struct member *find_free_instance(const struct trial *trial, bool fresh)
{
    const struct list *instances = &trial->rig->world->instances;
    size_t first = 0;
    for (size_t i = 0; i < instances->count; i++)
        if (instances->items[i] == trial->last_instance)
            first = i + fresh;
    for (size_t i = 0; i < instances->count; i++) {
        struct member *instance = instances->items[(first + i) % instances->count];
        if (member_is_alive(instance) && !saboteur_blocks(&trial->rig->saboteur, instance))
            return instance;
    }
    return NULL;
}

struct member *trial_choose_instance(struct trial *trial, bool fresh)
{
    struct member *instance = find_free_instance(trial, fresh);
    if (!instance && trial->holds.count)
        trial_stop(trial, TRIAL_MISSED, "an instance died while another was held");
    else if (!instance && trial_fill(trial, 1))
        instance = find_free_instance(trial, fresh);
    if (instance)
        saboteur_watch(&trial->rig->saboteur, instance->family);
    return instance;
}

/* A plain write must succeed and, on a server that is known to replay, be replayed. */
static bool shows_health(struct trial *aside)
{
    const struct rig *rig = aside->rig;
    struct order order = {.same_instance = true, .unobserved = true};
    const struct attempt *first = trial_send(aside, &order);
    if (!first || first->meaning != MEANS_SUCCESS)
        return false;
    if (!member_flag(rig->facts, "replays"))
        return true;
    const struct attempt *retry = trial_send(aside, &order);
    return retry &&
           (retry->meaning == MEANS_IN_FLIGHT || /* it may record its answer a little later */
            answers_are_same(rig->settings, &first->exchange->answer, &retry->exchange->answer));
}

/* A first request also connects, compiles and opens files, which would throw an aim off. */
static void warm_up(const struct trial *trial, struct member *instance)
{
    for (int i = 0; i < WARM_UP_TRIES && !instance->warm && member_is_alive(instance); i++) {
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
static struct member *find_broken(const struct trial *trial)
{
    struct rig *rig = trial->rig;
    struct member *broken = NULL;
    struct dice trunk = dice_branch(&rig->dice); /* who is cold depends on this worker's past */
    list_foreach (struct member, instance, &rig->world->instances) {
        if (broken)
            break;
        warm_up(trial, instance);
        broken = instance->warm ? NULL : instance;
    }
    rig->dice = trunk;
    return broken;
}

/* A timer's thread is known by the steps that it takes while no request is about. */
static void meet_timer_threads(struct rig *rig)
{
    list_foreach (struct member, instance, &rig->world->instances)
        if (!saboteur_knows_timers(&rig->saboteur, instance->family)) {
            rig_let_time_pass(rig, IDLE_SPELL_MS);
            return;
        }
}

static bool set_up(struct trial *trial, size_t instances)
{
    const json_t *before_each = json_object_get(trial->rig->settings, "before_each");
    return trial_fill(trial, instances) && session_refresh(trial) &&
           session_run(trial, "before_each", before_each, (struct view){0}, trial->values);
}

static bool replace_world(struct trial *trial)
{
    struct rig *rig = trial->rig;
    struct remark why;
    rig_close_world(rig);
    trial->state = TRIAL_RUNNING;
    trial->last_instance = NULL;
    if (rig_open_world(rig, rig->options.with_faketime, &why))
        return true;
    rig->is_wedged = true;
    return trial_stop_with(trial, TRIAL_INCONCLUSIVE, &why);
}

static bool try_instances(struct trial *trial, size_t instances, bool warm)
{
    struct rig *rig = trial->rig;
    if (!set_up(trial, instances))
        return false;
    if (!warm && !rig->may_be_spoilt)
        return true;
    struct member *broken = find_broken(trial);
    /* A failed call may have left an instance unable, with no harm to what it shares. */
    for (size_t left = instances; broken && broken->family && rig->was_disturbed && left; left--) {
        family_kill(broken->family);
        rig->is_wedged = false;
        if (!trial_fill(trial, instances) || !session_refresh(trial))
            return false;
        broken = find_broken(trial);
    }
    if (!broken) {
        meet_timer_threads(rig);
        return session_refresh(trial);
    }
    if (rig->is_wedged)
        return trial_stop_as_hung(trial);
    struct error error;
    member_blame(broken, "the server no longer accepts a plain write", &error);
    return trial_abandon(trial, CODE_UNEXPECTED_ANSWER, &error);
}

bool trial_prepare_instances(struct trial *trial, size_t instances, bool warm)
{
    struct rig *rig = trial->rig;
    if (try_instances(trial, instances, warm))
        return true;
    return rig->may_be_spoilt && !loop_is_stopping(rig->loop) && replace_world(trial) &&
           try_instances(trial, instances, warm);
}

void trial_suspect_instances(const struct trial *trial)
{
    struct rig *rig = trial->rig;
    const struct attempt *first =
        trial->history.attempts.count ? trial->history.attempts.items[0] : NULL;
    if (!first || !(trial->landings || trial->jumped || trial->findings.count ||
                    trial->state == TRIAL_INCONCLUSIVE))
        return;
    rig->may_be_spoilt = true;
    rig->was_disturbed |= trial->broke_calls;
    /* One instance can speak for what they share. It had best be the one that met the fault. */
    struct member *witness = NULL;
    list_foreach (struct member, instance, &rig->world->instances) {
        instance->warm &= !trial->broke_calls;
        if (member_is_alive(instance) &&
            (!witness || (instance->family && instance->family->leader == first->instance)))
            witness = instance;
    }
    if (witness)
        witness->warm = false;
}
