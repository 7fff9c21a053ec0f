#include "runner/check/baseline.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/schema.h"
#include "harness/judge/verdict.h"
#include "reports/standing.h"
#include "reports/writes.h"
#include "reports/yaml_text.h"
#include "runner/check/known.h"
#include "runner/check/undecided.h"

json_t *baseline_new(void)
{
    return json_pack("{s[]s[]}", "known", "accepted");
}

json_t *baseline_load(const char *path, struct error *error)
{
    struct document *document = document_load(path, error);
    if (!document)
        return NULL;
    json_t *baseline = NULL;
    if (schema_check(document, "baseline", error)) {
        baseline = baseline_new();
        json_object_update_existing_new(baseline, json_deep_copy(document_root(document)));
    }
    document_free(document);
    return baseline;
}

static void add_entries(struct buffer *text, const json_t *entries)
{
    static const char *const members[] = {"write",     "rule", "about", "place",
                                          "sometimes", "code", "reason"};
    size_t index;
    const json_t *entry;
    json_array_foreach (entries, index, entry) {
        yaml_add_line(text, "  - scenario", json_object_get(entry, "scenario"));
        for (size_t i = 0; i < COUNT_OF(members); i++) {
            if (!json_object_get(entry, members[i]))
                continue;
            buffer_printf(text, "    ");
            yaml_add_line(text, members[i], json_object_get(entry, members[i]));
        }
    }
}

bool baseline_save(const char *path, const json_t *baseline, struct error *error)
{
    const json_t *known = json_object_get(baseline, "known");
    const json_t *accepted = json_object_get(baseline, "accepted");
    struct buffer text = {0};
    buffer_printf(&text,
                  "# The findings that `idemrig check --baseline` lets through. Say why for each.\n"
                  "format: 2\nknown:%s\n",
                  json_array_size(known) ? "" : " []");
    add_entries(&text, known);
    if (json_array_size(accepted))
        buffer_printf(&text, "\n# These scenarios go UNCHECKED: a fault that only they find "
                             "will pass the gate.\naccepted:\n");
    add_entries(&text, accepted);
    bool saved = file_replace(path, text.data, text.size, error);
    buffer_release(&text);
    return saved;
}

/*
 * The entry that accepts the scenario as undecided, or NULL. `control` is never accepted, because
 * nothing else is checked without it.
 */
static const json_t *find_acceptance(const json_t *baseline, const json_t *scenario)
{
    if (!scenario_is_undecided(scenario) || member_is(scenario, "id", "control"))
        return NULL;
    size_t index;
    const json_t *entry;
    json_array_foreach (json_object_get(baseline, "accepted"), index, entry)
        if (entry_is_about(entry, scenario) && member_is(entry, "code", scenario_code(scenario)))
            return entry;
    return NULL;
}

/* Gives `object` the reason of `entry` as the member `mark`, or no such member for NULL. */
static void set_mark(json_t *object, const char *mark, const json_t *entry)
{
    json_object_del(object, mark);
    json_object_set(object, mark, json_object_get(entry, "reason"));
}

void baseline_apply(json_t *result, const json_t *baseline)
{
    const json_t *known = json_object_get(baseline, "known");
    size_t i, j;
    json_t *scenario, *finding, *entry;
    json_array_foreach (json_object_get(result, "scenarios"), i, scenario) {
        set_mark(scenario, "accepted", find_acceptance(baseline, scenario));
        json_array_foreach (json_object_get(scenario, "findings"), j, finding)
            set_mark(finding, "known", known_find(known, scenario, finding));
    }
    if (!baseline)
        return;
    json_t *stale = json_array();
    json_array_foreach (known, i, entry) {
        const char *why = known_why_stale(entry, result);
        if (!why)
            continue;
        json_t *shown = json_copy(entry);
        json_object_del(shown, "reason");
        json_object_set_new(shown, "why", json_string(why));
        json_array_append_new(stale, shown);
    }
    json_object_set_new(result, "baseline", json_pack("{so}", "stale", stale));
}

/*
 * Whether what is blocked in this run would be blocked in the next one too. It might not be if
 * the blocker is a scenario that hung, say.
 */
static bool has_lasting_blockers(const json_t *baseline, const json_t *result)
{
    size_t index;
    const json_t *scenario;
    json_array_foreach (json_object_get(result, "scenarios"), index, scenario)
        if (verdict_of(scenario) == VERDICT_INCONCLUSIVE &&
            !undecided_lasting_reason(code_named(scenario_code(scenario))) &&
            !find_acceptance(baseline, scenario))
            return false;
    return true;
}

json_t *baseline_update(json_t *baseline, const json_t *result)
{
    const json_t *scenarios = json_object_get(result, "scenarios");
    json_object_set_new(baseline, "known",
                        known_updated(json_object_get(baseline, "known"), result));
    json_t *added = json_array();
    bool accepts_blocked = has_lasting_blockers(baseline, result);
    size_t index;
    const json_t *scenario;
    json_array_foreach (scenarios, index, scenario) {
        const char *code = scenario_code(scenario);
        const char *reason = undecided_lasting_reason(code_named(code));
        if (scenario_is_undecided(scenario) && reason && !find_acceptance(baseline, scenario) &&
            verdict_of(result_find(result, write_of(scenario), "control")) == VERDICT_PASS &&
            (accepts_blocked || verdict_of(scenario) != VERDICT_BLOCKED))
            json_array_append_new(
                added, json_pack("{ssss*ssss}", "scenario", member_text(scenario, "id"), "write",
                                 member_text(scenario, "write"), "code", code, "reason", reason));
    }
    json_array_extend(json_object_get(baseline, "accepted"), added);
    return added;
}
