/* What an action expects of an answer, checked with no server. */
#include "harness/interpreter/expect.h"
#include "harness/base/memory.h"
#include "tests/support/story.h"

static struct executor executor;
static struct trial trial;
static struct operation *operation;

static void begin(const char *settings)
{
    story_begin(settings);
    facts_release(&executor.facts);
    executor = (struct executor){.settings = story_settings(),
                                 .promises = promises_read(story_settings())};
    operation = story_operation("K", "A");
}

/* "goes on", "ends", or the code for which it was given up; and then each rule that it broke. */
static const char *judged_in(struct trial so_far, const char *line, const struct attempt *attempt,
                             bool any_counts)
{
    findings_release(&trial.findings);
    json_decref(trial.expectations);
    trial = so_far;
    trial.executor = &executor;
    trial.history = *story_history();
    struct action action = action_compile(yaml(line));
    bool goes_on = expect_outcome(&trial, &action, attempt, any_counts);
    assert_int_equal(goes_on, trial.state == TRIAL_RUNNING);
    struct buffer text = {0};
    buffer_printf(&text, "%s",
                  goes_on          ? "goes on"
                  : trial.why.code ? code_name(trial.why.code)
                                   : "ends");
    list_foreach (struct finding, finding, &trial.findings)
        buffer_printf(&text, ", %s", rule_name(finding->rule));
    return kept_text(buffer_take(&text));
}

static const char *judged(const char *line, const struct attempt *attempt)
{
    return judged_in((struct trial){0}, line, attempt, false);
}

static const struct finding *finding(void)
{
    return trial.findings.items[0];
}

static const char *message(void)
{
    return finding()->message;
}

static struct attempt *answered(int status, int new_effects)
{
    struct attempt *attempt = story_ask(operation, status, "{}");
    attempt->new_effects = new_effects;
    return attempt;
}

#define EXPECT(endings) "{send: A, line: 7, rule: recovers, expect: [" endings "]}"

static void each_ending_takes_only_its_answers(void **state)
{
    (void)state;
    static const struct {
        const char *ending;
        const char *takes; /* ran, replayed, 409, 422, 400, 500, no answer, still waiting */
    } rows[] = {
        {"success", "xx......"},  {"runs", "x......."},      {"replay", ".x......"},
        {"settled", "xx......"},  {"in-flight", "..x....."}, {"reused", "...x...."},
        {"invalid", "....x..."},  {"refused", "...xx..."},   {"turned-away", "..xxxx.."},
        {"error", ".....xx."},    {"dropped", "......x."},   {"waits", ".......x"},
        {"anything", "xxxxxxxx"},
    };
    begin("{}");
    const struct attempt *attempts[] = {answered(201, 1), answered(201, 0),     answered(409, 0),
                                        answered(422, 0), answered(400, 0),     answered(500, 0),
                                        answered(0, 0),   story_send(operation)};
    trial = (struct trial){.executor = &executor};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const json_t *line = kept(json_pack("{sss[s]}", "send", "A", "expect", rows[i].ending));
        char takes[COUNT_OF(attempts) + 1] = "";
        for (size_t j = 0; j < COUNT_OF(attempts); j++)
            takes[j] = outcome_is_among(&trial, &(struct action){0}, attempts[j],
                                        action_compile(line).expects.expect)
                           ? 'x'
                           : '.';
        assert_string_equal(takes, rows[i].takes);
    }
}

static void an_unmet_expectation_is_a_finding_under_its_rule(void **state)
{
    (void)state;
    begin("{}");
    assert_string_equal(judged(EXPECT("replay"), answered(201, 0)), "goes on");
    assert_value_is(trial.expectations, "7 expect: false");
    assert_string_equal(judged(EXPECT("replay, waits"), answered(201, 1)), "ends, recovers");
    assert_string_equal(message(), "A should be replayed or wait, but ran");
    assert_value_is(trial.expectations, "7 expect: true");
    assert_string_equal(judged(EXPECT("runs"), answered(201, 0)), "ends, recovers");
    assert_string_equal(message(), "A should run, but had no effect");
    assert_string_equal(judged(EXPECT("anything"), answered(500, 0)), "goes on");
    assert_null(trial.expectations);
}

static void no_answer_is_no_finding(void **state)
{
    (void)state;
    begin("{}");
    assert_string_equal(judged(EXPECT("in-flight"), answered(0, 0)), "unexpected-answer");
    assert_true(executor.was_misanswered);
}

static void turning_away_in_other_words_is_only_dialect(void **state)
{
    (void)state;
    begin("{}");
    assert_string_equal(judged(EXPECT("in-flight"), answered(423, 0)), "goes on, dialect");
    assert_mentions(message(), "a duplicate in flight got 423");
    assert_mentions(message(), "the profile says 409");
    assert_mentions(finding()->advice, "answers: {in_flight: {status: 423}}");
    assert_value_is(trial.expectations, "7 expect: true");
    assert_string_equal(judged(EXPECT("reused"), answered(409, 0)), "goes on, dialect");
    assert_mentions(message(), "another request under a used key got 409");
    assert_string_equal(judged(EXPECT("reused"), answered(201, 1)), "ends, recovers");
}

static void a_request_whose_rival_won_the_key_may_be_refused(void **state)
{
    (void)state;
    begin("{}");
    assert_string_equal(judged(EXPECT("in-flight"), answered(422, 0)), "goes on, dialect");
    struct operation *rival = story_operation("K", "B");
    story_run(rival, "{}");
    assert_string_equal(judged(EXPECT("in-flight"), answered(422, 0)), "goes on");
    assert_string_equal(judged(EXPECT("runs"), answered(422, 0)), "ends, recovers");
    rival->ended = true;
    assert_string_equal(judged(EXPECT("in-flight"), answered(422, 0)), "goes on, dialect");
}

static void in_flight_is_settled_only_where_no_lease_ends(void **state)
{
    (void)state;
    begin("lease: none");
    assert_string_equal(judged(EXPECT("settled"), answered(409, 0)), "goes on");
}

static void an_answer_of_its_own_is_not_another_operations(void **state)
{
    (void)state;
    begin("{}");
    assert_string_equal(judged(EXPECT("own"), answered(201, 0)), "goes on");
    story_run(story_operation("L", "B"), "{}");
    assert_string_equal(judged(EXPECT("own"), answered(201, 0)), "ends, recovers");
    assert_string_equal(judged(EXPECT("own"), answered(201, 1)), "goes on");
}

static void the_other_clauses_end_a_trial_without_a_finding(void **state)
{
    (void)state;
    begin("{}");
    assert_string_equal(judged("send: A", answered(201, 1)), "goes on");
    assert_string_equal(judged("send: A", answered(400, 0)), "unexpected-answer");
    assert_string_equal(judged("release: A", answered(400, 0)), "goes on");
    assert_string_equal(judged("{send: A, given: [runs], because: b}", answered(400, 0)),
                        "other-design");
    assert_int_equal(trial.state, TRIAL_INAPPLICABLE);
    assert_string_equal(judged("{send: A, given: [refused]}", answered(500, 0)),
                        "unexpected-answer");
    assert_string_equal(judged("{send: A, counts: [runs], because: b}", answered(400, 0)),
                        "other-design");
    assert_int_equal(trial.state, TRIAL_UNCOUNTED);
    assert_string_equal(judged("{send: A, done: [runs]}", answered(201, 1)), "ends");
    assert_string_equal(judged("{send: A, done: [runs]}", answered(201, 0)), "goes on");
}

static void says_reads_the_body(void **state)
{
    (void)state;
    const char *line = "{release: A, rule: isolated, says: 'late|gone'}";
    begin("{}");
    assert_string_equal(judged(line, story_ask(operation, 409, "too late")), "goes on");
    assert_string_equal(judged(line, story_ask(operation, 409, "busy")), "goes on, isolated");
    assert_string_equal(judged(line, answered(0, 0)), "not-reached");
}

static void reads_compares_a_member_with_an_earlier_answers(void **state)
{
    (void)state;
    const char *same = "{send: A, rule: same-answer, reads: age, same_as: E}";
    const char *more = "{send: A, rule: same-answer, reads: age, more_than: E}";
    begin("age: /age");
    story_ask(operation, 201, "{\"age\": 5}")->name = "E";
    assert_string_equal(judged(same, story_ask(operation, 201, "{\"age\": 5}")), "goes on");
    assert_string_equal(judged(same, story_ask(operation, 201, "{\"age\": 6}")),
                        "goes on, same-answer");
    assert_string_equal(judged(more, story_ask(operation, 201, "{\"age\": 1005}")), "goes on");
    assert_string_equal(judged(more, story_ask(operation, 201, "{\"age\": 1004}")),
                        "goes on, same-answer");
    assert_string_equal(judged(same, answered(201, 0)), "goes on, same-answer");
    assert_string_equal(message(), "A's answer gives no age");
}

static struct attempt *with_header(struct operation *of, const char *name, const char *value)
{
    struct attempt *attempt = story_ask(of, 201, "{}");
    attempt->exchange->answer.headers = json_pack("{ss}", name, value);
    return attempt;
}

static void a_replay_is_marked_as_the_profile_says(void **state)
{
    (void)state;
    begin("replay_marker: {header: Replayed, value: 'true'}");
    assert_string_equal(
        judged("{send: A, marked: true}", with_header(operation, "replayed", "true")), "goes on");
    assert_string_equal(judged("{send: A, marked: true}", answered(201, 0)), "goes on, dialect");
    assert_string_equal(message(), "a replay lacks `Replayed: true`");
    assert_int_equal(finding()->symptom, SYMPTOM_UNMARKED);
    assert_string_equal(judged("send: A", with_header(operation, "replayed", "true")), "goes on");
    assert_string_equal(
        judged("{send: A, marked: false}", with_header(operation, "replayed", "true")),
        "goes on, dialect");
    begin("replay_marker: {header: Replayed, value: 'true', optional: true}");
    assert_string_equal(judged("{send: A, marked: true}", answered(201, 0)), "goes on");
    assert_string_equal(
        judged("{send: A, marked: false}", with_header(operation, "replayed", "true")),
        "goes on, dialect");
}

static void a_replay_keeps_some_headers_and_renews_others(void **state)
{
    (void)state;
    const char *keeps = "{send: A, keeps: [ETag], because: b}";
    const char *renews = "{send: A, renews: [ETag], because: b}";
    begin("{}");
    with_header(operation, "etag", "1");
    assert_string_equal(judged(keeps, with_header(operation, "etag", "1")), "goes on");
    assert_string_equal(judged(keeps, with_header(operation, "etag", "2")), "goes on, same-answer");
    assert_string_equal(message(), "the replay has another ETag");
    assert_value_is(trial.expectations, "0 keeps: true");
    assert_string_equal(judged("{release: A, keeps: [ETag]}", answered(409, 0)), "goes on");
    assert_string_equal(judged("{send: A, keeps: [Location], because: b}", answered(201, 0)),
                        "other-design");
    /* A header is not stale if every answer has the same one. */
    with_header(story_operation("L", "B"), "etag", "1");
    assert_string_equal(judged(renews, with_header(operation, "etag", "1")), "goes on");
    with_header(story_operation("M", "C"), "etag", "3");
    assert_string_equal(judged(renews, with_header(operation, "etag", "1")),
                        "goes on, same-answer");
    assert_string_equal(judged(renews, with_header(operation, "etag", "4")), "goes on");
}

static void a_retryable_answer_is_excused_only_in_place_of_in_flight(void **state)
{
    (void)state;
    begin("answers: {success: [status: [[201, 201]]], retryable: [status: [[503, 503]]]}");
    assert_string_equal(judged(EXPECT("in-flight"), answered(503, 0)), "goes on");
    assert_false(executor.was_misanswered);
    assert_string_equal(judged(EXPECT("reused"), answered(503, 0)), "unexpected-answer");
    assert_mentions(trial.why.advice, "before_each");
    assert_mentions(trial.why.reason.text, "A should be refused as reuse, but got 503");
    assert_string_equal(judged("send: A", answered(503, 0)), "unexpected-answer");
    assert_mentions(trial.why.reason.text, "`write` got 503");
    assert_mentions(trial.why.advice, "before_each");
    assert_string_equal(judged("send: A", answered(401, 0)), "unexpected-answer");
    assert_mentions(trial.why.advice, "setup:");
}

static void an_odd_replay_has_no_headers_to_hold_against_it(void **state)
{
    (void)state;
    begin("{}");
    answered(201, 1);
    struct attempt *odd = answered(409, 0);
    odd->meaning = MEANS_SUCCESS;
    odd->is_odd_replay = true;
    assert_string_equal(judged("{send: A, keeps: [ETag]}", odd), "blocked");
    assert_string_equal(judged("send: A", odd), "goes on");
}

static void an_unknown_outcome_is_told_as_the_target_says(void **state)
{
    (void)state;
    begin("editors: {party: {unknown: {status: 504}}}");
    assert_string_equal(judged(EXPECT("unknown"), answered(504, 0)), "goes on");
    assert_string_equal(judged(EXPECT("unknown"), answered(500, 0)), "ends, recovers");
}

static void an_answer_is_quoted_unless_its_effects_were_counted(void **state)
{
    (void)state;
    begin("{}");
    assert_string_equal(judged(EXPECT("success"), answered(400, 0)), "ends, recovers");
    assert_string_equal(message(), "A should succeed, but got 400 {}");
    assert_string_equal(judged(EXPECT("refused"), answered(201, UNCOUNTED)), "ends, recovers");
    assert_string_equal(message(), "A should be refused, but got 201 {}");
}

static void only_a_success_of_another_request_under_the_key_excuses_a_refusal(void **state)
{
    (void)state;
    begin("{}");
    story_run(operation, "{}");
    story_run(story_operation("L", "B"), "{}");
    struct operation *rival = story_operation("K", "C");
    story_send(rival);
    assert_string_equal(judged(EXPECT("in-flight"), answered(422, 0)), "goes on, dialect");
    story_run(rival, "{}");
    assert_string_equal(judged(EXPECT("in-flight"), answered(422, 0)), "goes on");
    assert_string_equal(judged(EXPECT("in-flight"), answered(201, 1)), "ends, recovers");
}

static void only_a_failure_to_recover_after_a_jump_rests_on_the_clock(void **state)
{
    (void)state;
    const char *isolated = "{send: A, rule: isolated, expect: [runs]}";
    begin("{}");
    assert_string_equal(judged(EXPECT("runs"), answered(409, 0)), "ends, recovers");
    assert_false(finding()->rests_on_clock);
    assert_string_equal(
        judged_in((struct trial){.jumped = true}, EXPECT("runs"), answered(409, 0), false),
        "ends, recovers");
    assert_true(finding()->rests_on_clock);
    assert_string_equal(
        judged_in((struct trial){.jumped = true}, isolated, answered(409, 0), false),
        "ends, isolated");
    assert_false(finding()->rests_on_clock);
}

static void a_trial_goes_on_if_it_is_given_what_it_asks_and_counts(void **state)
{
    (void)state;
    const char *counts = "{send: A, counts: [runs], because: b}";
    begin("{}");
    assert_string_equal(judged("{send: A, given: [runs], because: b}", answered(201, 1)),
                        "goes on");
    assert_string_equal(judged(counts, answered(201, 1)), "goes on");
    assert_string_equal(judged_in((struct trial){0}, counts, answered(400, 0), true), "goes on");
}

static void nothing_is_expected_of_a_trial_that_has_stopped(void **state)
{
    (void)state;
    begin("{}");
    assert_string_equal(
        judged_in((struct trial){.state = TRIAL_DONE}, EXPECT("runs"), answered(400, 0), false),
        "ends");
}

static void no_marker_is_expected_unless_the_profile_has_one(void **state)
{
    (void)state;
    begin("{}");
    assert_string_equal(judged("{send: A, marked: true}", answered(201, 0)), "goes on");
    assert_null(trial.expectations);
}

static void each_clause_on_headers_notes_whether_it_went_red(void **state)
{
    (void)state;
    const char *renews = "{send: A, renews: [ETag]}";
    begin("{}");
    with_header(operation, "etag", "1");
    judged("{send: A, keeps: [ETag]}", with_header(operation, "etag", "1"));
    assert_value_is(trial.expectations, "0 keeps: false");
    /* A refusal does not show what a fresh success would have carried. */
    story_ask(story_operation("L", "B"), 400, "{}");
    judged(renews, with_header(operation, "etag", "1"));
    assert_value_is(trial.expectations, "0 renews: false");
    with_header(story_operation("M", "C"), "etag", "2");
    judged(renews, with_header(operation, "etag", "1"));
    assert_value_is(trial.expectations, "0 renews: true");
}

static void headers_are_compared_unless_a_replay_is_both_odd_and_no_2xx(void **state)
{
    (void)state;
    const char *keeps = "{send: A, keeps: [ETag]}";
    begin("answers: {success: [status: [[200, 303]]]}");
    with_header(operation, "etag", "1");
    assert_string_equal(judged(keeps, answered(303, 0)), "goes on, same-answer");
    struct attempt *odd = answered(200, 0);
    odd->is_odd_replay = true;
    assert_string_equal(judged(keeps, odd), "goes on, same-answer");
    assert_string_equal(message(), "the replay lost its ETag");
}

static void reads_goes_red_if_a_member_differs_or_is_missing(void **state)
{
    (void)state;
    const char *same = "{send: A, rule: same-answer, reads: age, same_as: E}";
    begin("age: /age");
    story_ask(operation, 201, "{\"age\": 5}")->name = "E";
    judged(same, story_ask(operation, 201, "{\"age\": 5}"));
    assert_value_is(trial.expectations, "0 reads: false");
    judged(same, story_ask(operation, 201, "{\"age\": 6}"));
    assert_value_is(trial.expectations, "0 reads: true");
    assert_string_equal(message(), "the age was \"5\" for E, and \"6\" for A");
    judged(same, answered(201, 0));
    assert_value_is(trial.expectations, "0 reads: true");
}

static void reads_with_nothing_to_compare_asks_only_for_the_member(void **state)
{
    (void)state;
    begin("age: /age");
    assert_string_equal(judged("{send: A, rule: same-answer, reads: age}",
                               story_ask(operation, 201, "{\"age\": 5}")),
                        "goes on");
}

static void says_names_who_was_answered_and_needs_an_answer(void **state)
{
    (void)state;
    const char *line = "{release: A, rule: isolated, says: late}";
    begin("{}");
    struct attempt *attempt = story_ask(operation, 201, "made");
    assert_string_equal(judged(line, attempt), "goes on, isolated");
    assert_string_equal(message(), "A got 201 made, with no match for \"late\"");
    attempt->name = NULL;
    judged(line, attempt);
    assert_mentions(message(), "a duplicate got 201");
    assert_string_equal(judged(line, story_send(operation)), "not-reached");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_ending_takes_only_its_answers),
        cmocka_unit_test(an_unmet_expectation_is_a_finding_under_its_rule),
        cmocka_unit_test(no_answer_is_no_finding),
        cmocka_unit_test(turning_away_in_other_words_is_only_dialect),
        cmocka_unit_test(a_request_whose_rival_won_the_key_may_be_refused),
        cmocka_unit_test(in_flight_is_settled_only_where_no_lease_ends),
        cmocka_unit_test(an_answer_of_its_own_is_not_another_operations),
        cmocka_unit_test(the_other_clauses_end_a_trial_without_a_finding),
        cmocka_unit_test(says_reads_the_body),
        cmocka_unit_test(reads_compares_a_member_with_an_earlier_answers),
        cmocka_unit_test(a_replay_is_marked_as_the_profile_says),
        cmocka_unit_test(a_replay_keeps_some_headers_and_renews_others),
        cmocka_unit_test(a_retryable_answer_is_excused_only_in_place_of_in_flight),
        cmocka_unit_test(an_odd_replay_has_no_headers_to_hold_against_it),
        cmocka_unit_test(an_unknown_outcome_is_told_as_the_target_says),
        cmocka_unit_test(an_answer_is_quoted_unless_its_effects_were_counted),
        cmocka_unit_test(only_a_success_of_another_request_under_the_key_excuses_a_refusal),
        cmocka_unit_test(only_a_failure_to_recover_after_a_jump_rests_on_the_clock),
        cmocka_unit_test(a_trial_goes_on_if_it_is_given_what_it_asks_and_counts),
        cmocka_unit_test(nothing_is_expected_of_a_trial_that_has_stopped),
        cmocka_unit_test(no_marker_is_expected_unless_the_profile_has_one),
        cmocka_unit_test(each_clause_on_headers_notes_whether_it_went_red),
        cmocka_unit_test(headers_are_compared_unless_a_replay_is_both_odd_and_no_2xx),
        cmocka_unit_test(reads_goes_red_if_a_member_differs_or_is_missing),
        cmocka_unit_test(reads_with_nothing_to_compare_asks_only_for_the_member),
        cmocka_unit_test(says_names_who_was_answered_and_needs_an_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
