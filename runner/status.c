#include "runner/status.h"

#include "harness/base/json.h"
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
        return member_is(scenario, "verdict", "pass") && control_suffices(result);
    return member_is(scenario, "verdict", "pass") || member_is(scenario, "verdict", "fail");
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
        undecided |= scenario_is_open(scenario) || (member_is(scenario, "id", "control") &&
                                                    member_is(scenario, "verdict", "fail"));
        undecided |=
            strict && (scenario_is_undecided(scenario) || member_is(scenario, "verdict", "skip"));
    }
    return something_ran && !undecided ? EXIT_CLEAN : EXIT_UNDECIDED;
}

enum exit_status status_of_mutation(const json_t *result)
{
    bool undecided = member_text(result, "problem") != NULL;
    bool never_red = false;
    const json_t *mutants = json_object_get(result, "mutants");
    const char *id;
    const json_t *scenario;
    json_object_foreach (json_object_get(result, "baseline"), id, scenario) {
        undecided |= member_is(scenario, "verdict", "inconclusive");
        /* Its mutant may have gone untried, which leaves the matter open. */
        bool named = false;
        for (size_t i = 0; i < json_array_size(mutants); i++)
            named |= json_has_text(json_object_get(json_array_get(mutants, i), "killed_by"), id);
        never_red |= !named && json_has_text(json_object_get(result, "never_red"), id);
    }
    size_t index;
    const json_t *mutant;
    json_array_foreach (mutants, index, mutant) {
        if (member_is(mutant, "status", "survived") || member_is(mutant, "status", "overkilled"))
            return EXIT_VIOLATION;
        undecided |= !member_is(mutant, "status", "killed");
    }
    if (never_red)
        return EXIT_VIOLATION;
    return undecided ? EXIT_UNDECIDED : EXIT_CLEAN;
}

enum exit_status status_explained(enum exit_status status, const struct error *error)
{
    struct screen screen = screen_open(stderr);
    screen_block(&screen, STYLE_PLAIN, "", error->text);
    return status;
}
