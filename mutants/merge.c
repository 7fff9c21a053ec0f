#include "mutants/merge.h"

#include "harness/base/json.h"
#include "mutants/judge.h"

static json_t *result_in(const json_t *report)
{
    return json_at(report, "/config/shardResult");
}

static bool agree_on(const json_t *one, const json_t *other, const char *pointer)
{
    json_t *mine = json_at(one, pointer), *theirs = json_at(other, pointer);
    return mine == theirs || json_equal(mine, theirs);
}

static bool check_shards(const json_t *reports, struct error *error)
{
    const json_t *first = result_in(json_array_get(reports, 0));
    size_t index;
    const json_t *report;
    json_array_foreach (reports, index, report) {
        const json_t *result = result_in(report);
        if (!json_is_array(json_object_get(result, "chosen")) ||
            !json_is_object(json_object_get(result, "baseline")) || !member_text(result, "target"))
            return error_set(error, "report %zu is not from `idemrig mutate --shard`", index + 1);
        if (!member_text(first, "problem") && !member_text(result, "problem") &&
            (!agree_on(first, result, "/chosen") || !agree_on(first, result, "/shard/1")))
            return error_set(error,
                             "reports 1 and %zu are from different runs; shards need the same "
                             "sources, options and, with --sample, --seed",
                             index + 1);
    }
    json_int_t count = json_integer_value(json_at(first, "/shard/1"));
    for (json_int_t shard = 1; shard <= count; shard++) {
        int copies = 0;
        json_array_foreach (reports, index, report)
            copies += json_integer_value(json_at(result_in(report), "/shard/0")) == shard;
        if (copies != 1)
            return error_set(error, "shard %lld/%lld is %s", shard, count,
                             copies ? "given more than once" : "missing");
    }
    return true;
}

/* A shard's result leaves the sources to the report around it. */
static void collect(json_t *by_id, const json_t *report)
{
    size_t index;
    json_t *mutant;
    json_array_foreach (json_object_get(result_in(report), "mutants"), index, mutant) {
        const json_t *file = json_object_get(json_object_get(report, "files"),
                                             member_text(json_at(mutant, "/edits/0"), "file"));
        if (!member_text(file, "source") || !member_text(mutant, "status") ||
            !member_text(mutant, "reason") || !member_text(mutant, "description"))
            continue;
        json_t *whole = json_copy(mutant);
        json_object_set(whole, "source", json_object_get(file, "source"));
        json_object_set_new(by_id, member_text(mutant, "id"), whole);
    }
}

static void absorb(json_t *merged, const json_t *result)
{
    json_object_update_missing(json_object_get(merged, "baseline"),
                               json_object_get(result, "baseline"));
    if (member_text(result, "problem"))
        json_object_set(merged, "problem", json_object_get(result, "problem"));
    if (json_number_value(json_object_get(result, "seconds")) >
        json_number_value(json_object_get(merged, "seconds")))
        json_object_set(merged, "seconds", json_object_get(result, "seconds"));
}

json_t *mutation_merge(const json_t *reports, struct error *error)
{
    if (!check_shards(reports, error))
        return NULL;
    json_t *merged = json_deep_copy(result_in(json_array_get(reports, 0)));
    json_t *by_id = json_object();
    size_t index;
    const json_t *item;
    json_array_foreach (reports, index, item) {
        collect(by_id, item);
        absorb(merged, result_in(item));
    }
    json_t *mutants = json_array();
    json_array_foreach (json_object_get(merged, "chosen"), index, item)
        json_array_append(mutants, json_object_get(by_id, json_string_value(item)));
    json_decref(by_id);
    json_object_set_new(merged, "mutants", mutants);
    json_object_del(merged, "shard");
    if (json_array_size(mutants) != json_array_size(json_object_get(merged, "chosen")) &&
        !member_text(merged, "problem")) {
        error_set(error, "the reports lack some of the mutants of their run");
        json_decref(merged);
        return NULL;
    }
    judge_conclude(merged);
    return merged;
}
