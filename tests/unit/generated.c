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

/* `expected` has the whole text after each mutation by this operator, each followed by a `|`. */
static void assert_string_becomes(const char *text, const char *operator_name, const char *expected)
{
    struct buffer mutated = {0};
    char *view = text_copy(text);
    strings_mark_blanks(view, strlen(view));
    json_auto_t *mutations = strings_mutations(view, text);
    size_t index;
    const json_t *mutation;
    json_array_foreach (mutations, index, mutation)
        if (member_is(mutation, "operator", operator_name))
            buffer_printf(&mutated, "%.*s%s%s|", (int)member_integer(mutation, "start"), text,
                          member_text(mutation, "replacement"),
                          text + member_integer(mutation, "end"));
    assert_string_equal(buffer_text(&mutated), expected);
    buffer_release(&mutated);
    free(view);
}

static void a_conflict_is_dropped_unless_a_parameter_would_go_with_it(void **state)
{
    (void)state;
    const char *name = "sql-dropped-conflict";
    assert_string_becomes("INSERT INTO t VALUES ($1) ON CONFLICT (a)\n  DO UPDATE SET b = $1; END",
                          name, "INSERT INTO t VALUES ($1) \n  ; END|");
    assert_string_becomes("insert into t values (%(a)s) on duplicate key update a = %(a)s", name,
                          "insert into t values (%(a)s) |");
    assert_string_becomes("INSERT INTO t VALUES ($10) ON CONFLICT (a) DO UPDATE SET b = $1", name,
                          "");
    assert_string_becomes("INSERT INTO t VALUES (?) ON CONFLICT (a) DO UPDATE SET b = ?", name, "");
}

static void locks_units_and_commands_are_changed(void **state)
{
    (void)state;
    assert_string_becomes("BEGIN IMMEDIATE", "sql-dropped-lock", "BEGIN|");
    assert_string_becomes("BEGIN ISOLATION LEVEL SERIALIZABLE", "sql-dropped-lock",
                          "BEGIN ISOLATION LEVEL READ COMMITTED|");
    assert_string_becomes("CREATE UNIQUE INDEX i ON t (a)", "sql-dropped-unique",
                          "CREATE INDEX i ON t (a)|");
    assert_string_becomes("CREATE TABLE t (a INTEGER PRIMARY KEY AUTOINCREMENT)",
                          "sql-reused-number", "CREATE TABLE t (a INTEGER PRIMARY KEY )|");
    assert_string_becomes("UPDATE t SET a = interval '30 seconds', b = interval 1 day",
                          "wrong-unit",
                          "UPDATE t SET a = interval '30 hours', b = interval 1 day|"
                          "UPDATE t SET a = interval '30 seconds', b = interval 1 second|");
    assert_string_becomes("SETNX %s %s", "redis-dropped-nx", "SET %s %s|");
    assert_string_becomes("SET %s %s EX %d NX", "redis-dropped-expiry", "SET %s %s  NX|");
    assert_string_becomes("local a = redis.call('GET', k) redis.pcall('DEL', f(a, ')'))",
                          "lua-removed-call", "local a = redis.call('GET', k) |");
}

static void a_piece_of_a_condition_is_mutated_and_prose_is_not(void **state)
{
    (void)state;
    assert_sql_gives(" AND t.token = :token", "t.token <> :token;(t.token = :token OR 1 = 1);");
    assert_sql_gives("SET LOCAL a = 1; DELETE FROM t WHERE b", "(b OR 1 = 1);");
    assert_sql_gives("size = %s and name = %s", "");
    assert_sql_gives("Create a unique, short key", "");
    assert_sql_gives("waiting for update", "");
    assert_sql_gives("call us if it fails, then commit", "");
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
        cmocka_unit_test(a_conflict_is_dropped_unless_a_parameter_would_go_with_it),
        cmocka_unit_test(locks_units_and_commands_are_changed),
        cmocka_unit_test(a_piece_of_a_condition_is_mutated_and_prose_is_not),
        cmocka_unit_test(only_a_finding_without_a_crash_is_a_kill),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
