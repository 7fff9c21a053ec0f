/* Keeps a trial's instances up and warm, and picks the one to serve. */
#include "harness/engine/trial.h"

enum { WARM_UP_TRIES = 6 };

bool trial_fill(struct trial *trial, size_t instances)
{
    struct world *world = trial->rig->world;
    struct error error;
    if (!world_is_whole(world, &error) || !world_fill(world, instances, &error)) {
        trial->rig->is_wedged = true;
        return trial_abandon(trial, &error);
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

/* A first request connects, compiles and opens files, which would throw an aim off. */
static void warm_up(const struct trial *trial, struct member *instance)
{
    for (int i = 0; i < WARM_UP_TRIES && !instance->warm && member_is_alive(instance); i++) {
        struct trial aside;
        trial_init_aside(&aside, trial);
        aside.last_instance = instance;
        const struct attempt *attempt =
            trial_send(&aside, &(struct order){.same_instance = true, .unobserved = true});
        instance->warm = attempt && attempt->meaning == MEANS_SUCCESS;
        bool gave_up = aside.state != TRIAL_RUNNING;
        trial_release(&aside);
        if (gave_up)
            return;
    }
}

bool trial_warm_all(struct trial *trial, size_t instances)
{
    const struct list *all = &trial->rig->world->instances;
    for (int round = 0; trial_fill(trial, instances); round++) {
        struct member *broken = NULL;
        for (size_t i = 0; i < all->count && !broken; i++) {
            warm_up(trial, all->items[i]);
            broken = ((struct member *)all->items[i])->warm ? NULL : all->items[i];
        }
        if (!broken)
            return true;
        if (trial->rig->is_wedged && (!trial->rig->was_disturbed || round))
            return trial_stop_as_hung(trial);
        trial->rig->is_wedged = false; /* what hung is about to be replaced */
        if (round == (int)instances + 1 || !broken->family) {
            member_blame(broken, "the server no longer accepts a plain write", &trial->reason);
            return trial_abandon(trial, &trial->reason);
        }
        family_kill(broken->family);
    }
    return false;
}
