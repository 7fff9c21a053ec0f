#include "runner/mutate/context.h"

#include "harness/base/json.h"
#include "harness/input/scenario.h"
#include "harness/judge/verdict.h"
#include "harness/kinds/load.h"
#include "runner/cli/selection.h"

#include <stdlib.h>
#include <string.h>

static bool is_named(const struct list *mutants, const char *id)
{
    list_foreach (const struct mutant, mutant, mutants)
        if (json_has_text(mutant->killed_by, id) || json_has_text(mutant->also_killed_by, id) ||
            json_has_text(mutant->survives, id))
            return true;
    return false;
}

void context_choose_scenarios(struct context *context, const struct list *mutants)
{
    size_t index;
    json_t *scenario;
    json_decref(context->scenarios);
    context->scenarios = json_array();
    json_array_foreach (context->invocation->scenarios, index, scenario)
        if (!scenario_explores(scenario) || is_named(mutants, member_text(scenario, "id")))
            json_array_append(context->scenarios, scenario);
}

void context_announce_unmutated(const struct context *context)
{
    screen_line(context->invocation->screen, STYLE_BOLD, "Checking an unmutated copy of %s",
                context->invocation->options->target);
}

bool context_refuse(struct context *context)
{
    context->is_bad_input = true;
    return false;
}

bool context_note_problem(struct context *context, const char *what, const char *details)
{
    char *problem = text_format("%s\n%s", what, details);
    mutation_set_problem(context->mutation, problem);
    free(problem);
    return false;
}

bool context_control_passes(struct context *context, const json_t *results)
{
    const json_t *control = json_object_get(results, "control");
    return verdict_of(control) == VERDICT_PASS ||
           context_note_problem(context,
                                "`control` does not pass on the unmutated copy, so no mutant can "
                                "be judged. `idemrig check` shows more.",
                                member_text_or(control, "reason", ""));
}

void context_extend_unmutated(struct context *context, json_t *results)
{
    json_t *unmutated = context->mutation->unmutated;
    json_t *known = json_copy(unmutated);
    json_object_update_missing(known, results);
    json_object_clear(unmutated);
    size_t index;
    const json_t *scenario;
    json_array_foreach (context->scenarios, index, scenario) {
        const char *id = member_text(scenario, "id");
        if (json_object_get(known, id))
            json_object_set(unmutated, id, json_object_get(known, id));
    }
    json_object_update_missing_new(unmutated, known);
}

char *context_folder_in(const struct context *context, const char *copy)
{
    return text_format("%s%s", copy, (const char *)context->roots.items[0]);
}

struct target *context_load_target(const struct context *context, const char *folder,
                                   struct error *error)
{
    char *path = text_format("%s/%s", folder, basename(context->invocation->target->path));
    struct target *target = target_load(path, error);
    free(path);
    if (target)
        selection_narrow_writes(target, context->invocation->options, error);
    return target;
}
