/* Watches every program through a write, to see which of them store, sync or pass on its data. */
#include "harness/discovery/discovery.h"

#include "harness/base/json.h"
#include "harness/supervisor/file_names.h"
#include "harness/trial/jobs.h"
#include "harness/trial/send.h"
#include "harness/world/disk.h"

/* What one write has shown. The sets hold the names of programs as keys. */
struct census {
    const struct executor *executor;
    bool is_answered;
    json_t *keepers;
    json_t *helpers;
    bool syncs;
    bool syncs_outside;
};

static void count_step(void *context, const struct process_tree *tree, const struct step *step)
{
    struct census *census = context;
    const struct world *world = census->executor->world;
    const struct program *program = world_find_program(world, tree);
    if (!program)
        return;
    bool is_service = program->config->role == IS_SERVICE;
    bool is_marked = injector_sees_mark(&census->executor->injector, step);
    /* While jobs are waited for, the clock moves, and a store does its housekeeping. */
    bool is_for_write = !is_service || !census->is_answered;
    if (is_for_write && step_syncs(step)) {
        bool is_inside =
            step->syncs == SYNCS_EVERYTHING || path_is_within(step->object, world->dir);
        *(is_inside ? &census->syncs : &census->syncs_outside) = true;
    }
    if (is_service && step->kind == STEP_WRITE && path_is_within(step->object, world->dir) &&
        (is_for_write ? is_marked || !path_is_named_as_log(step->object)
                      : is_marked && !path_is_named_as_log(step->object)))
        json_object_set_new(census->keepers, tree->name, json_true());
    if (program->config->role != IS_SERVER && is_marked &&
        (step->kind == STEP_SEND || (step->kind == STEP_WRITE && !is_service)))
        json_object_set_new(census->helpers, tree->name, json_true());
}

static bool take_census(struct executor *executor, struct census *census, struct remark *why)
{
    struct trial trial;
    *census = (struct census){executor, .keepers = json_object(), .helpers = json_object()};
    if (trial_begin(&trial, executor, 1, true) && jobs_settle(&trial)) {
        executor->injector.tap = count_step;
        executor->injector.tap_context = census;
        census->is_answered = trial_send(&trial, &(struct send_options){.unobserved = true});
        jobs_settle(&trial);
        executor->injector.tap = NULL;
    }
    return discovery_end_trial(&trial, why);
}

/* The names that are in both sets, as a new array. Steals both. */
static json_t *in_both(json_t *one, json_t *other)
{
    json_t *names = json_array();
    const char *name;
    json_t *unused;
    json_object_foreach (one, name, unused)
        if (json_object_get(other, name))
            json_array_append_new(names, json_string(name));
    json_decref(one);
    json_decref(other);
    return names;
}

/* A checkpoint or a timer may fall into one write, but hardly into two in a row. */
bool discover_census(struct executor *executor, struct remark *why)
{
    struct census first, second = {0};
    bool is_sound = take_census(executor, &first, why) && take_census(executor, &second, why);
    struct facts *facts = &executor->facts;
    facts->keepers = in_both(first.keepers, second.keepers);
    facts->helpers = in_both(first.helpers, second.helpers);
    facts->syncs = first.syncs && second.syncs;
    facts->syncs_outside = first.syncs_outside && second.syncs_outside;
    facts->has_links = is_sound && world_has_linked_services(executor->world);
    return is_sound;
}
