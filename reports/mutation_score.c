#include "reports/mutation_score.h"

#include "harness/base/json.h"
#include "harness/judge/verdict.h"
#include "reports/screen.h"

json_t *score_to_json(const struct mutation *mutation)
{
    if (mutation->kind != MUTANT_GENERATED)
        return NULL;
    json_t *counts = json_object();
    if (!mutation->mutants.count)
        return json_pack("{s:o}", "statuses", counts);
    struct score score = mutation_score(mutation);
    for (enum mutant_status status = STATUS_NONE; status < STATUSES; status++)
        if (status_meaning(status, mutation->kind).counts_as != COUNTS_NEVER)
            json_object_set_new(counts, status_name(status),
                                json_integer((json_int_t)score.with_status[status]));
    json_int_t detected = (json_int_t)score.detected;
    json_int_t missed = (json_int_t)score.missed + (json_int_t)score.undecided;
    return json_pack("{s:I, s:I, s:I, s:I, s:I, s:o}", "killed",
                     (json_int_t)score.with_status[STATUS_KILLED], "judged", detected + missed,
                     "detected", detected, "missed", missed, "stale", (json_int_t)score.stale,
                     "statuses", counts);
}

static size_t count_of(const json_t *score, enum mutant_status status)
{
    return (size_t)member_integer(json_object_get(score, "statuses"), status_name(status));
}

/* The share is rounded down, so that 100% means all. */
static void add_share(struct buffer *text, json_int_t part, json_int_t whole)
{
    json_int_t per_mille = 1000 * part / whole;
    buffer_printf(text, "%lld of %lld (%lld.%lld%%)", part, whole, per_mille / 10, per_mille % 10);
}

char *score_describe_killed(const json_t *score)
{
    json_int_t judged = member_integer(score, "judged");
    if (!judged)
        return NULL;
    struct buffer text = {0};
    buffer_printf(&text, "Killed ");
    add_share(&text, member_integer(score, "killed"), judged);
    buffer_printf(&text, " by a finding or a failed test");
    size_t aside = count_of(score, STATUS_SET_ASIDE);
    if (aside)
        buffer_printf(&text, ", with %zu more set aside (%.1f%% of all)", aside,
                      100.0 * (double)aside / ((double)judged + (double)aside));
    return buffer_take(&text);
}

char *score_describe_detected(const json_t *score)
{
    json_int_t judged = member_integer(score, "judged");
    if (!judged)
        return NULL;
    size_t crashes = count_of(score, STATUS_CRASHED), hangs = count_of(score, STATUS_TIMED_OUT);
    size_t broken = count_of(score, STATUS_BROKEN);
    struct buffer text = {0};
    buffer_printf(&text, "Detected ");
    add_share(&text, member_integer(score, "detected"), judged);
    buffer_printf(&text, ", counting %zu crash%s, %zu hang%s and %zu broken answer%s", crashes,
                  crashes == 1 ? "" : "es", hangs, plural(hangs), broken, plural(broken));
    return buffer_take(&text);
}

json_t *score_list_cut_off(const struct mutation *mutation)
{
    json_t *ids = json_array();
    if (!mutation->thorough || mutation->shard_count || mutation->problem)
        return ids;
    json_t *red = json_object();
    size_t index;
    const json_t *item;
    list_foreach (const struct mutant, mutant, &mutation->mutants)
        json_array_foreach (mutant->red, index, item)
            json_object_set(red, json_string_value(item), json_true());
    const char *id;
    json_object_foreach (mutation->unmutated, id, item)
        if (verdict_of(item) == VERDICT_PASS && !json_object_get(red, id) &&
            mutation_cut_off(mutation, id))
            json_array_append_new(ids, json_string(id));
    json_decref(red);
    return ids;
}
