/* Finds out whether a lone instance keeps its logins, or everything, only in memory. */
#include "harness/engine/studies.h"

#include "harness/base/json.h"

/* Longer than any delay after which a server would save what it has answered for. */
enum { SAVED_AFTER_MS = 60 * 60 * 1000 };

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

/* Restarts the server `wait_ms` after a write, and sees whether the write and its key are gone. */
static bool restart_after_write(struct rig *rig, int64_t wait_ms, bool *forgot, struct remark *why)
{
    struct trial trial;
    struct error error;
    const struct attempt *write =
        trial_begin(&trial, rig, 1, false) ? trial_send(&trial, &(struct order){0}) : NULL;
    if (write && wait_ms)
        rig_let_time_pass(rig, wait_ms);
    bool restarted = write && (world_restart(rig->world, 1, NULL, &error) ||
                               trial_abandon(&trial, CODE_DOWN, &error));
    *why = trial.why;
    trial.may_have_lost = true;
    if (restarted)
        study_logins(&trial);
    *forgot = restarted && (!tally_count(&trial) || effects_most(write->operation->effects) == 0) &&
              !key_is_kept(&trial);
    if (*forgot)
        json_array_clear(rig->setup_runs); /* what `setup` made is gone too */
    trial_release(&trial);
    return restarted;
}

bool study_memory(struct rig *rig, struct remark *why)
{
    if (world_is_attached(rig->world) || member_integer(rig->world->server, "instances") > 1)
        return true;
    bool forgot;
    /* A server that saves a little late forgets only at the first restart. */
    bool restarted = restart_after_write(rig, 0, &forgot, why) &&
                     (!forgot || restart_after_write(rig, SAVED_AFTER_MS, &forgot, why));
    if (restarted && forgot)
        json_object_set_new(rig->facts, "forgets", json_true());
    return restarted;
}
