/* Which of a scenario's expectations were tested, and which went red. */
#include "harness/judge/expectations.h"
#include "tests/support/values.h"

static void only_a_clause_that_the_step_has_is_noted(void **state)
{
    (void)state;
    const json_t *step = yaml("{line: 7, expect: runs, reads: hint}");
    json_t *tested = NULL;
    assert_true(expectations_note(&tested, step, "effects", true));
    assert_false(expectations_note(&tested, step, "effects", false));
    assert_null(tested);
    assert_true(expectations_note(&tested, step, "expect", true));
    assert_false(expectations_note(&tested, step, "reads", false));
    assert_value_is(kept(tested), "{7 expect: false, 7 reads: true}");
}

static void red_stands(void **state)
{
    (void)state;
    json_t *tested = NULL;
    expectations_add(&tested, yaml("{a: true, b: false, c: false}"));
    expectations_add(&tested, yaml("{a: false, b: true, c: false}"));
    assert_value_is(kept(tested), "{a: true, b: true, c: false}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_clause_that_the_step_has_is_noted),
        cmocka_unit_test(red_stands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
