#include "reports/standing.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "reports/finding.h"

const struct standing_words standing_words[STANDINGS] = {
    [STANDING_PASS] = {"pass", "pass", "passed", STYLE_GOOD},
    [STANDING_FAIL] = {"fail", "FAIL", "failed", STYLE_BAD},
    [STANDING_KNOWN] = {"known", "known", "known to fail", STYLE_DOUBT},
    [STANDING_SKIP] = {"skip", "skip", "skipped", STYLE_DIM},
    [STANDING_BLOCKED] = {"blocked", "blocked", "blocked", STYLE_DOUBT},
    [STANDING_INCONCLUSIVE] = {"inconclusive", "inconclusive", "inconclusive", STYLE_DOUBT},
};

static bool is_all_known(const json_t *findings)
{
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (!member_text(json_array_get(findings, i), "known"))
            return false;
    return json_array_size(findings) > 0;
}

enum standing standing_of(const json_t *scenario)
{
    if (member_is(scenario, "verdict", "fail"))
        return is_all_known(json_object_get(scenario, "findings")) ? STANDING_KNOWN : STANDING_FAIL;
    if (member_is(scenario, "verdict", "pass"))
        return STANDING_PASS;
    if (member_is(scenario, "verdict", "skip"))
        return STANDING_SKIP;
    return member_is(scenario, "verdict", "blocked") ? STANDING_BLOCKED : STANDING_INCONCLUSIVE;
}

size_t standing_count(const json_t *result, enum standing standing)
{
    size_t count = 0;
    size_t index;
    const json_t *scenario;
    json_array_foreach (json_object_get(result, "scenarios"), index, scenario)
        count += standing_of(scenario) == standing;
    return count;
}

static void add_those(json_t *sorted, const json_t *result, enum standing standing, bool unsafe)
{
    size_t index;
    json_t *scenario;
    json_array_foreach (json_object_get(result, "scenarios"), index, scenario)
        if (standing_of(scenario) == standing && findings_are_unsafe(scenario) == unsafe)
            json_array_append(sorted, scenario);
}

json_t *standing_sort(const json_t *result)
{
    static const enum standing order[] = {STANDING_FAIL,    STANDING_INCONCLUSIVE, STANDING_KNOWN,
                                          STANDING_BLOCKED, STANDING_SKIP,         STANDING_PASS};
    json_t *sorted = json_array();
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        add_those(sorted, result, order[i], true);
        add_those(sorted, result, order[i], false);
    }
    return sorted;
}

char *standing_tally(const json_t *result)
{
    struct buffer tally = {0};
    for (enum standing standing = 0; standing < STANDINGS; standing++) {
        size_t count = standing_count(result, standing);
        if (count || standing == STANDING_PASS)
            buffer_printf(&tally, "%s%zu %s", tally.size ? ", " : "", count,
                          standing_words[standing].counted_as);
    }
    size_t stale = json_array_size(json_at(result, "/baseline/stale"));
    if (stale)
        buffer_printf(&tally, ", %zu stale in the baseline", stale);
    return buffer_take(&tally);
}
