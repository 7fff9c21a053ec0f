#include "harness/input/scenario.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/steps.h"

#include <string.h>

enum { LAST_ORDER = 1000000 };

static const char *const case_settings[] = {"name",     "optional", "when",           "unless",
                                            "for_each", "rounds",   "may_feign_kills"};

/* Its line is what an expectation is known by in mutation reports. */
static json_t *read_steps(struct node block, const struct kind *kind)
{
    json_t *steps = kind->read_steps(block);
    size_t i;
    json_t *step;
    json_array_foreach (steps, i, step) {
        size_t line =
            document_line(block.document, node_item(node_member(block, "steps"), i).pointer);
        json_object_set_new(step, "line", json_integer((json_int_t)line));
    }
    return steps;
}

static json_t *read_case(struct node block, const struct kind *kind)
{
    json_t *read = json_pack("{soso}", "steps", read_steps(block, kind), "needs",
                             words_read(node_member(block, "needs")));
    for (size_t i = 0; i < COUNT_OF(case_settings); i++)
        node_copy(block, case_settings[i], read);
    return read;
}

/* A scenario with `steps` is its own one case. */
static json_t *read_cases(struct node root, const struct kind *kind)
{
    struct node chosen = node_choice(root, (const char *const[]){"steps", "cases", NULL});
    if (!chosen.value)
        node_reject(root, "a scenario needs `steps` or `cases`");
    if (!text_is(chosen.name, "cases"))
        return json_pack("[o]", read_case(root, kind));
    node_foreach (member, root)
        for (size_t i = 0; i <= COUNT_OF(case_settings); i++)
            if (text_is(member.name, i < COUNT_OF(case_settings) ? case_settings[i] : "needs"))
                node_reject(member, "with `cases`, `%s` belongs in each case", member.name);
    json_t *cases = json_array();
    for (size_t i = 0; i < node_count(chosen); i++)
        json_array_append_new(cases, read_case(node_item(chosen, i), kind));
    return cases;
}

bool scenario_explores(const json_t *scenario)
{
    return json_at(scenario, "/cases/0/steps/0/explore");
}

bool setting_is_set(const json_t *settings, const char *pointer)
{
    const json_t *setting = pointer ? json_at(settings, pointer) : json_true();
    return json_is_object(setting) ? json_object_size(setting) : setting && !json_is_false(setting);
}

static json_t *id_of(const char *path)
{
    const char *name = strrchr(path, '/') + 1;
    const char *dot = strrchr(name, '.');
    return json_from_bytes(name, dot ? (size_t)(dot - name) : strlen(name));
}

json_t *scenario_read(struct node root, const struct kind *kind, const struct builtin *file,
                      const char *group)
{
    json_t *scenario = json_pack("{sosssssososi}", "id", id_of(file->path), "kind", kind->name,
                                 "group", group, "source", document_text(root.document), "after",
                                 words_read(node_member(root, "after")), "order", LAST_ORDER);
    json_object_set_new(scenario, "cases", read_cases(root, kind));
    node_copy(root, "only_with", scenario);
    node_copy(root, "title", scenario);
    node_copy(root, "why", scenario);
    node_copy(root, "fix", scenario);
    if (!text_is(group, "own"))
        node_copy(root, "order", scenario);
    return scenario;
}
