#include "mutants/merge.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "mutants/judge.h"

/* Each result that is the unmutated one is written as `true`. A new object. */
static json_t *abridge(json_t *results, const json_t *unmutated)
{
    json_t *abridged = json_object();
    const char *id;
    json_t *result;
    json_object_foreach (results, id, result)
        json_object_set(abridged, id,
                        json_equal(result, json_object_get(unmutated, id)) ? json_true() : result);
    return abridged;
}

/* The reverse. */
static json_t *unabridge(json_t *abridged, const json_t *unmutated)
{
    json_t *results = json_object();
    const char *id;
    json_t *result;
    json_object_foreach (abridged, id, result)
        json_object_set(results, id,
                        json_is_true(result) ? json_object_get(unmutated, id) : result);
    return results;
}

json_t *mutation_save_shard(const struct mutation *shard)
{
    json_t *mutants = json_array();
    list_foreach (const struct mutant, mutant, &shard->mutants) {
        json_t *saved = mutant_to_json(mutant);
        json_object_del(saved, "source");
        json_object_set_new(saved, "scenarios", abridge(mutant->results, shard->unmutated));
        json_array_append_new(mutants, saved);
    }
    return must(json_pack("{s:s, s:I, s:O, s:O, s:o, s:O, s:b, s:[II], s:b, s:s*, s:f, s:b}",
                          "target", shard->target, "seed", (json_int_t)shard->seed, "baseline",
                          shard->unmutated, "chosen", shard->chosen, "mutants", mutants,
                          "never_red", shard->never_red, "thorough", shard->thorough, "shard",
                          (json_int_t)shard->shard_index, (json_int_t)shard->shard_count,
                          "generated", shard->kind == MUTANT_GENERATED, "problem", shard->problem,
                          "seconds", shard->seconds, "demands_red", shard->demands_red));
}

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

/* Adds the report's saved mutants to `by_id`, each with its source and results put back. */
static void collect(json_t *by_id, const json_t *report)
{
    size_t index;
    json_t *saved;
    json_array_foreach (json_object_get(result_in(report), "mutants"), index, saved) {
        const json_t *file = json_object_get(json_object_get(report, "files"),
                                             member_text(json_at(saved, "/edits/0"), "file"));
        json_t *whole = json_copy(saved);
        json_object_set(whole, "source", json_object_get(file, "source"));
        json_object_set_new(whole, "scenarios",
                            unabridge(json_object_get(saved, "scenarios"),
                                      json_object_get(result_in(report), "baseline")));
        json_object_set_new(by_id, member_text(saved, "id"), whole);
    }
}

/* What all shards agree on, as a new mutation. */
static struct mutation *start_from(const json_t *saved)
{
    struct mutation *merged =
        mutation_new(member_flag(saved, "generated") ? MUTANT_GENERATED : MUTANT_NAMED,
                     member_text(saved, "target"), (uint64_t)member_integer(saved, "seed"));
    merged->thorough = member_flag(saved, "thorough");
    merged->demands_red = member_flag(saved, "demands_red");
    json_array_extend(merged->chosen, json_object_get(saved, "chosen"));
    return merged;
}

static void absorb(struct mutation *merged, const json_t *saved)
{
    json_object_update_missing(merged->unmutated, json_object_get(saved, "baseline"));
    if (member_text(saved, "problem"))
        mutation_set_problem(merged, member_text(saved, "problem"));
    double seconds = json_number_value(json_object_get(saved, "seconds"));
    if (seconds > merged->seconds)
        merged->seconds = seconds;
}

struct mutation *mutation_merge(const json_t *reports, struct error *error)
{
    if (!check_shards(reports, error))
        return NULL;
    struct mutation *merged = start_from(result_in(json_array_get(reports, 0)));
    json_t *by_id = json_object();
    size_t index;
    const json_t *item;
    json_array_foreach (reports, index, item) {
        collect(by_id, item);
        absorb(merged, result_in(item));
    }
    json_array_foreach (merged->chosen, index, item) {
        struct mutant *mutant = mutant_from_json(json_object_get(by_id, json_string_value(item)));
        if (mutant && mutant->kind == merged->kind)
            list_append(&merged->mutants, mutant);
        else if (mutant)
            mutant_free(mutant);
    }
    json_decref(by_id);
    if (merged->mutants.count != json_array_size(merged->chosen) && !merged->problem) {
        error_set(error, "the reports lack some of the mutants of their run");
        mutation_free(merged);
        return NULL;
    }
    judge_conclude(merged);
    return merged;
}
