/* How trials add up to a verdict. */
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/interpreter/trial_outcome.h"
#include "tests/support/story.h"
#include "tests/support/values.h"

static json_t *concluded(struct outcome outcome)
{
    return kept(outcome_conclude(&outcome, yaml("{id: s, title: T, fix: F}")));
}

static const char *verdict_of(struct outcome outcome)
{
    return member_text(concluded(outcome), "verdict");
}

static void add_finding(struct outcome *outcome, const char *rule)
{
    struct trial trial = {0};
    history_tell(&trial.history, "A", "POST /notes");
    findings_add(&trial.findings, rule_named(rule), NULL, 0, SYMPTOM_STUCK, "broken");
    outcome_add_findings(outcome, &trial, NULL);
    findings_release(&trial.findings);
    history_release(&trial.history);
}

static void a_pass_needs_a_trial_that_counted(void **state)
{
    (void)state;
    assert_string_equal(verdict_of((struct outcome){.trials = 3, .counted = 1}), "pass");
    assert_string_equal(verdict_of((struct outcome){.trials = 3}), "inconclusive");
    assert_mentions(member_text(concluded((struct outcome){.trials = 3, .waited = 3}), "reason"),
                    "only safety was judged");
}

static void one_doubt_or_untried_trial_spoils_a_pass(void **state)
{
    (void)state;
    struct outcome outcome = {.trials = 9, .counted = 9, .untried = 1};
    assert_string_equal(verdict_of(outcome), "inconclusive");
    assert_mentions(member_text(concluded(outcome), "reason"), "1 of 10 trials left");

    outcome.untried = 0;
    remark_add(&outcome.remark, &(struct remark){CODE_NEEDS_SETTING, {"a skip"}, ""});
    remark_add(&outcome.remark, &(struct remark){CODE_HANG, {"it hung\nthe log"}, ""});
    remark_add(&outcome.remark, &(struct remark){CODE_DOWN, {"a later doubt"}, ""});
    assert_string_equal(member_text(concluded(outcome), "code"), "hang");
    assert_string_equal(verdict_of(outcome), "inconclusive");
    assert_string_equal(member_text(concluded(outcome), "reason"), "it hung");
}

static void a_finding_outweighs_any_doubt(void **state)
{
    (void)state;
    struct outcome outcome = {.untried = 5};
    remark_set(&outcome.remark, CODE_HANG, NULL, "it hung\nthe log");
    add_finding(&outcome, "fenced");
    const json_t *result = concluded(outcome);
    assert_value_is(json_at(result, "/verdict"), "fail");
    assert_value_is(json_at(result, "/code"), "hang");
    assert_value_is(json_at(result, "/undecided"), "it hung");
}

static void each_effect_and_place_has_a_finding_of_its_own(void **state)
{
    (void)state;
    static const char *const findings[] = {
        "{rule: r, message: lucky, about: notes, place: held, trials: 1, chance: true}",
        "{rule: r, message: m, about: mails, place: held, trials: 1}",
        "{rule: r, message: m, about: notes, place: killed, trials: 1}",
        "{rule: r, message: sure, about: notes, place: held, trials: 1}",
    };
    struct outcome outcome = {0};
    for (size_t i = 0; i < COUNT_OF(findings); i++)
        outcome_add_finding(&outcome, json_deep_copy(yaml(findings[i])));
    const json_t *result = concluded(outcome);
    assert_int_equal(json_array_size(json_at(result, "/findings")), 3);
    assert_value_is(json_at(result, "/findings/0"),
                    "{rule: r, message: sure, about: notes, place: held, trials: 2}");
}

static void every_code_has_a_name_and_one_verdict(void **state)
{
    (void)state;
    for (enum code code = CODE_NONE + 1; code < CODES; code++)
        assert_int_equal(code_named(code_name(code)), code);
    assert_string_equal(code_verdict(CODE_NO_WINDOW), "skip");
    assert_string_equal(code_verdict(CODE_BLOCKED), "blocked");
    assert_string_equal(code_verdict(CODE_NO_PTRACE), "inconclusive");
}

static void safety_comes_before_dialect_and_repeats_are_counted(void **state)
{
    (void)state;
    struct outcome outcome = {0};
    add_finding(&outcome, "dialect");
    add_finding(&outcome, "at-most-once");
    add_finding(&outcome, "at-most-once");
    const json_t *result = concluded(outcome);
    assert_string_equal(member_text(result, "reason"), "at-most-once: broken");
    assert_value_is(json_at(result, "/findings/0/trials"), "2");
    assert_value_is(json_at(result, "/findings/0/timeline/0/note"), "stuck");
    assert_value_is(json_at(result, "/findings/1/rule"), "dialect");
    assert_null(json_at(result, "/findings/2"));
}

static void a_result_has_every_member(void **state)
{
    (void)state;
    struct outcome outcome = {.trials = 3, .counted = 2, .landed = 1, .points = json_array()};
    assert_value_is(concluded(outcome),
                    "{id: s, title: T, verdict: pass, reason: '', seconds: 0.0, trials: 3, "
                    "untried: 0, findings: [], landed: 1, points: []}");
    struct remark skip = {CODE_NO_WINDOW, {"why\nmore"}, "add"};
    assert_value_is(kept(outcome_declare(yaml("{id: s, title: T}"), &skip)),
                    "{id: s, title: T, verdict: skip, code: no-window, reason: why, details: more, "
                    "advice: add, "
                    "seconds: 0.0, trials: 0, untried: 0, findings: []}");
}

static void a_skipped_case_shows_in_the_verdict(void **state)
{
    (void)state;
    struct outcome outcome = {0};
    remark_set(&outcome.remark, CODE_NEEDS_SETTING, "other: x", "needs `other`");
    assert_value_is(json_at(concluded(outcome), "/advice"), "'other: x'");
    outcome.counted = 1;
    assert_string_equal(member_text(concluded(outcome), "reason"), "in part: needs `other`");
}

static bool leads(struct outcome *outcome, const char *rule)
{
    return outcome_add_finding(outcome, json_pack("{ssss}", "rule", rule, "message", "broken"));
}

static void only_the_leading_finding_chooses_the_advice(void **state)
{
    (void)state;
    struct outcome outcome = {.findings_advice = "ignore: x"};
    assert_true(leads(&outcome, "dialect"));
    assert_false(leads(&outcome, "dialect"));
    assert_true(leads(&outcome, "fenced"));
    assert_false(leads(&outcome, "recovers"));
    const json_t *result = concluded(outcome);
    assert_value_is(json_at(result, "/findings/1/rule"), "recovers");
    assert_value_is(json_at(result, "/fix"), "F");
    assert_value_is(json_at(result, "/advice"), "'ignore: x'");
}

static const json_t *finding_of(struct trial *trial, enum rule rule, const char *about,
                                const char *name)
{
    struct outcome outcome = {0};
    trial->history = *story_history();
    findings_add(&trial->findings, rule, about, 0, SYMPTOM_WRONG_OUTCOME, "broken");
    outcome_add_findings(&outcome, trial, name);
    findings_release(&trial->findings);
    return json_array_get(kept(outcome.findings), 0);
}

static void a_finding_is_placed_by_its_case_its_fault_and_what_was_written(void **state)
{
    (void)state;
    story_begin("{}");
    struct operation *operation = story_operation("K", "A");
    story_hold(operation);
    story_count_each(operation, "{order: 1, mail: 0, charge: 1}");
    story_send(operation);
    struct trial trial = {
        .where = "held before x", .place = "held", .phase = PHASE_WRITTEN, .has_race = true};
    const json_t *finding = finding_of(&trial, RULE_FENCED, "order", "late");
    assert_value_is(json_at(finding, "/place"), "'late: held to order, charge'");
    assert_value_is(json_at(finding, "/where"), "'late: held before x'");
    assert_value_is(json_at(finding, "/timeline/0/note"), "wrong");
    assert_value_is(json_at(finding, "/trials"), "1");
    assert_true(member_flag(finding, "chance"));
    assert_null(json_at(finding_of(&trial, RULE_DIALECT, "reused", NULL), "/place"));
    trial.phase = PHASE_CLAIMED;
    assert_value_is(json_at(finding_of(&trial, RULE_DIALECT, NULL, NULL), "/place"), "held");
    assert_value_is(json_at(finding_of(&(struct trial){0}, RULE_FENCED, NULL, NULL), "/place"),
                    NO_FAULT);
}

static void one_effect_or_a_count_after_the_retry_says_nothing_of_the_place(void **state)
{
    (void)state;
    for (int is_late = 0; is_late <= 1; is_late++) {
        story_begin("{}");
        struct operation *operation = story_operation("K", "A");
        story_hold(operation);
        if (is_late)
            story_send(operation);
        story_count_each(operation, is_late ? "{order: 1, mail: 1}" : "order: 1");
        struct trial trial = {.place = "held", .phase = PHASE_WRITTEN};
        assert_value_is(json_at(finding_of(&trial, RULE_FENCED, NULL, NULL), "/place"), "held");
    }
}

static void only_a_judged_fault_on_the_plain_path_is_a_point_of_the_map(void **state)
{
    (void)state;
    static struct executor executor;
    struct fault_point point = fault_at(FAULT_KILL, &executor.facts.path, 0);
    struct outcome outcome = {0};
    for (enum trial_state ended = TRIAL_RUNNING; ended <= TRIAL_INCONCLUSIVE; ended++)
        outcome_add_point(&outcome,
                          &(struct trial){.executor = &executor, .state = ended, .swept_at = ended},
                          point);
    outcome_add_point(&outcome, &(struct trial){.executor = &executor, .swept_at = NO_INDEX},
                      point);
    outcome_add_point(&outcome, &(struct trial){.executor = &executor, .swept_at = 7},
                      fault_at(FAULT_KILL, &executor.facts.takeover.path, 0));
    struct trial broken = {.executor = &executor, .state = TRIAL_MISSED, .swept_at = 9};
    findings_add(&broken.findings, RULE_FENCED, NULL, 0, SYMPTOM_WRONG_OUTCOME, "broken");
    outcome_add_point(&outcome, &broken, point);
    findings_release(&broken.findings);
    assert_value_is(kept(outcome.points),
                    "[{step: 0, fault: kill}, {step: 1, fault: kill}, {step: 2, fault: kill}, "
                    "{step: 9, fault: kill, broke: fenced}]");
}

static void the_leading_finding_gives_the_advice_and_a_doubt_hides_expectations(void **state)
{
    (void)state;
    struct outcome outcome = {0};
    struct trial doubted = {.state = TRIAL_INCONCLUSIVE, .expectations = yaml("1 expect: false")};
    outcome_add_findings(&outcome, &doubted, NULL);
    assert_null(outcome.expectations);
    struct finding *finding =
        findings_add(&doubted.findings, RULE_DIALECT, NULL, 0, SYMPTOM_WRONG_OUTCOME, "broken");
    finding->advice = text_copy("answers: {in_flight: {status: 423}}");
    outcome_add_findings(&outcome, &doubted, NULL);
    findings_release(&doubted.findings);
    const json_t *result = concluded(outcome);
    assert_mentions(member_text(result, "advice"), "423");
    assert_value_is(json_at(result, "/expectations"), "1 expect: false");
}

static void effects_are_named_in_a_place_once_they_are_counted_after_a_fault(void **state)
{
    (void)state;
    struct trial trial = {.place = "killed", .phase = PHASE_WRITTEN};
    story_begin("{}");
    struct operation *operation = story_operation("K", "A");
    story_hold(operation);
    assert_value_is(json_at(finding_of(&trial, RULE_FENCED, NULL, NULL), "/place"), "killed");
    story_count_each(operation, "{order: 1, mail: 0}");
    assert_value_is(json_at(finding_of(&trial, RULE_FENCED, NULL, NULL), "/place"),
                    "killed to order");
    trial.place = NULL;
    assert_value_is(json_at(finding_of(&trial, RULE_FENCED, NULL, "late"), "/place"), "late");
}

static void effects_that_no_attempt_made_say_nothing_of_the_place(void **state)
{
    (void)state;
    struct trial trial = {.place = "killed", .phase = PHASE_WRITTEN};
    story_begin("{}");
    history_tell(story_history(), NULL, "a restart");
    story_count_each(story_operation("K", "A"), "{order: 1, mail: 1}");
    assert_value_is(json_at(finding_of(&trial, RULE_FENCED, NULL, NULL), "/place"), "killed");
}

static void a_trial_with_no_finding_adds_the_expectations_that_it_met(void **state)
{
    (void)state;
    struct outcome outcome = {0};
    outcome_add_findings(&outcome, &(struct trial){.expectations = yaml("1 expect: false")}, NULL);
    assert_value_is(kept(outcome.expectations), "1 expect: false");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pass_needs_a_trial_that_counted),
        cmocka_unit_test(one_doubt_or_untried_trial_spoils_a_pass),
        cmocka_unit_test(a_finding_outweighs_any_doubt),
        cmocka_unit_test(safety_comes_before_dialect_and_repeats_are_counted),
        cmocka_unit_test(each_effect_and_place_has_a_finding_of_its_own),
        cmocka_unit_test(every_code_has_a_name_and_one_verdict),
        cmocka_unit_test(a_result_has_every_member),
        cmocka_unit_test(a_skipped_case_shows_in_the_verdict),
        cmocka_unit_test(only_the_leading_finding_chooses_the_advice),
        cmocka_unit_test(a_finding_is_placed_by_its_case_its_fault_and_what_was_written),
        cmocka_unit_test(one_effect_or_a_count_after_the_retry_says_nothing_of_the_place),
        cmocka_unit_test(only_a_judged_fault_on_the_plain_path_is_a_point_of_the_map),
        cmocka_unit_test(the_leading_finding_gives_the_advice_and_a_doubt_hides_expectations),
        cmocka_unit_test(effects_are_named_in_a_place_once_they_are_counted_after_a_fault),
        cmocka_unit_test(effects_that_no_attempt_made_say_nothing_of_the_place),
        cmocka_unit_test(a_trial_with_no_finding_adds_the_expectations_that_it_met),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
