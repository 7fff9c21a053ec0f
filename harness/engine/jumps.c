/* Moves the clock within a trial, and ends the operations whose retention that passes. */
#include "harness/engine/trial.h"

#include "harness/base/duration.h"

static void note_jump(struct trial *trial)
{
    const struct rig *rig = trial->rig;
    int64_t kept_ms = facts_retention(rig->settings, rig->facts).least_ms;
    trial->jumped = true;
    list_foreach (struct operation, operation, &trial->history.operations)
        if (kept_ms && world_now_ms(rig->world) - operation->began_ms >= kept_ms)
            operation->ended = true;
    trial_settle(trial);
}

bool trial_jump(struct trial *trial, int64_t ms, const char *meaning)
{
    struct world *world = trial->rig->world;
    struct error error;
    if (ms <= 0)
        return true;
    /* An instance started after the jump would have a reaper that has not felt it. */
    if (!trial->holds.count && !trial_choose_instance(trial, false))
        return false;
    if (!world_jump(world, ms, &error)) {
        /* An external store was the user's choice; the rest is just not to be had here. */
        bool by_choice = target_external_service(world->target) && !world_is_attached(world);
        return trial_stop(trial, by_choice ? TRIAL_INCONCLUSIVE : TRIAL_INAPPLICABLE, "%s",
                          error.text);
    }
    history_tell(&trial->history, NULL, "%s%s%s%s",
                 world->clock == CLOCK_IS_REAL ? "wait " : "clock +", duration_format(ms).text,
                 meaning ? ", " : "", meaning ? meaning : "");
    note_jump(trial);
    return trial->state == TRIAL_RUNNING;
}

bool trial_pin(struct trial *trial, int64_t ms_after_second)
{
    struct world *world = trial->rig->world;
    if (world->clock != CLOCK_BY_SUPERVISOR)
        return trial_stop(trial, TRIAL_INAPPLICABLE, "only the supervisor's clock can stand still");
    if (!trial->pin_ms)
        trial->pin_ms = (world_now_ms(world) / 1000 + 1) * 1000;
    world_pin(world, trial->pin_ms + ms_after_second);
    history_tell(&trial->history, NULL, "the clock stands at second %.3f",
                 (double)ms_after_second / 1000);
    note_jump(trial);
    return trial->state == TRIAL_RUNNING;
}
