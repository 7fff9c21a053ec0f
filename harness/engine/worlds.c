/* Starts and ends a rig's world, with all that the rig remembers of it. */
#include "harness/engine/trial.h"

#include "harness/engine/outside.h"

void rig_close_world(struct rig *rig)
{
    world_free(rig->world);
    saboteur_release(&rig->saboteur);
    json_decref(rig->captured);
    json_decref(rig->setup_runs);
    rig->world = NULL;
    rig->captured = rig->setup_runs = NULL;
    rig->is_wedged = rig->was_disturbed = rig->may_be_spoilt = false;
}

bool rig_world_is_whole(const struct rig *rig, struct remark *why)
{
    struct error error;
    return world_is_whole(rig->world, &error) || outside_explain(rig, &error, why);
}

static bool start_world(struct rig *rig, struct remark *why)
{
    struct error error;
    rig->world = world_start(rig->loop, rig->target, &rig->options, &error);
    if (!rig->world)
        return outside_explain(rig, &error, why);
    rig->captured = json_object();
    rig->setup_runs = json_array();
    saboteur_init(&rig->saboteur, rig->world);
    return true;
}

bool rig_open_world(struct rig *rig, bool with_faketime, struct remark *why)
{
    if (rig->world && (rig->is_wedged || with_faketime != rig->options.with_faketime ||
                       !rig_world_is_whole(rig, why)))
        rig_close_world(rig);
    rig->options.with_faketime = with_faketime;
    if (!rig->world && !start_world(rig, why))
        return false;
    rig->saboteur.background = facts_timer_steps(rig->facts);
    rig->saboteur.slow_stores = json_object_get(rig->facts, "slow_stores");
    return true;
}
