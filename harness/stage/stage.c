#include "harness/stage/stage.h"

#include "harness/base/json.h"
#include "harness/input/kind.h"
#include "harness/input/placeholders.h"
#include "harness/input/programs.h"
#include "harness/input/requests.h"
#include "harness/input/scope.h"
#include "harness/input/template.h"
#include "harness/judge/journal.h"
#include "harness/judge/outcome.h"
#include "harness/world/call.h"

#include <stdlib.h>

/* A world always has a server. This one's is attached, so nothing starts, and is never called. */
static void read_world(struct node target, json_t *settings)
{
    target.value = json_copy(target.value);
    json_object_set_new(target.value, "server", json_pack("{ss}", "url", "http://127.0.0.1"));
    programs_read(target, settings);
    placeholders_check(target, settings);
    json_decref(target.value);
}

static void check_placeholders(struct node target, struct node block, const char *const own[])
{
    struct scope scope = {.names = json_object(), .elsewhere = json_object()};
    scope_add(&scope, "dir", NULL);
    node_foreach (service, node_member(target, "services")) {
        scope_add(&scope, service.name, "host");
        scope_add(&scope, service.name, "port");
    }
    for (; *own; own++)
        scope_add(&scope, *own, NULL);
    scope_check(&scope, node_member(block, "run"));
    scope_check(&scope, node_member(block, "env"));
    json_decref(scope.elsewhere);
    scope_release(&scope);
}

json_t *stage_read(struct node target, const char *block, const char *const own[], json_t *settings)
{
    struct node node = node_member(target, block);
    read_world(target, settings);
    check_placeholders(target, node, own);
    json_object_update_missing_new(settings, json_pack("{ss}", "profile", block));
    json_object_set_new(settings, block,
                        json_pack("{soso}", "run", command_read(node_member(node, "run")), "env",
                                  texts_read(node_member(node, "env"))));
    return json_object_get(settings, block);
}

struct family *stage_start(const struct stage *stage, const json_t *values, struct launch launch,
                           struct error *error)
{
    const struct target *target = stage->world->target;
    const json_t *block = json_object_get(target->settings, target->kind->name);
    json_t *known = json_copy(stage->world->values);
    json_object_update(known, (json_t *)values);
    char *command = template_fill(member_text(block, "run"), known, LANDS_SHELL, error);
    json_t *env = command ? fill_environment(block, known, error) : NULL;
    launch.name = target->kind->name;
    launch.command = command;
    launch.folder = target->folder;
    launch.env = env;
    struct family *family =
        env ? family_start(loop_supervisor(stage->world->loop), &launch, error) : NULL;
    json_decref(env);
    free(command);
    json_decref(known);
    return family;
}

static void add_case(struct outcome *outcome, const json_t *block, const struct journal *journal)
{
    size_t i;
    json_t *finding;
    json_array_foreach (journal->findings, i, finding) {
        if (member_text(block, "name"))
            json_object_set(finding, "where", json_object_get(block, "name"));
        outcome_add_finding(outcome, json_incref(finding));
    }
    outcome->trials++;
    if (journal->doubt)
        remark_give(&outcome->inconclusive, journal->doubt, NULL);
    else if (journal->skip)
        remark_give(&outcome->skip, journal->skip, NULL);
    else
        outcome->counted++;
}

json_t *stage_play(struct stage *stage, const json_t *scenario)
{
    struct outcome outcome = {0};
    size_t i;
    json_t *block;
    json_array_foreach (json_object_get(scenario, "cases"), i, block) {
        struct journal journal;
        journal_init(&journal);
        stage->world->target->kind->play(stage, block, &journal);
        add_case(&outcome, block, &journal);
        journal_release(&journal);
        if (outcome.inconclusive.given || loop_is_stopping(stage->world->loop))
            break;
    }
    return outcome_conclude(&outcome, scenario);
}
