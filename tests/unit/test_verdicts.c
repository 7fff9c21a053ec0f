#include "harness/base/json.h"
#include "mutants/judge.h"
#include "runner/check/check_status.h"
#include "runner/mutate/mutate.h"
#include "tests/support/typed_files.h"

#include <stdlib.h>
#include <string.h>

static json_t *scenario(const char *id, const char *verdict)
{
    json_t *result = json_pack("{ss ss s[]}", "id", id, "verdict", verdict, "findings");
    if (text_is(verdict, "fail"))
        json_array_append_new(json_object_get(result, "findings"),
                              json_pack("{ss ss}", "rule", "at-most-once", "message", "twice"));
    return result;
}

/* The status of a check in which control passed, and `chosen` was selected. */
static enum exit_status check_status(const char *replay, const char *chosen, bool strict)
{
    json_t *result =
        json_pack("{s[oo]}", "scenarios", scenario("control", "pass"), scenario("replay", replay));
    json_t *ids = json_pack("[s]", chosen);
    enum exit_status status = status_of_check(result, ids, strict);
    json_decref(ids);
    json_decref(result);
    return status;
}

static void a_check_is_clean_only_if_something_selected_passed(void **state)
{
    (void)state;
    assert_int_equal(check_status("pass", "replay", true), EXIT_CLEAN);
    assert_int_equal(check_status("skip", "control", false), EXIT_CLEAN);
    assert_int_equal(check_status("fail", "replay", false), EXIT_VIOLATION);
    assert_int_equal(check_status("skip", "replay", false), EXIT_UNDECIDED);
    assert_int_equal(check_status("skip", "control", true), EXIT_UNDECIDED);
    assert_int_equal(check_status("blocked", "control", false), EXIT_UNDECIDED);
    assert_int_equal(check_status("inconclusive", "control", false), EXIT_UNDECIDED);
}

/* A judged run of one mutant, which `killer` must kill and `spared` must let pass. */
static json_t *mutation(const char *before, const char *killer, const char *spared)
{
    json_t *unmutated = json_pack("{so so}", "killer", scenario("killer", before), "spared",
                                  scenario("spared", "pass"));
    json_t *mutant =
        json_pack("{s[s] s[s] s{so so}}", "killed_by", "killer", "survives", "spared", "scenarios",
                  "killer", scenario("killer", killer), "spared", scenario("spared", spared));
    judge_mutant(mutant, unmutated);
    return json_pack("{so s[o]}", "baseline", unmutated, "mutants", mutant);
}

static void assert_judged(json_t *result, const char *status, enum exit_status exit_status)
{
    assert_string_equal(json_string_value(json_at(result, "/mutants/0/status")), status);
    assert_int_equal(status_of_mutation(result), exit_status);
    json_decref(result);
}

static void only_a_finding_by_the_named_scenario_kills(void **state)
{
    (void)state;
    assert_judged(mutation("pass", "fail", "pass"), "killed", EXIT_CLEAN);
    assert_judged(mutation("pass", "pass", "pass"), "survived", EXIT_VIOLATION);
    assert_judged(mutation("pass", "skip", "pass"), "survived", EXIT_VIOLATION);
    assert_judged(mutation("pass", "pass", "fail"), "survived", EXIT_VIOLATION);
    assert_judged(mutation("pass", "fail", "fail"), "overkilled", EXIT_VIOLATION);
    assert_judged(mutation("pass", "blocked", "pass"), "blocked", EXIT_UNDECIDED);
    assert_judged(mutation("pass", "inconclusive", "pass"), "inconclusive", EXIT_UNDECIDED);
    assert_judged(mutation("pass", "fail", "inconclusive"), "inconclusive", EXIT_UNDECIDED);
}

static void a_scenario_that_fails_unmutated_cannot_kill(void **state)
{
    (void)state;
    json_t *result = mutation("fail", "fail", "pass");
    assert_int_equal(json_array_size(json_at(result, "/mutants/0/red")), 0);
    assert_judged(result, "untested", EXIT_UNDECIDED);
}

static void a_further_killer_is_excused_only_where_it_skips(void **state)
{
    (void)state;
    json_t *unmutated = json_pack("{so so so}", "b", scenario("b", "skip"), "c",
                                  scenario("c", "pass"), "d", scenario("d", "inconclusive"));
    json_t *mutant = json_pack("{s[s] s[sss]}", "killed_by", "a", "also_killed_by", "b", "c", "d");
    json_t *expected = json_pack("[sss]", "a", "c", "d");
    judge_settle_killers(mutant, unmutated);
    assert_true(json_equal(json_object_get(mutant, "killed_by"), expected));
    json_decref(expected);
    json_decref(mutant);
    json_decref(unmutated);
}

static void a_scenario_that_never_goes_red_is_a_violation(void **state)
{
    (void)state;
    json_t *result = mutation("pass", "fail", "pass");
    json_t *ids = judge_never_red(json_at(result, "/mutants"), json_at(result, "/baseline"));
    assert_int_equal(json_array_size(ids), 1);
    assert_true(json_has_text(ids, "spared"));
    json_object_set_new(result, "never_red", ids);
    assert_judged(result, "killed", EXIT_VIOLATION);
}

static void an_expectation_is_never_red_until_a_mutant_breaks_that_very_one(void **state)
{
    (void)state;
    json_t *unmutated = json_pack("{s{sss{sbsb}}s{sss{sb}}}", "replay", "verdict", "pass",
                                  "expectations", "7 expect", false, "8 expect", false, "skipped",
                                  "verdict", "skip", "expectations", "6 expect", false);
    json_t *mutants = json_pack("[{s{s{s{sbsb}}}}]", "scenarios", "replay", "expectations",
                                "7 expect", true, "8 expect", false);
    json_t *judged = judge_expectations(mutants, unmutated);
    assert_value_is(judged, "{tested: 2, neverRed: ['replay:8 expect']}");
    json_decref(judged);
    json_decref(mutants);
    json_decref(unmutated);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_check_is_clean_only_if_something_selected_passed),
        cmocka_unit_test(only_a_finding_by_the_named_scenario_kills),
        cmocka_unit_test(a_scenario_that_fails_unmutated_cannot_kill),
        cmocka_unit_test(a_further_killer_is_excused_only_where_it_skips),
        cmocka_unit_test(a_scenario_that_never_goes_red_is_a_violation),
        cmocka_unit_test(an_expectation_is_never_red_until_a_mutant_breaks_that_very_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
