#include "runner/mutate/own_judge.h"

#include "harness/base/json.h"
#include "harness/judge/verdict.h"

/*
 * Some producers put what went wrong into a failed test's name, as cmocka does when a set-up fails.
 * Such a test takes the name that the test in its place had unmutated.
 */
static void take_tests(const struct tap *tap, json_t *unmutated, json_t *tests)
{
    void *twin = json_object_iter(unmutated);
    const char *id;
    json_t *test;
    json_object_foreach (tap->tests, id, test) {
        const char *old_id = twin ? json_object_iter_key(twin) : NULL;
        bool is_renamed = verdict_of(test) == VERDICT_FAIL && old_id &&
                          !json_object_get(unmutated, id) && !json_object_get(tap->tests, old_id);
        json_object_set(tests, is_renamed ? old_id : id, test);
        twin = twin ? json_object_iter_next(unmutated, twin) : NULL;
    }
}

/*
 * Only a test that passes unmutated is credited with a mutant (mutants/judge.h). The failure of any
 * other test fails the suite all the same, so it becomes the failure of the whole run.
 */
static void judge_failure(const struct tap *tap, const json_t *unmutated,
                          struct task_result *result)
{
    const char *id;
    json_t *test = NULL;
    json_object_foreach (result->tests, id, test)
        if (verdict_of(test) == VERDICT_FAIL)
            break;
    if (tap->stops_at_failure) /* see mutation_cut_off */
        json_object_set_new(test, "stopped_run", json_true());
    if (!json_object_size(unmutated) || verdict_of(json_object_get(unmutated, id)) == VERDICT_PASS)
        return;
    struct error why;
    error_set(&why, "%s: %s", id, member_text(test, "reason"));
    task_fail(result, detection_of(test), why.text);
}

/*
 * TAP without a plan is common enough to be accepted. A mutant is held to the plan only if the
 * unmutated tests kept theirs, and otherwise to the number of results that they gave.
 */
static const char *find_broken_plan(const struct tap *tap, json_t *unmutated)
{
    size_t seen = json_object_size(tap->tests);
    if (seen < tap->planned)
        return "the tests ended before all that they planned had run";
    if (tap->planned && tap_keeps_plan(tap))
        return NULL;
    if (seen < json_object_size(unmutated))
        return "the tests ended early, with fewer results than they give unmutated";
    bool was_kept = member_flag(json_object_iter_value(json_object_iter(unmutated)), "planned");
    return was_kept ? "the tests printed no plan, or one that their results do not fit" : NULL;
}

void own_judge(const struct tap *tap, const struct own_ending *ending, const json_t *unmutated,
               struct task_result *result)
{
    json_t *first_test = json_object_iter_value(json_object_iter(tap->tests));
    if (!json_object_size(unmutated) && tap_keeps_plan(tap))
        json_object_set_new(first_test, "planned", json_true());
    take_tests(tap, (json_t *)unmutated, result->tests);
    const char *broken_plan = find_broken_plan(tap, (json_t *)unmutated);
    if (tap->has_failure)
        judge_failure(tap, unmutated, result);
    else if (tap->abandonment)
        task_fail(result, STATUS_CRASHED, tap->abandonment);
    else if (ending->status != STATUS_NONE)
        task_fail(result, ending->status, ending->why.text);
    else if (broken_plan)
        task_fail(result, STATUS_CRASHED, broken_plan);
}
