#include "harness/subject/subject.h"

#include "harness/base/json.h"
#include "harness/input/kind.h"
#include "harness/input/placeholders.h"
#include "harness/input/programs.h"
#include "harness/input/requests.h"
#include "harness/input/scope.h"
#include "harness/input/services.h"
#include "harness/input/template.h"
#include "harness/judge/journal.h"
#include "harness/judge/outcome.h"
#include "harness/world/call.h"

#include <stdlib.h>

/* A world needs a server, so it gets one with only a URL, which is never started or called. */
static void read_world(struct node target, json_t *settings)
{
    target.value = json_copy(target.value);
    json_object_set_new(target.value, "server", json_pack("{ss}", "url", "http://127.0.0.1"));
    programs_read(target, settings);
    placeholders_check(target, settings);
    json_decref(target.value);
}

void subject_check_placeholders(struct node node, const json_t *services, const char *const names[])
{
    struct scope scope = {.names = json_object()};
    services_offer(&scope, services);
    for (; *names; names++)
        scope_add(&scope, *names, NULL);
    scope_check(&scope, node);
    scope_release(&scope);
}

json_t *subject_read(struct node target, const char *block, const char *const names[],
                     json_t *settings)
{
    struct node node = node_member(target, block);
    read_world(target, settings);
    const json_t *services = node_member(target, "services").value;
    subject_check_placeholders(node_member(node, "run"), services, names);
    subject_check_placeholders(node_member(node, "env"), services, names);
    json_object_update_missing_new(settings, json_pack("{ss}", "profile", block));
    json_object_set_new(settings, block,
                        json_pack("{soso}", "run", command_read(node_member(node, "run")), "env",
                                  texts_read(node_member(node, "env"))));
    return json_object_get(settings, block);
}

const json_t *subject_block(const struct world *world)
{
    return json_object_get(world->target->settings, world->target->kind->name);
}

struct process_tree *subject_start(const struct world *world, const char *command,
                                   const json_t *values, struct launch launch, struct error *error)
{
    const struct target *target = world->target;
    const json_t *block = subject_block(world);
    json_t *known = json_copy(world->values);
    json_object_update(known, (json_t *)values);
    char *filled = template_fill(member_text(block, command), known, LANDS_SHELL, error);
    json_t *env = filled ? fill_environment(block, known, error) : NULL;
    json_object_update_missing(env, (json_t *)launch.env);
    launch.name = target->kind->name;
    launch.command = filled;
    launch.folder = target->folder;
    launch.env = env;
    launch.role = ROLE_PROGRAM;
    struct process_tree *tree =
        env ? process_tree_start(loop_supervisor(world->loop), &launch, error) : NULL;
    json_decref(env);
    free(filled);
    json_decref(known);
    return tree;
}

json_t *subject_play(struct subject *subject, const json_t *scenario)
{
    struct outcome outcome = {0};
    size_t i;
    json_t *block;
    json_array_foreach (json_object_get(scenario, "cases"), i, block) {
        struct journal journal;
        journal_init(&journal);
        subject->world->target->kind->play(subject, block, &journal);
        outcome_add_journal(&outcome, &journal, member_text(block, "name"));
        journal_release(&journal);
        if (remark_is_doubt(&outcome.remark) || loop_is_stopping(subject->world->loop))
            break;
    }
    return outcome_conclude(&outcome, scenario);
}
