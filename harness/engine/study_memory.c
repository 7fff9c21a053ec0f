/* Finds out whether a lone instance keeps its logins, or everything, only in memory. */
#include "harness/engine/studies.h"

#include "harness/base/json.h"

/* A server whose data lasts may still keep its sessions in memory. */
static void study_logins(const struct trial *trial)
{
    struct trial aside;
    trial_init_aside(&aside, trial);
    const struct attempt *fresh = trial_send(&aside, &(struct order){.unobserved = true});
    if (fresh && fresh->meaning != MEANS_SUCCESS)
        json_object_set_new(trial->rig->facts, "forgets_logins", json_true());
    trial_release(&aside);
}

/* A key that outlives its write is no design but a lost write, which the scenarios must see. */
static bool key_is_kept(struct trial *trial)
{
    trial->state = TRIAL_RUNNING;
    const struct attempt *retry = trial_send(trial, &(struct order){0});
    return retry && retry->meaning == MEANS_SUCCESS && retry->new_effects == 0;
}

bool study_memory(struct rig *rig, struct error *error)
{
    if (world_is_attached(rig->world) || member_integer(rig->world->server, "instances") > 1)
        return true;
    struct trial trial;
    bool restarted = trial_begin(&trial, rig, 1, false) && trial_send(&trial, &(struct order){0}) &&
                     (world_restart(rig->world, 1, NULL, error) || trial_abandon(&trial, error));
    *error = trial.reason;
    if (restarted)
        study_logins(&trial);
    if (restarted && !tally_count(&trial) && !key_is_kept(&trial)) {
        json_object_set_new(rig->facts, "forgets", json_true());
        json_array_clear(rig->setup_runs); /* what `setup` made is gone too */
    }
    trial_release(&trial);
    return restarted;
}
