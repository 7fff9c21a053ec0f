/* Finds out whether a lone instance keeps its logins, or everything, only in memory. */
#include "harness/discovery/discovery.h"

#include "harness/base/json.h"
#include "harness/trial/jumps.h"
#include "harness/trial/send.h"
#include "harness/trial/tally.h"

/* Longer than any delay after which a server would save what it has answered for. */
enum { SAVED_AFTER_MS = 60 * 60 * 1000 };

/* A server whose data lasts may still keep its sessions in memory. */
static void discover_logins(const struct trial *trial)
{
    struct trial aside;
    trial_init_aside(&aside, trial);
    const struct attempt *fresh = trial_send(&aside, &(struct send_options){.unobserved = true});
    if (fresh && fresh->meaning != MEANS_SUCCESS)
        trial->executor->facts.forgets_logins = true;
    trial_release(&aside);
}

/* A key that outlives its write is no design but a lost write, which the scenarios must see. */
static bool key_is_kept(struct trial *trial)
{
    trial->state = TRIAL_RUNNING;
    const struct attempt *retry = trial_send(trial, &(struct send_options){0});
    return retry && retry->meaning == MEANS_SUCCESS && retry->new_effects == 0;
}

/* Restarts the server `wait_ms` after a write, and sees whether the write and its key are gone. */
static bool restart_after_write(struct executor *executor, int64_t wait_ms, bool *forgot,
                                struct remark *why)
{
    struct trial trial;
    struct error error;
    const struct attempt *write = trial_begin(&trial, executor, 1, false)
                                      ? trial_send(&trial, &(struct send_options){0})
                                      : NULL;
    if (write && wait_ms)
        executor_let_time_pass(executor, wait_ms);
    bool restarted = write && (world_restart(executor->world, 1, (struct release){0}, &error) ||
                               trial_abandon(&trial, CODE_DOWN, &error));
    *why = trial.why;
    trial.may_have_lost = true;
    if (restarted)
        discover_logins(&trial);
    *forgot = restarted && (!tally_count(&trial) || effects_most(write->operation->effects) == 0) &&
              !key_is_kept(&trial);
    if (*forgot)
        json_array_clear(executor->setup_runs); /* what `setup` made is gone too */
    trial_release(&trial);
    return restarted;
}

bool discover_memory(struct executor *executor, struct remark *why)
{
    if (world_is_attached(executor->world) || executor->world->instances_wanted > 1)
        return true;
    bool forgot;
    /* A server that saves a little late forgets only at the first restart. */
    bool restarted = restart_after_write(executor, 0, &forgot, why) &&
                     (!forgot || restart_after_write(executor, SAVED_AFTER_MS, &forgot, why));
    if (restarted && forgot)
        executor->facts.forgets = true;
    return restarted;
}
