#include "reports/mutation_json.h"

#include "harness/base/json.h"
#include "harness/base/list.h"
#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "mutants/merge.h"
#include "reports/mutation_score.h"

#include <stdlib.h>
#include <string.h>

/* Only where the highlighter's name for a language is not its usual extension. */
static const struct {
    const char *extension;
    const char *name;
} languages[] = {
    {"h", "c"},           {"py", "python"}, {"js", "javascript"}, {"mjs", "javascript"},
    {"ts", "typescript"}, {"rb", "ruby"},   {"rs", "rust"},       {"sh", "bash"},
};

static const char *language_of(const char *extension)
{
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        if (text_is(languages[i].extension, extension))
            return languages[i].name;
    return extension;
}

static json_t *red_expectations(const struct mutant *mutant)
{
    json_t *names = json_array();
    const char *id, *name;
    const json_t *scenario, *is_red;
    json_object_foreach (mutant->results, id, scenario)
        json_object_foreach (json_object_get(scenario, "expectations"), name, is_red)
            if (json_is_true(is_red))
                json_array_append_new(names, json_sprintf("%s:%s", id, name));
    return names;
}

static json_t *mutant_entry(const struct mutant *mutant)
{
    json_t *covered_by = json_array();
    const char *id;
    const json_t *scenario;
    json_object_foreach (mutant->results, id, scenario)
        json_array_append_new(covered_by, json_string(id));
    const struct edit *edit = mutant_first_edit(mutant);
    return must(json_pack("{s:s, s:s, s:s, s:s, s:o, s:s, s:s++, s:O, s:o, s:o, s:I}", "id",
                          mutant->id, "mutatorName", mutant->id, "description", mutant->description,
                          "replacement", edit->replacement, "location", edit_location_to_json(edit),
                          "status", status_meaning(mutant->status, mutant->kind).schema_name,
                          "statusReason", status_name(mutant->status), ": ", mutant->reason,
                          "killedBy", mutant->red, "coveredBy", covered_by, "redExpectations",
                          red_expectations(mutant), "duration",
                          (json_int_t)(mutant->seconds * 1000)));
}

static int compare_ids(const void *one, const void *other)
{
    return strcmp(json_string_value(*(json_t *const *)one),
                  json_string_value(*(json_t *const *)other));
}

static json_t *sorted(const json_t *ids)
{
    struct list texts = {0};
    for (size_t i = 0; i < json_array_size(ids); i++)
        list_append(&texts, json_array_get(ids, i));
    if (texts.count)
        qsort(texts.items, texts.count, sizeof *texts.items, compare_ids);
    json_t *result = json_array();
    list_foreach (json_t, text, &texts)
        json_array_append(result, text);
    list_release(&texts, NULL);
    return result;
}

static json_t *generated_entry(const struct mutant *mutant)
{
    json_t *entry = mutant_entry(mutant);
    json_object_update_new(
        entry, must(json_pack("{s:s, s:O, s:o, s:I, s:s, s:s*, s:O*}", "mutatorName",
                              mutant->operator_name, "killedBy", mutant->detected_by, "coveredBy",
                              sorted(mutant->covered_by), "testsCompleted",
                              (json_int_t)json_object_size(mutant->results), "diff", mutant->diff,
                              "consequence", mutant->consequence, "log", mutant->log)));
    /* Other viewers of the schema show the reason, and know nothing of `consequence`. */
    if (mutant->consequence && mutant_counts_as(mutant) == COUNTS_MISSED)
        json_object_set_new(
            entry, "statusReason",
            json_sprintf("%s. %s", member_text(entry, "statusReason"), mutant->consequence));
    return entry;
}

static json_t *named_entry(const struct mutant *mutant)
{
    json_t *entry = mutant_entry(mutant);
    json_object_update_new(
        entry, json_pack("{ss*so}", "statedCause", mutant->cause, "causes", mutant_causes(mutant)));
    return entry;
}

static void file_mutant(json_t *files, const struct mutant *mutant)
{
    const char *name = mutant_first_edit(mutant)->file;
    if (!json_object_get(files, name)) {
        const char *dot = strrchr(basename(name), '.');
        json_object_set_new(files, name,
                            json_pack("{s:s, s:O, s:[]}", "language",
                                      dot ? language_of(dot + 1) : "text", "source", mutant->source,
                                      "mutants"));
    }
    json_array_append_new(json_object_get(json_object_get(files, name), "mutants"),
                          mutant->kind == MUTANT_GENERATED ? generated_entry(mutant)
                                                           : named_entry(mutant));
}

/* NULL unless the run could tell which were never red. */
static json_t *expectations_entry(const struct mutation *mutation)
{
    if (!mutation->expectations_never_red)
        return NULL;
    return json_pack("{s:I, s:O}", "tested", (json_int_t)mutation->expectations_tested, "neverRed",
                     mutation->expectations_never_red);
}

json_t *mutation_json_new(const struct mutation *mutation)
{
    json_t *files = json_object();
    list_foreach (const struct mutant, mutant, &mutation->mutants)
        file_mutant(files, mutant);

    json_t *tests = json_array();
    const char *id;
    const json_t *scenario;
    json_object_foreach (mutation->unmutated, id, scenario)
        json_array_append_new(tests, json_pack("{s:s, s:s}", "id", id, "name", id));

    json_t *config =
        json_pack("{s:s, s:I, s:O, s:o, s:o*, s:s*, s:o*, s:o*}", "target", mutation->target,
                  "seed", (json_int_t)mutation->seed, "neverRed", mutation->never_red, "notSeenRed",
                  score_list_cut_off(mutation), "expectations", expectations_entry(mutation),
                  "problem", mutation->problem, "score", score_to_json(mutation), "shardResult",
                  mutation->shard_count ? mutation_save_shard(mutation) : NULL);
    return must(json_pack("{s:s, s:{s:i, s:i}, s:{s:s}, s:o, s:o, s:{s:{s:o}}}", "schemaVersion",
                          "2", "thresholds", "high", 100, "low", 100, "framework", "name",
                          "idemrig", "config", config, "files", files, "testFiles", "scenarios",
                          "tests", tests));
}
