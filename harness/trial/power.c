#include "harness/trial/power.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/trial/availability.h"
#include "harness/trial/holds.h"
#include "harness/trial/jobs.h"
#include "harness/trial/services.h"
#include "harness/trial/tally.h"
#include "harness/trial/waits.h"
#include "harness/trial/workers.h"
#include "harness/world/disk.h"

#include <stdlib.h>

static bool loses_power(const struct trial *trial, const struct program *program)
{
    return program && (program->config->role != IS_SERVICE ||
                       json_has_text(trial->executor->facts.keepers, program->config->name));
}

static void show_disk(void *context, const struct process_tree *tree, const struct step *step)
{
    struct trial *trial = context;
    if (loses_power(trial, world_find_program(trial->executor->world, tree)))
        disk_note(trial->power.disk, step);
}

bool power_watch(struct trial *trial, size_t loss)
{
    struct injector *injector = &trial->executor->injector;
    struct error error;
    if (!jobs_settle(trial))
        return false;
    world_settle(trial->executor->world);
    trial->power =
        (struct power){.disk = disk_watch(trial->executor->world->dir, &error), .loss = loss};
    if (!trial->power.disk)
        return trial_abandon(trial, CODE_NOT_REACHED, &error);
    injector->tap = show_disk;
    injector->tap_context = trial;
    return true;
}

void power_release(struct trial *trial)
{
    if (trial->power.disk)
        trial->executor->injector.tap = NULL;
    disk_free(trial->power.disk);
    trial->power.disk = NULL;
}

static void kill_all(struct trial *trial)
{
    const struct world *world = trial->executor->world;
    const struct list *lists[] = {&world->instances, &world->workers, &world->services};
    /* All are stopped first, or one would see another die and act on that. */
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        list_foreach (struct program, program, lists[i])
            if (loses_power(trial, program))
                process_tree_doom(program->tree);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        list_foreach (struct program, program, lists[i])
            if (loses_power(trial, program))
                process_tree_kill(program->tree);
    for (struct held *held; (held = list_last(&trial->holds));) {
        held->attempt->was_killed |= !held->step.doer;
        trial_end_hold(trial, held);
    }
}

static bool lose_changes(struct trial *trial)
{
    struct power *power = &trial->power;
    power->losses = disk_count_losses(power->disk);
    char *lost = power->losses ? disk_lose(power->disk, power->loss % power->losses) : NULL;
    if (lost)
        history_tell(&trial->history, NULL, "not synced, and gone: %s", lost);
    free(lost);
    bool is_sound = !disk_trouble(power->disk) ||
                    trial_give_up(trial, CODE_NOT_REACHED, NULL, "%s", disk_trouble(power->disk));
    power_release(trial);
    return is_sound;
}

static bool start_again(struct trial *trial)
{
    struct world *world = trial->executor->world;
    struct error error;
    list_foreach (struct program, service, &world->services) {
        if (loses_power(trial, service) && !trial_restart_service(trial, service))
            return false;
    }
    history_tell(&trial->history, NULL, "the server is started again");
    bool has_started = world_restart(world, 1, world->release, &error);
    trial_supervise_workers(trial);
    return has_started || trial_stop_as_unbootable(trial, &error);
}

bool power_cut(struct trial *trial)
{
    struct executor *executor = trial->executor;
    if (!trial->power.disk)
        return trial_give_up(trial, CODE_NOT_REACHED, NULL,
                             "the power can be cut only once in a case");
    if (trial->holds.count && !disk_count_losses(trial->power.disk))
        return trial_stop(trial, TRIAL_DONE, "all is synced");
    if (!trial->holds.count) {
        history_tell(&trial->history, NULL, "the power is cut");
        history_note(&trial->history, (struct incident){.kind = INCIDENT_POWER});
        trial->landings++;
    }
    trial->may_have_lost = trial->has_failure = trial->is_about_loss = true;
    kill_all(trial);
    if (json_array_size(executor->facts.doers))
        jobs_note_fault(trial);
    bool is_up = lose_changes(trial) && start_again(trial);
    executor->is_wedged |= !is_up;
    return is_up && trial_await_all(trial) && tally_count(trial);
}
