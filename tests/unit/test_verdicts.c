#include "harness/base/files.h"
#include "harness/base/json.h"
#include "mutants/judge.h"
#include "runner/check/check_status.h"
#include "runner/mutate/mutate.h"
#include "tests/support/typed_files.h"
#include "tests/support/values.h"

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
static struct mutation *mutation(const char *before, const char *killer, const char *spared)
{
    struct mutation *result = mutation_new(MUTANT_NAMED, "t", 1);
    json_object_set_new(result->unmutated, "killer", scenario("killer", before));
    json_object_set_new(result->unmutated, "spared", scenario("spared", "pass"));
    struct mutant *mutant = mutant_new(MUTANT_NAMED, "m", "");
    json_array_append_new(mutant->killed_by, json_string("killer"));
    json_array_append_new(mutant->survives, json_string("spared"));
    json_object_set_new(mutant->results, "killer", scenario("killer", killer));
    json_object_set_new(mutant->results, "spared", scenario("spared", spared));
    judge_mutant(mutant, result->unmutated);
    list_append(&result->mutants, mutant);
    return result;
}

static void assert_judged(struct mutation *result, const char *status, enum exit_status exit_status)
{
    const struct mutant *mutant = list_last(&result->mutants);
    assert_string_equal(status_name(mutant->status), status);
    assert_int_equal(status_of_mutation(result), exit_status);
    mutation_free(result);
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
    struct mutation *result = mutation("fail", "fail", "pass");
    const struct mutant *mutant = list_last(&result->mutants);
    assert_int_equal(json_array_size(mutant->red), 0);
    assert_judged(result, "untested", EXIT_UNDECIDED);
}

static void a_further_killer_is_excused_only_where_it_skips(void **state)
{
    (void)state;
    json_t *unmutated = json_pack("{so so so}", "b", scenario("b", "skip"), "c",
                                  scenario("c", "pass"), "d", scenario("d", "inconclusive"));
    struct mutant *mutant = mutant_new(MUTANT_NAMED, "m", "");
    json_array_append_new(mutant->killed_by, json_string("a"));
    json_array_extend(mutant->also_killed_by, kept(json_pack("[sss]", "b", "c", "d")));
    json_t *expected = json_pack("[sss]", "a", "c", "d");
    judge_settle_killers(mutant, unmutated);
    assert_true(json_equal(mutant->killed_by, expected));
    json_decref(expected);
    mutant_free(mutant);
    json_decref(unmutated);
}

static void a_scenario_that_never_goes_red_fails_only_on_demand(void **state)
{
    (void)state;
    struct mutation *result = mutation("pass", "fail", "pass");
    result->thorough = true;
    judge_conclude(result);
    const json_t *ids = result->never_red;
    assert_int_equal(json_array_size(ids), 1);
    assert_true(json_has_text(ids, "spared"));
    assert_int_equal(status_of_mutation(result), EXIT_CLEAN);
    result->demands_red = true;
    assert_judged(result, "killed", EXIT_VIOLATION);
}

static void an_expectation_is_never_red_until_a_mutant_breaks_that_very_one(void **state)
{
    (void)state;
    struct mutation *result = mutation_new(MUTANT_NAMED, "t", 1);
    json_object_update_new(result->unmutated,
                           json_pack("{s{sss{sbsb}}s{sss{sb}}}", "replay", "verdict", "pass",
                                     "expectations", "7 expect", false, "8 expect", false,
                                     "skipped", "verdict", "skip", "expectations", "6 expect",
                                     false));
    struct mutant *mutant = mutant_new(MUTANT_NAMED, "m", "");
    json_object_set_new(
        mutant->results, "replay",
        json_pack("{s{sbsb}}", "expectations", "7 expect", true, "8 expect", false));
    list_append(&result->mutants, mutant);
    result->thorough = true;
    judge_conclude(result);
    assert_int_equal(result->expectations_tested, 2);
    assert_value_is(result->expectations_never_red, "['replay:8 expect']");
    mutation_free(result);
}

/* The exit status of a run whose only mutant has this status. */
static enum exit_status exit_for(enum mutant_kind kind, enum mutant_status status)
{
    struct mutation *result = mutation_new(kind, "t", 1);
    struct mutant *mutant = mutant_new(kind, "m", "");
    mutant_settle(mutant, status, "why");
    list_append(&result->mutants, mutant);
    enum exit_status exit_status = status_of_mutation(result);
    mutation_free(result);
    return exit_status;
}

/* The row of the status in the table that starts at `table`, or NULL. The caller frees. */
static char *find_row(const char *table, enum mutant_status status)
{
    char *name = text_format("`%s`", status_name(status));
    char *row = NULL;
    for (const char *line = table; !row && *line == '|'; line = strchr(line, '\n') + 1)
        if (memmem(line, 1 + strcspn(line + 1, "|"), name, strlen(name)))
            row = text_format("%.*s", (int)strcspn(line, "\n"), line);
    free(name);
    return row;
}

static void the_manual_gives_each_status_its_exit_and_its_name_in_json(void **state)
{
    (void)state;
    struct buffer manual = {0};
    struct error error;
    assert_true(file_read("docs/mutation.md", 1 << 20, &manual, &error));
    const char *table = manual.data;
    for (enum mutant_kind kind = MUTANT_NAMED; kind <= MUTANT_GENERATED; kind++) {
        table = strstr(table + 1, "| Status |");
        assert_non_null(table);
        for (enum mutant_status status = STATUS_KILLED; status < STATUSES; status++) {
            struct status_meaning meaning = status_meaning(status, kind);
            char *row = find_row(table, status);
            assert_int_equal(row != NULL, meaning.counts_as != COUNTS_NEVER);
            if (row)
                assert_mentions(row, kept_text(text_format("| %d | `%s` |", exit_for(kind, status),
                                                           meaning.schema_name)));
            free(row);
        }
    }
    buffer_release(&manual);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_check_is_clean_only_if_something_selected_passed),
        cmocka_unit_test(only_a_finding_by_the_named_scenario_kills),
        cmocka_unit_test(a_scenario_that_fails_unmutated_cannot_kill),
        cmocka_unit_test(a_further_killer_is_excused_only_where_it_skips),
        cmocka_unit_test(a_scenario_that_never_goes_red_fails_only_on_demand),
        cmocka_unit_test(an_expectation_is_never_red_until_a_mutant_breaks_that_very_one),
        cmocka_unit_test(the_manual_gives_each_status_its_exit_and_its_name_in_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
