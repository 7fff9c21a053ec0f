#include "runner/baseline.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/input/schema.h"
#include "reports/yaml_text.h"

json_t *baseline_load(const char *path, struct error *error)
{
    struct document *document = document_load(path, error);
    if (!document)
        return NULL;
    json_t *entries = schema_check(document, "baseline", error)
                          ? json_deep_copy(json_object_get(document_root(document), "known"))
                          : NULL;
    document_free(document);
    return entries;
}

bool baseline_save(const char *path, const json_t *entries, struct error *error)
{
    struct buffer text = {0};
    buffer_printf(&text,
                  "# The findings that `idemrig check --baseline` lets through. Say why for each.\n"
                  "format: 1\nknown:%s\n",
                  json_array_size(entries) ? "" : " []");
    size_t index;
    const json_t *entry;
    json_array_foreach (entries, index, entry) {
        yaml_add_line(&text, "  - scenario", json_object_get(entry, "scenario"));
        yaml_add_line(&text, "    rule", json_object_get(entry, "rule"));
        yaml_add_line(&text, "    reason", json_object_get(entry, "reason"));
    }
    bool saved = file_replace(path, text.data, text.size, error);
    buffer_release(&text);
    return saved;
}

static const json_t *find_entry(const json_t *entries, const json_t *scenario,
                                const json_t *finding)
{
    size_t index;
    const json_t *entry;
    json_array_foreach (entries, index, entry)
        if (member_is(entry, "scenario", member_text(scenario, "id")) &&
            member_is(entry, "rule", member_text(finding, "rule")))
            return entry;
    return NULL;
}

/* NULL if the entry still stands, or if this run cannot tell. */
static const char *why_stale(const json_t *entry, const json_t *result)
{
    const char *id = member_text(entry, "scenario");
    const json_t *scenario = json_find_where(json_object_get(result, "scenarios"), "id", id);
    if (!scenario)
        return json_has_text(json_object_get(result, "left_out"), id) ||
                       json_has_text(json_at(result, "/shard/whole"), id)
                   ? NULL
                   : "there is no such scenario";
    if (member_is(scenario, "verdict", "pass"))
        return "the scenario now passes";
    if (member_is(scenario, "verdict", "skip"))
        return "the scenario is skipped";
    if (member_is(scenario, "verdict", "fail") &&
        !json_find_where(json_object_get(scenario, "findings"), "rule", member_text(entry, "rule")))
        return "the scenario no longer breaks this rule";
    return NULL;
}

void baseline_apply(json_t *result, const json_t *entries)
{
    size_t i, j;
    json_t *scenario, *finding, *entry;
    json_array_foreach (json_object_get(result, "scenarios"), i, scenario) {
        json_array_foreach (json_object_get(scenario, "findings"), j, finding) {
            json_object_del(finding, "known");
            json_object_set(finding, "known",
                            json_object_get(find_entry(entries, scenario, finding), "reason"));
        }
    }
    if (!entries)
        return;
    json_t *stale = json_array();
    json_array_foreach (entries, i, entry)
        if (why_stale(entry, result))
            json_array_append_new(
                stale, json_pack("{ssssss}", "scenario", member_text(entry, "scenario"), "rule",
                                 member_text(entry, "rule"), "why", why_stale(entry, result)));
    json_object_set_new(result, "baseline", json_pack("{so}", "stale", stale));
}

void baseline_update(json_t *entries, const json_t *result)
{
    for (size_t at = json_array_size(entries); at--;)
        if (why_stale(json_array_get(entries, at), result))
            json_array_remove(entries, at);
    size_t i, j;
    const json_t *scenario, *finding;
    json_array_foreach (json_object_get(result, "scenarios"), i, scenario)
        json_array_foreach (json_object_get(scenario, "findings"), j, finding)
            if (!find_entry(entries, scenario, finding))
                json_array_append_new(
                    entries, json_pack("{ssssss+}", "scenario", member_text(scenario, "id"), "rule",
                                       member_text(finding, "rule"), "reason",
                                       "not yet fixed: ", member_text(finding, "message")));
}
