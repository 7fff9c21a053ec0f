#include "harness/kinds/kinds.h"

#include "harness/base/memory.h"
#include "harness/client/action.h"
#include "harness/client/play.h"
#include "harness/client/settings.h"
#include "harness/editor/action.h"
#include "harness/editor/play.h"
#include "harness/editor/settings.h"
#include "harness/input/steps.h"
#include "harness/input/target.h"
#include "harness/store/scenario.h"
#include "harness/store/target.h"

/* The first is the default. */
static const struct kind kinds[] = {
    {"server", "target", "scenario", target_read_server, steps_read, NULL},
    {"store", "store-target", "store-scenario", store_target_read, store_read_actions,
     store_target_play},
    {"client", "client-target", "client-scenario", client_read_target, client_read_actions,
     client_play},
    {"editor", "editor-target", "editor-scenario", editor_read_target, editor_read_actions,
     editor_play},
};

static void read_nothing(struct node target, json_t *settings)
{
    (void)target;
    (void)settings;
}

/* No subject and no scenarios: a project with only `mutate.tests`. */
static const struct kind own_tests = {
    .name = "own-tests", .target_schema = "own-tests", .read_target = read_nothing};

const struct kind *kind_of_target(struct node target)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (node_member(target, kinds[i].name).value)
            return &kinds[i];
    return node_member(node_member(target, "mutate"), "tests").value ? &own_tests : &kinds[0];
}

const struct kind *kind_of_scenario(struct node scenario)
{
    struct node named = node_member(scenario, "kind");
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (!named.value || text_is(node_text(named), kinds[i].name))
            return &kinds[i];

    struct buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", kinds[i].name);
    node_reject(named, "kind: expected one of %s", buffer_text(&names));
    buffer_release(&names);
    return NULL;
}
