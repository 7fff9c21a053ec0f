#include "runner/check/unused.h"

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/input/kind.h"
#include "harness/input/writes.h"
#include "harness/interpreter/preconditions.h"
#include "harness/judge/verdict.h"
#include "reports/writes.h"

/*
 * Those that exist only for scenarios to use. A profile's `other_key` is no choice of the user's.
 */
static bool is_for_scenarios(const char *name, const json_t *value)
{
    return text_starts(name, "routes.") || text_starts(name, "calls.") ||
           (text_is(name, "tenants") && json_array_size(value) > 1) ||
           text_has_word("refused other guarded shapes other_query twin rotated delete purge "
                         "export capability editors age job hint",
                         name);
}

static void note_used(const json_t *settings, const json_t *part, const json_t *scenarios,
                      json_t *used)
{
    size_t index;
    const json_t *scenario;
    json_array_foreach (scenarios, index, scenario) {
        const json_t *own =
            json_find_where(json_object_get(part, "scenarios"), "id", member_text(scenario, "id"));
        if (verdict_of(own) == VERDICT_SKIP && !member_integer(own, "trials"))
            continue;
        struct script script = script_compile(settings, scenario);
        list_foreach (const struct script_case, script_case, &script.cases)
            case_note_settings(settings, script_case, used);
        script_release(&script);
    }
}

static bool varies_write(const char *name)
{
    for (const char *const *variation = write_variations; *variation; variation++)
        if (text_is(name, *variation))
            return true;
    return text_starts(name, "routes.");
}

/* Adds those that belong to one write, or else those that belong to the whole target. */
static void add_unused(json_t *learned, const json_t *settings, const json_t *used, bool of_write)
{
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)settings, name, value) {
        if (!is_for_scenarios(name, value) || varies_write(name) != of_write ||
            json_object_get(used, name))
            continue;
        json_object_update_missing_new(learned, json_pack("{s[]}", "unused"));
        json_array_append_new(json_object_get(learned, "unused"), json_string(name));
    }
}

void unused_note(json_t *result, const struct target *target, const json_t *scenarios)
{
    if (target->kind->play)
        return;
    json_auto_t *parts = result_split(result);
    json_auto_t *used_by_any = json_object();
    const json_t *settings;
    for (size_t i = 0; (settings = target_write_at(target, i)); i++) {
        json_t *part = json_object_get(parts, member_text_or(settings, "write_name", PLAIN_WRITE));
        json_auto_t *used = json_object();
        note_used(settings, part, scenarios, used);
        add_unused(json_object_get(part, "learned"), settings, used, true);
        json_object_update(used_by_any, used);
    }
    if (!json_object_get(result, "writes_left_out"))
        add_unused(json_object_get(result, "learned"), target->settings, used_by_any, false);
}
