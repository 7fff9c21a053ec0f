/* What the journal of a store's, client's or editor's case keeps. */
#include "harness/judge/journal.h"
#include "harness/base/json.h"
#include "harness/judge/outcome.h"
#include "tests/support/values.h"

static void columns_go_on_the_last_line_and_any_bytes_are_text(void **state)
{
    (void)state;
    struct journal journal;
    journal_init(&journal);
    journal_add(&journal, NULL, "clock");
    journal_add(&journal, "A", "POST /%s", "\xff");
    journal_set(&journal, COLUMN_ANSWER, "%d", 201);
    assert_value_is(kept(timeline_to_json(&journal.timeline)),
                    "[{text: clock}, {actor: A, text: POST /\uFFFD, answer: '201'}]");
    journal_release(&journal);
}

static void the_first_finding_of_each_rule_stands(void **state)
{
    (void)state;
    struct journal journal;
    journal_init(&journal);
    assert_false(journal_find(&journal, RULE_BOUNDED, SYMPTOM_WRONG_OUTCOME, "retry %d", 3));
    assert_false(journal_find(&journal, RULE_BOUNDED, SYMPTOM_WRONG_OUTCOME, "retry %d", 4));
    assert_false(journal_find(&journal, RULE_DIALECT, SYMPTOM_WRONG_OUTCOME, "no quotes"));
    journal_add(&journal, NULL, "ends");
    struct outcome outcome = {0};
    outcome_add_journal(&outcome, &journal, NULL);
    assert_int_equal(json_array_size(kept(outcome.findings)), 2);
    assert_value_is(
        json_at(outcome.findings, "/0"),
        "{rule: bounded, message: retry 3, trials: 1, timeline: [text: ends], place: " NO_FAULT
        ", evidence: {symptom: [wrong-outcome]}}");
    assert_value_is(json_at(outcome.findings, "/1/rule"), "dialect");
    journal_release(&journal);
}

static void the_first_doubt_outranks_any_skip(void **state)
{
    (void)state;
    struct journal journal;
    journal_init(&journal);
    for (int number = 1; number <= 2; number++) {
        assert_false(journal_remark(&journal, CODE_NEEDS_SETTING, "skip %d", number));
        assert_false(journal_remark(&journal, CODE_DOWN, "doubt %d", number));
    }
    assert_string_equal(journal.remark.reason.text, "doubt 1");
    assert_int_equal(journal.remark.code, CODE_DOWN);
    journal_release(&journal);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_go_on_the_last_line_and_any_bytes_are_text),
        cmocka_unit_test(the_first_finding_of_each_rule_stands),
        cmocka_unit_test(the_first_doubt_outranks_any_skip),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
