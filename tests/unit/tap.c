/* Reading TAP as versions 13 and 14 specify it, and what one run then says about a mutant. */
#include "mutants/tap.h"
#include "harness/base/json.h"
#include "runner/mutate/own_judge.h"
#include "tests/support/values.h"

#include <stdlib.h>
#include <string.h>

/* A byte at a time, as a pipe may give it. */
static struct tap read_tap(const char *output, bool stops_at_failure)
{
    struct tap tap = tap_start(stops_at_failure);
    for (; *output; output++)
        tap_add(&tap, output, 1);
    tap_end(&tap);
    return tap;
}

/* `expected` has "name=verdict;" for each test. */
static void assert_tests(const char *output, const char *expected)
{
    struct tap tap = read_tap(output, false);
    struct buffer seen = {0};
    const char *name;
    const json_t *test;
    json_object_foreach (tap.tests, name, test)
        buffer_printf(&seen, "%s=%s;", name, member_text(test, "verdict"));
    assert_string_equal(buffer_text(&seen), expected);
    buffer_release(&seen);
    tap_release(&tap);
}

static void assert_result(const char *output, const char *name, const char *expected)
{
    struct tap tap = read_tap(output, false);
    assert_value_is(json_object_get(tap.tests, name), expected);
    tap_release(&tap);
}

static void each_test_is_named_once(void **state)
{
    (void)state;
    assert_tests("ok 1 - same\nnot ok 2 same\nok - same (2)\nokay\nOK 1\nok 4\nok same",
                 "same=pass;same (2)=fail;same (2) (2)=pass;test 4=pass;same (3)=pass;");
    assert_tests("ok 3rd try\nok 2 - --force\nok\t3\t-\ttabs\nok 4 - 5 apples\n",
                 "3rd try=pass;--force=pass;tabs=pass;5 apples=pass;");
    assert_tests("ok 1 - a\r\nnot ok 2 - b\rok 3 - c\r\n", "a=pass;b=fail;c=pass;");
}

static void an_escaped_hash_starts_no_directive(void **state)
{
    (void)state;
    assert_tests("not ok 1 - a \\# SKIP\n", "a # SKIP=fail;");
    assert_tests("not ok 1 - a \\\\# todo\n", "a \\=skip;");
    assert_tests("not ok 1 - a \\\\\\# todo\n", "a \\# todo=fail;");
    assert_tests("ok 1 - C:\\temp\\\n", "C:\\temp\\=pass;");
}

static void directives_are_read_in_any_case(void **state)
{
    (void)state;
    assert_tests(
        "not ok 1 - a # SkIp\nnot ok 2 - b #todo soon\nok 3 - c # TODO\nnot ok 4 # SKIP d\n",
        "a=skip;b=skip;c=skip;d=skip;");
    assert_result("ok 1 - a # Skipped: no \\# here\n", "a", "{verdict: skip, reason: 'no # here'}");
    assert_tests("not ok 1 - page.html#skip\n", "page.html#skip=fail;");
}

static void a_comment_is_no_part_of_a_name(void **state)
{
    (void)state;
    assert_tests("ok 1 - a # time=3ms\nok 2 - issue #12\nok 3 - C# mode\nok 4 # took 1s\n",
                 "a=pass;issue #12=pass;C# mode=pass;test 4=pass;");
    assert_tests("not ok 1 - a # slow # todo\n", "a=fail;");
}

static void subtests_and_yaml_hold_no_results(void **state)
{
    (void)state;
    assert_tests("# Subtest: a\n    not ok 1 - inner\n    1..9\nok 1 - a\n  ---\n  out: |\n"
                 "    Bail out!\n\n  not ok 2\n  ...\npragma +strict\nok 2 - b\n  ---\nok 3 - c\n",
                 "a=pass;b=pass;c=pass;");
}

static void a_failure_has_the_first_reason_given(void **state)
{
    (void)state;
    static const char *const outputs[] = {
        "not ok 1 - a\n#\n# why\n# more\n",
        "not ok 1 - a\n  ---\n  data:\n    message: other\n  message: why\n  ...\n",
        "not ok 1 - a\n  ---\n  # a remark\n  error: |-\n    why\n    more\n  ...\n",
    };
    for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++)
        assert_result(outputs[i], "a", "{verdict: fail, reason: why, symptom: killed}");
    assert_result("not ok 1 - a\n# Subtest: b\n", "a",
                  "{verdict: fail, reason: not ok, symptom: killed}");
    assert_result("not ok 1 - a\n# Test failed with exception: Bus error(7)\n", "a",
                  "{verdict: fail, reason: 'Test failed with exception: Bus error(7)',"
                  " symptom: crashed}");
}

static void reading_stops_once_a_failure_is_explained(void **state)
{
    (void)state;
    struct tap tap = read_tap("not ok 1 # TODO\nnot ok 2\n", true);
    assert_false(tap.is_over);
    const char *rest = "# why\nnot ok 3\n";
    tap_add(&tap, rest, strlen(rest));
    assert_true(tap.is_over);
    assert_int_equal(json_object_size(tap.tests), 2);
    tap_release(&tap);
}

static void a_nul_or_a_long_line_hides_nothing_after_it(void **state)
{
    (void)state;
    struct tap tap = tap_start(false);
    static char noise[1 << 18];
    tap_add(&tap, noise, sizeof noise);
    tap_add(&tap, "\nnot ok\n", strlen("\nnot ok\n"));
    assert_true(tap.has_failure);
    tap_release(&tap);
}

static struct task_result judge(const char *output, const json_t *unmutated)
{
    struct tap tap = read_tap(output, false);
    struct task_result result = {.tests = kept(json_object())};
    own_judge(&tap, &(struct own_ending){0}, unmutated, &result);
    result.reason = (char *)kept_text(result.reason);
    tap_release(&tap);
    return result;
}

/* Both runs exit with 0. */
static void assert_run_fails(const char *before, const char *after, enum mutant_status failure,
                             const char *reason)
{
    struct task_result unmutated = judge(before, NULL);
    assert_int_equal(unmutated.failure, STATUS_NONE);
    struct task_result result = judge(after, unmutated.tests);
    assert_int_equal(result.failure, failure);
    if (reason)
        assert_mentions(result.reason, reason);
}

static void bailing_out_ends_the_tests(void **state)
{
    (void)state;
    assert_tests("ok 1\nbail OUT!\nok 2\n", "test 1=pass;");
    assert_run_fails("ok\n", "ok\nBail out! no \\# database\n", STATUS_CRASHED,
                     "Bail out! no # database");
    assert_run_fails("ok\n", "        Bail out!\nok\n", STATUS_CRASHED, "Bail out!");
    assert_run_fails("ok\n", "# Bail out!\nok\n", STATUS_NONE, NULL);
    assert_int_equal(judge("ok\nBail out!\n", NULL).failure, STATUS_CRASHED);
}

static void a_mutant_is_held_to_the_plan(void **state)
{
    (void)state;
    const char *two = "1..2 # why\nok 2\nok 1\n";
    assert_run_fails(two, "1..2\nok\n", STATUS_CRASHED, "planned");
    assert_run_fails(two, "ok\nok\n", STATUS_CRASHED, "no plan");
    assert_run_fails(two, "1..2\nok\nok\nok\n", STATUS_CRASHED, "do not fit");
    assert_run_fails(two, "1..2\nok 1\nok 3\n", STATUS_CRASHED, "do not fit");
    assert_run_fails(two, "", STATUS_CRASHED, "ended early");
    assert_run_fails(two, "ok 1\n1..1\n1..0 # SKIP\n1..1\nok 1\n1..9th\n1...\n", STATUS_NONE, NULL);
    assert_run_fails("ok\nok\n", "ok\nok\n", STATUS_NONE, NULL);
    assert_run_fails("ok\nok\n", "ok\n", STATUS_CRASHED, "ended early");
}

static void a_failure_counts_under_any_name(void **state)
{
    (void)state;
    struct task_result result =
        judge("ok 1 - a\nnot ok 2 - b: got 5\n", judge("ok 1 - a\nok 2 - b\n", NULL).tests);
    assert_value_is(json_at(result.tests, "/b/verdict"), "fail");
    assert_run_fails("ok - a\n", "ok - a\nnot ok - leak\n", STATUS_KILLED, "leak: not ok");
    assert_run_fails("ok - a\nok - b # SKIP\n", "ok - a\nnot ok - b\n", STATUS_KILLED, "b: not ok");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_test_is_named_once),
        cmocka_unit_test(an_escaped_hash_starts_no_directive),
        cmocka_unit_test(directives_are_read_in_any_case),
        cmocka_unit_test(a_comment_is_no_part_of_a_name),
        cmocka_unit_test(subtests_and_yaml_hold_no_results),
        cmocka_unit_test(a_failure_has_the_first_reason_given),
        cmocka_unit_test(reading_stops_once_a_failure_is_explained),
        cmocka_unit_test(a_nul_or_a_long_line_hides_nothing_after_it),
        cmocka_unit_test(bailing_out_ends_the_tests),
        cmocka_unit_test(a_mutant_is_held_to_the_plan),
        cmocka_unit_test(a_failure_counts_under_any_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
