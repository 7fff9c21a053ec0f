#include "reports/standing.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/judge/verdict.h"
#include "reports/finding.h"

#include <stdlib.h>

const struct standing_words standing_words[STANDINGS] = {
    [STANDING_PASS] = {"pass", "pass", "passed", STYLE_GOOD},
    [STANDING_FAIL] = {"fail", "FAIL", "failed", STYLE_BAD},
    [STANDING_KNOWN] = {"known", "known", "known to fail", STYLE_DOUBT},
    [STANDING_PARTLY_KNOWN] = {"inconclusive", "undecided", "known to fail and partly undecided",
                               STYLE_DOUBT},
    [STANDING_ACCEPTED] = {"accepted", "accepted", "accepted as unchecked", STYLE_DOUBT},
    [STANDING_SKIP] = {"skip", "skip", "skipped", STYLE_DIM},
    [STANDING_BLOCKED] = {"blocked", "blocked", "blocked", STYLE_DOUBT},
    [STANDING_INCONCLUSIVE] = {"inconclusive", "inconclusive", "inconclusive", STYLE_DOUBT},
};

bool scenario_is_undecided(const json_t *scenario)
{
    if (verdict_of(scenario) == VERDICT_FAIL)
        return member_text(scenario, "undecided");
    return verdict_of(scenario) != VERDICT_PASS && verdict_of(scenario) != VERDICT_SKIP;
}

bool scenario_is_open(const json_t *scenario)
{
    return scenario_is_undecided(scenario) && !member_text(scenario, "accepted");
}

const char *scenario_code(const json_t *scenario)
{
    return member_text_or(scenario, "code", member_text(scenario, "verdict"));
}

char *scenario_caveat(const json_t *scenario)
{
    struct buffer line = {0};
    if (verdict_of(scenario) != VERDICT_FAIL)
        buffer_printf(&line, "%s", member_text_or(scenario, "reason", ""));
    else if (member_text(scenario, "undecided"))
        buffer_printf(&line, "in part undecided: %s", member_text(scenario, "undecided"));
    if (member_text(scenario, "code"))
        buffer_printf(&line, " [%s]", member_text(scenario, "code"));
    if (member_text(scenario, "accepted"))
        buffer_printf(&line, "; accepted as unchecked: %s", member_text(scenario, "accepted"));
    return buffer_take(&line);
}

char *scenario_summary(const json_t *scenario)
{
    char *caveat = scenario_caveat(scenario);
    const json_t *finding = findings_first_new(scenario);
    if (!finding)
        finding = json_at(scenario, "/findings/0");
    if (!finding)
        return caveat;
    char *line = text_format("%s: %s%s%s", member_text(finding, "rule"),
                             member_text(finding, "message"), *caveat ? "; " : "", caveat);
    free(caveat);
    return line;
}

enum standing standing_of(const json_t *scenario)
{
    if (verdict_of(scenario) == VERDICT_FAIL) {
        if (findings_first_new(scenario) || !json_at(scenario, "/findings/0"))
            return STANDING_FAIL;
        return scenario_is_open(scenario) ? STANDING_PARTLY_KNOWN : STANDING_KNOWN;
    }
    if (verdict_of(scenario) == VERDICT_PASS)
        return STANDING_PASS;
    if (verdict_of(scenario) == VERDICT_SKIP)
        return STANDING_SKIP;
    if (member_text(scenario, "accepted"))
        return STANDING_ACCEPTED;
    return verdict_of(scenario) == VERDICT_BLOCKED ? STANDING_BLOCKED : STANDING_INCONCLUSIVE;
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
    static const enum standing order[STANDINGS] = {
        STANDING_FAIL,    STANDING_INCONCLUSIVE, STANDING_PARTLY_KNOWN, STANDING_KNOWN,
        STANDING_BLOCKED, STANDING_ACCEPTED,     STANDING_SKIP,         STANDING_PASS};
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
