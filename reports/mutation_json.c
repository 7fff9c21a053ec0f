#include "reports/mutation_json.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/base/text.h"

#include <string.h>

struct rename {
    const char *ours;
    const char *theirs;
};

/* The schema scores its Timeout as a detection, which a build that ran out of time is not. */
static const struct rename statuses[] = {
    {"killed", "Killed"},          {"survived", "Survived"},
    {"overkilled", "Survived"},    {"unbuilt", "CompileError"},
    {"timed-out", "CompileError"}, {"crashed", "RuntimeError"},
    {"blocked", "RuntimeError"},   {"inconclusive", "RuntimeError"},
    {"untested", "NoCoverage"},    {NULL, NULL},
};

/* Only where the highlighter's name for a language is not its usual extension. */
static const struct rename languages[] = {
    {"h", "c"},           {"py", "python"}, {"js", "javascript"}, {"mjs", "javascript"},
    {"ts", "typescript"}, {"rb", "ruby"},   {"rs", "rust"},       {"sh", "bash"},
    {NULL, NULL},
};

static const char *renamed(const struct rename *table, const char *name)
{
    for (; table->ours; table++)
        if (text_is(table->ours, name))
            return table->theirs;
    return name;
}

static json_t *mutant_entry(const json_t *mutant)
{
    json_t *covered_by = json_array();
    const char *id;
    const json_t *scenario;
    json_object_foreach (json_object_get(mutant, "scenarios"), id, scenario)
        json_array_append_new(covered_by, json_string(id));
    const json_t *edit = json_at(mutant, "/edits/0");
    const char *status = member_text(mutant, "status");
    const char *reason = member_text(mutant, "reason");
    return must(json_pack(
        "{s:s, s:s, s:s, s:s, s:O, s:s, s:s++, s:O, s:o, s:I}", "id", member_text(mutant, "id"),
        "mutatorName", member_text(mutant, "id"), "description", member_text(mutant, "description"),
        "replacement", member_text(edit, "replace"), "location", json_object_get(edit, "location"),
        "status", renamed(statuses, status), "statusReason", status, ": ", reason, "killedBy",
        json_object_get(mutant, "red"), "coveredBy", covered_by, "duration",
        (json_int_t)(json_number_value(json_object_get(mutant, "seconds")) * 1000)));
}

static void file_mutant(json_t *files, const json_t *mutant)
{
    const char *name = member_text(json_at(mutant, "/edits/0"), "file");
    if (!json_object_get(files, name)) {
        const char *dot = strrchr(basename(name), '.');
        json_object_set_new(files, name,
                            json_pack("{s:s, s:O, s:[]}", "language",
                                      dot ? renamed(languages, dot + 1) : "text", "source",
                                      json_object_get(mutant, "source"), "mutants"));
    }
    json_array_append_new(json_object_get(json_object_get(files, name), "mutants"),
                          mutant_entry(mutant));
}

json_t *mutation_json_new(const json_t *result)
{
    json_t *files = json_object();
    size_t index;
    const json_t *mutant;
    json_array_foreach (json_object_get(result, "mutants"), index, mutant)
        file_mutant(files, mutant);

    json_t *tests = json_array();
    const char *id;
    const json_t *scenario;
    json_object_foreach (json_object_get(result, "baseline"), id, scenario)
        json_array_append_new(tests, json_pack("{s:s, s:s}", "id", id, "name", id));

    json_t *config =
        json_pack("{s:O, s:O, s:O, s:O*}", "target", json_object_get(result, "target"), "seed",
                  json_object_get(result, "seed"), "neverRed", json_object_get(result, "never_red"),
                  "problem", json_object_get(result, "problem"));
    return must(json_pack("{s:s, s:{s:i, s:i}, s:{s:s}, s:o, s:o, s:{s:{s:o}}}", "schemaVersion",
                          "2", "thresholds", "high", 100, "low", 100, "framework", "name",
                          "idemrig", "config", config, "files", files, "testFiles", "scenarios",
                          "tests", tests));
}
