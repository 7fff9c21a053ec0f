#include "reports/mutation_json.h"

#include "harness/base/json.h"
#include "harness/base/list.h"
#include "harness/base/memory.h"
#include "harness/base/text.h"

#include <stdlib.h>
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

/* An undecided mutant counts against the score, which the schema's RuntimeError would not. */
static const struct rename generated_statuses[] = {
    {"killed", "Killed"},        {"crashed", "Killed"},
    {"broken", "Killed"},        {"timed-out", "Timeout"},
    {"survived", "Survived"},    {"inconclusive", "Survived"},
    {"uncovered", "NoCoverage"}, {"set-aside", "Ignored"},
    {"unbuilt", "CompileError"}, {NULL, NULL},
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

static json_t *red_expectations(const json_t *mutant)
{
    json_t *names = json_array();
    const char *id, *name;
    const json_t *scenario, *is_red;
    json_object_foreach (json_object_get(mutant, "scenarios"), id, scenario)
        json_object_foreach (json_object_get(scenario, "expectations"), name, is_red)
            if (json_is_true(is_red))
                json_array_append_new(names, json_sprintf("%s:%s", id, name));
    return names;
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
        "{s:s, s:s, s:s, s:s, s:O, s:s, s:s++, s:O, s:o, s:o, s:I}", "id",
        member_text(mutant, "id"), "mutatorName", member_text(mutant, "id"), "description",
        member_text(mutant, "description"), "replacement", member_text(edit, "replace"), "location",
        json_object_get(edit, "location"), "status", renamed(statuses, status), "statusReason",
        status, ": ", reason, "killedBy", json_object_get(mutant, "red"), "coveredBy", covered_by,
        "redExpectations", red_expectations(mutant), "duration",
        (json_int_t)(json_number_value(json_object_get(mutant, "seconds")) * 1000)));
}

static int compare_ids(const void *one, const void *other)
{
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}

static json_t *sorted(const json_t *ids)
{
    struct list texts = {0};
    for (size_t i = 0; i < json_array_size(ids); i++)
        list_append(&texts, (void *)json_string_value(json_array_get(ids, i)));
    if (texts.count)
        qsort(texts.items, texts.count, sizeof *texts.items, compare_ids);
    json_t *result = json_array();
    list_foreach (const char, text, &texts)
        json_array_append_new(result, json_string(text));
    list_release(&texts, NULL);
    return result;
}

static json_t *generated_entry(const json_t *mutant)
{
    json_t *entry = mutant_entry(mutant);
    json_object_update_new(
        entry,
        must(json_pack("{s:O, s:s, s:O, s:o, s:I, s:O, s:O*}", "mutatorName",
                       json_object_get(mutant, "operator"), "status",
                       renamed(generated_statuses, member_text(mutant, "status")), "killedBy",
                       json_object_get(mutant, "detected_by"), "coveredBy",
                       sorted(json_object_get(mutant, "covered_by")), "testsCompleted",
                       (json_int_t)json_object_size(json_object_get(mutant, "scenarios")), "diff",
                       json_object_get(mutant, "diff"), "log", json_object_get(mutant, "log"))));
    return entry;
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
                          member_text(mutant, "operator") ? generated_entry(mutant)
                                                          : mutant_entry(mutant));
}

/* What `merge` works from (mutants/merge.h), or NULL. The sources are in the report already. */
static json_t *shard_result(const json_t *result)
{
    if (!json_object_get(result, "shard"))
        return NULL;
    json_t *mutants = json_array();
    size_t index;
    json_t *mutant;
    json_array_foreach (json_object_get(result, "mutants"), index, mutant) {
        json_array_append_new(mutants, json_copy(mutant));
        json_object_del(json_array_get(mutants, index), "source");
    }
    json_t *copy = json_copy((json_t *)result);
    json_object_set_new(copy, "mutants", mutants);
    return copy;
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

    json_t *config = json_pack(
        "{s:O, s:O, s:O, s:O*, s:O*, s:O*, s:o*}", "target", json_object_get(result, "target"),
        "seed", json_object_get(result, "seed"), "neverRed", json_object_get(result, "never_red"),
        "expectations", json_object_get(result, "expectations"), "problem",
        json_object_get(result, "problem"), "score", json_object_get(result, "score"),
        "shardResult", shard_result(result));
    return must(json_pack("{s:s, s:{s:i, s:i}, s:{s:s}, s:o, s:o, s:{s:{s:o}}}", "schemaVersion",
                          "2", "thresholds", "high", 100, "low", 100, "framework", "name",
                          "idemrig", "config", config, "files", files, "testFiles", "scenarios",
                          "tests", tests));
}
