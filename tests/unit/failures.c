/* What `--watch` says of one run's failures beside the last one's. */
#include "runner/watch/failures.h"
#include "harness/base/json.h"
#include "tests/support/values.h"

#define FAILS(id, finding) "{id: " id ", verdict: fail, findings: [{" finding "}]},"

static struct failures failures;

static int forget(void **state)
{
    (void)state;
    failures_release(&failures);
    return 0;
}

static void assert_says(const char *scenarios, const char *expected)
{
    struct text_screen memory;
    failures_update(&failures, yaml(scenarios), text_screen_open(&memory));
    assert_string_equal(kept_text(text_screen_take(&memory)), expected);
}

static void only_a_pass_that_would_have_shown_the_fault_is_a_fix(void **state)
{
    (void)state;
    assert_says("[" FAILS("a", "") FAILS("race", "chance: true") FAILS("explore", "")
                    FAILS("listed", "") FAILS("skipped", "") FAILS("gone", "") "]",
                "");
    assert_says("[{id: a, verdict: pass}, {id: race, verdict: pass}, {id: skipped, verdict: skip},"
                "{id: explore, verdict: pass, explored: {cut_short: true}}," FAILS(
                    "listed", "known: why") "]",
                "fixed         a\n"
                "not seen      race, explore\n"
                "now known     listed\n"
                "not judged    skipped, gone\n");
    assert_value_is(kept(failures_list(&failures)), "[]");
}

static void a_run_that_was_cut_short_moves_its_failures_up_and_they_are_still_new(void **state)
{
    (void)state;
    assert_says("[{id: a, write: x, verdict: fail, findings: [{}]}]", "");
    failures_glimpse(&failures, yaml("{id: a, write: z}"));
    const json_t *first = kept(failures_list(&failures));
    assert_value_is(json_at(first, "/0/write"), "x");
    assert_value_is(json_at(first, "/1/write"), "z");
    assert_says(
        "[{id: a, write: x, verdict: pass}, {id: a, write: z, verdict: fail, findings: [{}]}]",
        "fixed         x/a\n"
        "new           z/a\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(only_a_pass_that_would_have_shown_the_fault_is_a_fix, forget),
        cmocka_unit_test_teardown(
            a_run_that_was_cut_short_moves_its_failures_up_and_they_are_still_new, forget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
