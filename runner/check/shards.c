#include "runner/check/shards.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/explorer/extent.h"
#include "harness/judge/outcome.h"
#include "harness/judge/verdict.h"
#include "reports/writes.h"

static void add_with_blockers(json_t *ids, json_t *id, const json_t *scenarios,
                              const json_t *chosen)
{
    const char *name = json_string_value(id);
    if (json_has_text(ids, name) || !json_has_text(chosen, name))
        return;
    json_array_append(ids, id);
    size_t index;
    json_t *blocker;
    json_array_foreach (json_object_get(json_find_where(scenarios, "id", name), "after"), index,
                        blocker)
        add_with_blockers(ids, blocker, scenarios, chosen);
}

json_t *shard_choose(const json_t *scenarios, const json_t *chosen, struct shard shard)
{
    json_t *ids = json_pack("[s]", "control");
    for (size_t at = shard.index - 1; at < json_array_size(chosen); at += shard.count)
        add_with_blockers(ids, json_array_get(chosen, at), scenarios, chosen);
    return ids;
}

void shard_label(json_t *result, struct shard shard, const json_t *whole, const json_t *chosen)
{
    json_object_set_new(result, "shard",
                        json_pack("{sIsIsOsO}", "index", (json_int_t)shard.index, "count",
                                  (json_int_t)shard.count, "whole", whole, "chosen", chosen));
}

static bool differ(const json_t *one, const json_t *other)
{
    return one != other && !json_equal(one, other);
}

static bool check_same_run(const json_t *results, struct error *error)
{
    static const struct {
        const char *pointer;
        const char *what;
    } marks[] = {{"/target", "targets"},
                 {"/profile", "profiles"},
                 {"/seed", "seeds"},
                 {"/shard/count", "numbers of shards"},
                 {"/writes_left_out", "selections"},
                 {"/shard/whole", "selections"},
                 {"/shard/chosen", "selections"}};
    for (size_t at = 0; at < json_array_size(results); at++)
        for (size_t i = 0; i < COUNT_OF(marks); i++)
            if (differ(json_at(json_array_get(results, 0), marks[i].pointer),
                       json_at(json_array_get(results, at), marks[i].pointer)))
                return error_set(error, "idemrig: these are shards of runs with different %s",
                                 marks[i].what);
    return true;
}

/* A new array, or NULL unless each shard is there exactly once. */
static json_t *put_in_order(const json_t *results, struct error *error)
{
    json_int_t count = json_integer_value(json_at(results, "/0/shard/count"));
    json_t *ordered = json_array();
    for (json_int_t wanted = 1; wanted <= count; wanted++) {
        size_t index;
        json_t *result;
        json_array_foreach (results, index, result)
            if (json_integer_value(json_at(result, "/shard/index")) == wanted)
                json_array_append(ordered, result);
        if ((json_int_t)json_array_size(ordered) != wanted) {
            error_set(error, "idemrig: shard %lld/%lld is %s", wanted, count,
                      (json_int_t)json_array_size(ordered) < wanted ? "missing" : "repeated");
            json_decref(ordered);
            return NULL;
        }
    }
    if (json_array_size(ordered) == json_array_size(results))
        return ordered;
    error_set(error, "idemrig: a report is none of the %lld shards", count);
    json_decref(ordered);
    return NULL;
}

/* Each scenario is looked for in every shard, so a shard's part for a write gets an index. */
static void index_results(json_t *part)
{
    json_t *by_id = json_object();
    size_t index;
    json_t *scenario;
    json_array_foreach (json_object_get(part, "scenarios"), index, scenario)
        if (!json_object_get(by_id, member_text(scenario, "id")))
            json_object_set(by_id, member_text(scenario, "id"), scenario);
    json_object_set_new(part, "by_id", by_id);
}

static const json_t *result_in(const json_t *part, const char *id)
{
    return json_object_get(json_object_get(part, "by_id"), id);
}

/* A failure with a part left undecided is graver than one without. */
static size_t gravity(const json_t *scenario)
{
    enum verdict verdict = verdict_of(scenario);
    return verdict + (verdict != VERDICT_NONE && member_text(scenario, "undecided"));
}

/* The findings that any shard has for the scenario, each once. A new array, or NULL for none. */
static json_t *all_findings(const json_t *shards, const char *id)
{
    struct outcome outcome = {0};
    size_t i, j;
    const json_t *shard, *finding;
    json_array_foreach (shards, i, shard) {
        const json_t *scenario = result_in(shard, id);
        json_array_foreach (json_object_get(scenario, "findings"), j, finding)
            outcome_add_finding(&outcome, json_deep_copy(finding));
    }
    return outcome.findings;
}

/*
 * A scenario that can block others runs in several shards. Its gravest result is kept, with the
 * findings of all the shards.
 */
static json_t *gravest(const json_t *shards, const char *id, const json_t *steps)
{
    json_t *worst = NULL;
    size_t index;
    const json_t *shard;
    json_array_foreach (shards, index, shard) {
        const json_t *scenario = result_in(shard, id);
        if (gravity(scenario) <= gravity(worst))
            continue;
        json_decref(worst);
        worst = json_deep_copy(scenario);
        /* Points are positions in the list of steps, so they mean nothing beside another list. */
        if (!json_equal(json_at(shard, "/learned/steps"), steps))
            json_object_del(worst, "points");
    }
    json_t *findings = all_findings(shards, id);
    const json_t *first = json_array_get(findings, 0);
    if (first)
        json_object_update_new(worst,
                               json_pack("{ss++so}", "reason", member_text(first, "rule"), ": ",
                                         member_text(first, "message"), "findings", findings));
    return worst;
}

/* Each shard of `explore` has played its own share of one search. */
static void add_up_search(json_t *scenario, const json_t *shards)
{
    json_t *parts = json_array();
    json_int_t landed = 0;
    double seconds = 0;
    bool has_searched = false;
    const json_t *undecided = NULL;
    size_t index;
    const json_t *shard;
    json_array_foreach (shards, index, shard) {
        const json_t *part = result_in(shard, member_text(scenario, "id"));
        json_t *explored = json_object_get(part, "explored");
        if (part)
            json_array_append_new(parts, explored ? json_incref(explored)
                                                  : json_pack("{sb}", "cut_short", true));
        has_searched |= explored != NULL;
        if (verdict_of(part) == VERDICT_INCONCLUSIVE || verdict_of(part) == VERDICT_BLOCKED)
            undecided = part;
        landed += member_integer(part, "landed");
        seconds += json_number_value(json_object_get(part, "seconds"));
    }
    /* Or a baseline that lists one shard's finding would let through what another never played. */
    if (has_searched && undecided && verdict_of(scenario) == VERDICT_FAIL)
        json_object_update_new(scenario,
                               json_pack("{ss*ss*}", "code", member_text(undecided, "code"),
                                         "undecided", member_text(undecided, "reason")));
    if (has_searched && json_array_size(parts) > 1) {
        struct explored whole = explored_merge(parts);
        explored_put(&whole, scenario);
        json_object_update_new(scenario, json_pack("{sIsf}", "landed", landed, "seconds", seconds));
    }
    json_decref(parts);
}

static void add_up(json_t *merged, const json_t *shards)
{
    double seconds = 0;
    json_t *learned = json_object();
    size_t index;
    json_t *shard;
    json_array_foreach (shards, index, shard) {
        seconds += json_number_value(json_object_get(shard, "seconds"));
        json_object_update_missing_new(learned, json_deep_copy(json_object_get(shard, "learned")));
        const char *name;
        json_t *own;
        json_object_foreach (json_at(shard, "/learned/writes"), name, own)
            json_object_update_missing(json_object_get(json_object_get(learned, "writes"), name),
                                       own);
        json_object_update_missing(merged, shard);
    }
    json_object_update_new(
        merged, json_pack("{sfsos[]}", "seconds", seconds, "learned", learned, "scenarios"));
    json_object_del(merged, "shard");
    json_object_del(merged, "baseline");
}

/* Adds the results of one write. `parts` has each shard's part for it (result_split). */
static void gather_write(json_t *scenarios, const json_t *whole, const json_t *parts)
{
    const json_t *steps = NULL;
    size_t index;
    const json_t *item;
    json_array_foreach (parts, index, item)
        steps = steps ? steps : json_at(item, "/learned/steps");
    json_array_foreach (whole, index, item) {
        json_t *scenario = gravest(parts, json_string_value(item), steps);
        add_up_search(scenario, parts);
        json_array_append_new(scenarios, scenario);
    }
}

static bool gather_scenarios(json_t *merged, const json_t *shards, struct error *error)
{
    const json_t *whole = json_at(shards, "/0/shard/whole");
    json_t *scenarios = json_object_get(merged, "scenarios");
    json_auto_t *by_write = json_object();
    size_t index;
    const char *name;
    json_t *item, *part;
    json_array_foreach (shards, index, item) {
        json_auto_t *parts = result_split(item);
        json_object_foreach (parts, name, part) {
            index_results(part);
            json_object_update_missing_new(by_write, json_pack("{s[]}", name));
            json_array_append(json_object_get(by_write, name), part);
        }
    }
    json_object_foreach (by_write, name, item) {
        if (json_array_size(item) != json_array_size(shards))
            return error_set(error, "idemrig: not every shard has the write `%s`", name);
        gather_write(scenarios, whole, item);
    }
    json_array_foreach (whole, index, item)
        if (!json_find_where(scenarios, "id", json_string_value(item)))
            return error_set(error, "idemrig: no shard has a result for `%s`",
                             json_string_value(item));
    return true;
}

json_t *shards_merge(const json_t *results, struct error *error)
{
    json_t *shards = check_same_run(results, error) ? put_in_order(results, error) : NULL;
    if (!shards)
        return NULL;
    json_t *merged = json_object();
    add_up(merged, shards);
    bool whole = gather_scenarios(merged, shards, error);
    json_decref(shards);
    if (whole)
        return merged;
    json_decref(merged);
    return NULL;
}
