#include "runner/check/check_status.h"

#include "harness/base/json.h"
#include "harness/judge/verdict.h"
#include "reports/standing.h"

/*
 * `control` only shows that effects can be seen. A run whose other scenarios were all accepted as
 * unchecked has checked nothing. One shard of several leaves that question to the merge.
 */
static bool control_suffices(const json_t *result)
{
    return !standing_count(result, STANDING_ACCEPTED) ||
           json_integer_value(json_at(result, "/shard/count")) > 1;
}

static bool was_judged(const json_t *result, const json_t *scenario)
{
    if (member_is(scenario, "id", "control"))
        return verdict_of(scenario) == VERDICT_PASS && control_suffices(result);
    return verdict_of(scenario) == VERDICT_PASS || verdict_of(scenario) == VERDICT_FAIL;
}

enum exit_status status_of_check(const json_t *result, const json_t *chosen, bool strict)
{
    if (standing_count(result, STANDING_FAIL) || json_at(result, "/baseline/stale/0"))
        return EXIT_VIOLATION;
    bool something_ran = false;
    bool undecided = member_text(result, "problem") != NULL;
    size_t index;
    const json_t *scenario;
    json_array_foreach (json_object_get(result, "scenarios"), index, scenario) {
        something_ran |=
            was_judged(result, scenario) && json_has_text(chosen, member_text(scenario, "id"));
        undecided |= scenario_is_open(scenario) ||
                     (member_is(scenario, "id", "control") && verdict_of(scenario) == VERDICT_FAIL);
        undecided |=
            strict && (scenario_is_undecided(scenario) || verdict_of(scenario) == VERDICT_SKIP);
    }
    return something_ran && !undecided ? EXIT_CLEAN : EXIT_UNDECIDED;
}
