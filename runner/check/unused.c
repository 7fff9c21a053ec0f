#include "runner/check/unused.h"

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/input/kind.h"
#include "harness/interpreter/preconditions.h"
#include "harness/judge/verdict.h"
#include "reports/writes.h"

/* Those that exist only for scenarios to use. A profile's `other_key` is no choice of the user's. */
static bool is_for_scenarios(const char *name, const json_t *value)
{
    return text_starts(name, "routes.") || text_starts(name, "calls.") ||
           (text_is(name, "tenants") && json_array_size(value) > 1) ||
           text_has_word("refused other guarded shapes other_query twin rotated delete purge "
                         "export capability editors age job hint",
                         name);
}

static json_t *find_unused(const json_t *settings, const json_t *part, const json_t *scenarios)
{
    json_auto_t *used = json_object();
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
    json_t *unused = json_array();
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)settings, name, value)
        if (is_for_scenarios(name, value) && !json_object_get(used, name))
            json_array_append_new(unused, json_string(name));
    return unused;
}

void unused_note(json_t *result, const struct target *target, const json_t *scenarios)
{
    json_auto_t *parts = result_split(result);
    const json_t *settings;
    for (size_t i = 0; !target->kind->play && (settings = target_write_at(target, i)); i++) {
        json_t *part = json_object_get(parts, member_text_or(settings, "write_name", PLAIN_WRITE));
        json_auto_t *unused = find_unused(settings, part, scenarios);
        if (json_array_size(unused))
            json_object_set(json_object_get(part, "learned"), "unused", unused);
    }
}
