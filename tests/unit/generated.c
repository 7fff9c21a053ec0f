/* The parts of generated mutation that need no compiler: SQL and statuses. */
#include "harness/base/json.h"
#include "harness/base/text.h"
#include "mutants/judge.h"
#include "mutants/strings.h"
#include "tests/support/typed_files.h"

#include <stdlib.h>
#include <string.h>

static void assert_sql_gives(const char *sql, const char *expected)
{
    struct buffer replacements = {0};
    char *view = text_copy(sql);
    strings_mark_blanks(view, strlen(view));
    json_t *mutations = strings_mutations(view, sql);
    free(view);
    for (size_t i = 0; i < json_array_size(mutations); i++)
        buffer_printf(&replacements, "%s;",
                      member_text(json_array_get(mutations, i), "replacement"));
    assert_string_equal(buffer_text(&replacements), expected);
    buffer_release(&replacements);
    json_decref(mutations);
}

static void conditions_are_mutated_and_assignments_are_not(void **state)
{
    (void)state;
    assert_sql_gives("UPDATE t SET a = 1\\nWHERE b = ? AND c <= $2 RETURNING a",
                     "b <> ?;(b = ? OR 1 = 1);c > $2;c < $2;(c <= $2 OR 1 = 1);");
    assert_sql_gives("select 1 from t join u on t.a = u.a", "t.a <> u.a;(t.a = u.a OR 1 = 1);");
    assert_sql_gives("INSERT INTO t VALUES (1) ON CONFLICT (a) DO UPDATE SET b = 2", ";");
    assert_sql_gives("the place where a = b", "");
}

static void terms_end_where_sql_ends_them(void **state)
{
    (void)state;
    assert_sql_gives("DELETE FROM t WHERE a BETWEEN 1 AND 2", "(a BETWEEN 1 AND 2 OR 1 = 1);");
    assert_sql_gives("DELETE FROM t WHERE a LIKE 'x AND y = z'",
                     "(a LIKE 'x AND y = z' OR 1 = 1);");
    assert_sql_gives("DELETE FROM t WHERE a OR (b AND c)",
                     "(a AND 1 = 0);(b OR 1 = 1);(c OR 1 = 1);((b AND c) AND 1 = 0);");
    assert_sql_gives("DELETE FROM t WHERE a NOT IN (SELECT a FROM u WHERE b)",
                     "(b OR 1 = 1);(a NOT IN (SELECT a FROM u WHERE b) OR 1 = 1);");
    assert_sql_gives("SELECT a FROM t WHERE ", "");
    assert_sql_gives("SELECT a FROM t WHERE 'open", "('open OR 1 = 1);");
}

/* A mutant on which one scenario, which passes unmutated, ended so. */
static void assert_status(const char *id, const char *verdict, const char *trouble, bool crashed,
                          const char *status)
{
    json_t *unmutated = json_pack("{s{ss}}", id, "verdict", "pass");
    json_t *result =
        json_pack("{ssssssss*}", "id", id, "verdict", verdict, "reason", "", "trouble", trouble);
    judge_detection(result, crashed);
    struct mutant *mutant = mutant_new(MUTANT_GENERATED, "m", "");
    json_object_set_new(mutant->results, id, result);
    judge_mutant(mutant, unmutated);
    assert_string_equal(status_name(mutant->status), status);
    assert_int_equal(json_array_size(mutant->red), text_is(status, "killed"));
    mutant_free(mutant);
    json_decref(unmutated);
}

static void only_a_finding_without_a_crash_is_a_kill(void **state)
{
    (void)state;
    assert_status("replay", "fail", NULL, false, "killed");
    assert_status("replay", "fail", NULL, true, "crashed");
    assert_status("replay", "inconclusive", "hang", false, "timed-out");
    assert_status("replay", "inconclusive", NULL, false, "inconclusive");
    assert_status("control", "inconclusive", "down", false, "crashed");
    assert_status("control", "inconclusive", NULL, false, "broken");
    assert_status("replay-other", "inconclusive", "answer", false, "broken");
    assert_status("replay", "skip", NULL, false, "survived");
    assert_status("replay", "pass", NULL, false, "survived");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(conditions_are_mutated_and_assignments_are_not),
        cmocka_unit_test(terms_end_where_sql_ends_them),
        cmocka_unit_test(only_a_finding_without_a_crash_is_a_kill),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
