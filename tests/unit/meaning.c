#include "harness/judge/meaning.h"
#include "tests/support/values.h"

#define PLAIN "answers: {success: [status: [[200, 299]]], in_flight: [status: [[409, 409]]]}"

static enum meaning meaning_of(const char *settings, int status, const char *body)
{
    struct answer answer = answer_of(status, body);
    return answer_meaning(yaml(settings), &answer);
}

static bool are_same(const char *settings, const char *one, const char *other)
{
    struct answer first = answer_of(201, one);
    struct answer second = answer_of(201, other);
    return answers_are_same(yaml(settings), &first, &second);
}

static void an_undeclared_status_is_read_with_care(void **state)
{
    (void)state;
    assert_int_equal(meaning_of(PLAIN, 204, ""), MEANS_SUCCESS);
    assert_int_equal(meaning_of(PLAIN, 409, ""), MEANS_IN_FLIGHT);
    assert_int_equal(meaning_of(PLAIN, 400, ""), MEANS_REFUSED);
    assert_int_equal(meaning_of(PLAIN, 408, ""), MEANS_UNCLEAR);
    assert_int_equal(meaning_of(PLAIN, 429, ""), MEANS_UNCLEAR);
    assert_int_equal(meaning_of(PLAIN, 500, ""), MEANS_ERROR);
}

static void a_broken_answer_is_no_success(void **state)
{
    (void)state;
    struct answer answer = {.failure = "reset"};
    assert_int_equal(answer_meaning(yaml(PLAIN), &answer), MEANS_NOTHING);
    answer.status = 201;
    assert_int_equal(answer_meaning(yaml(PLAIN), &answer), MEANS_ERROR);
    answer.status = 413;
    assert_int_equal(answer_meaning(yaml(PLAIN), &answer), MEANS_REFUSED);
}

static void status_and_body_are_read_together(void **state)
{
    (void)state;
    const char *dialect = "answers:\n"
                          "  in_flight: [{status: [[409, 409], [503, 503]], matches: 'bus+y'}]\n"
                          "  reused: [{status: [[409, 409]], equals: {/code: 7}}]\n"
                          "  retryable: [present: /retry]\n"
                          "  success: [{status: [[200, 299]], absent: /errors}]";
    assert_int_equal(meaning_of(dialect, 503, "too busy"), MEANS_IN_FLIGHT);
    assert_int_equal(meaning_of(dialect, 503, "down"), MEANS_ERROR);
    assert_int_equal(meaning_of(dialect, 409, "{\"code\": 7}"), MEANS_REUSED);
    assert_int_equal(meaning_of(dialect, 409, "{\"code\": \"7\"}"), MEANS_REFUSED);
    assert_int_equal(meaning_of(dialect, 200, "{\"retry\": true}"), MEANS_RETRYABLE);
    assert_int_equal(meaning_of(dialect, 200, "{\"errors\": [1]}"), MEANS_REFUSED);
    assert_int_equal(meaning_of(dialect, 200, "{\"errors\": null, \"retry\": null}"),
                     MEANS_SUCCESS);
}

static void a_matcher_may_demand_a_header(void **state)
{
    (void)state;
    const json_t *dialect = yaml("answers: {in_flight: [header: Retry-After]}");
    struct answer answer = answer_of(409, "");
    assert_int_equal(answer_meaning(dialect, &answer), MEANS_REFUSED);
    answer.headers = yaml("retry-after: '1'");
    assert_int_equal(answer_meaning(dialect, &answer), MEANS_IN_FLIGHT);
}

static void json_is_compared_as_values_and_the_rest_as_bytes(void **state)
{
    (void)state;
    assert_true(are_same("{}", "{\"a\": 1, \"b\": 2}", "{\"b\":2,\"a\":1}"));
    assert_false(are_same("{}", "[1, 2]", "[2, 1]"));
    assert_true(are_same("{}", "made", "made"));
    assert_false(are_same("{}", "made", "made "));
    assert_true(are_same("{}", "", ""));
}

static void same_and_ignore_narrow_the_comparison(void **state)
{
    (void)state;
    const char *first = "{\"id\": 1, \"at\": 1}";
    assert_true(are_same("same: [/id]", first, "{\"id\": 1, \"at\": 2}"));
    assert_false(are_same("same: [/id]", first, "{\"id\": 2, \"at\": 1}"));
    assert_false(are_same("same: [/id]", first, "{\"at\": 1}"));
    assert_true(are_same("ignore: [/at]", first, "{\"id\": 1}"));
    assert_false(are_same("ignore: [/at]", first, "{\"id\": 2, \"at\": 1}"));
}

static void a_mistyped_pointer_does_not_make_all_answers_the_same(void **state)
{
    (void)state;
    assert_false(are_same("same: [/di]", "{\"id\": 1}", "{\"id\": 2}"));
}

static void the_status_counts_unless_it_is_ignored(void **state)
{
    (void)state;
    struct answer created = answer_of(201, "1");
    struct answer found = answer_of(200, "1");
    assert_false(answers_are_same(yaml("{}"), &created, &found));
    assert_true(answers_are_same(yaml("ignore: [status]"), &created, &found));
}

static void a_dialect_is_put_in_words(void **state)
{
    (void)state;
    const json_t *dialect = yaml("answers: {reused: [{status: [[422, 422], [500, 599]], "
                                 "equals: {/code: used}}, {matches: again, header: Why}]}");
    assert_string_equal(kept_text(dialect_describe(dialect, "reused")),
                        "422 or 5xx used, or an answer matching \"again\" with Why");
}

static enum meaning meaning_of_failed_call(const char *body)
{
    struct answer answer = answer_of(200, body);
    answer.is_failed_call = true;
    return answer_meaning(yaml(PLAIN), &answer);
}

static void a_failed_call_is_a_refusal_unless_the_error_is_internal(void **state)
{
    (void)state;
    const char *internal = "{\"error\": {\"code\": -32603}}";
    assert_int_equal(meaning_of_failed_call(internal), MEANS_ERROR);
    assert_int_equal(meaning_of_failed_call("{\"error\": {\"code\": -32602}}"), MEANS_REFUSED);
    assert_int_equal(meaning_of(PLAIN, 400, internal), MEANS_REFUSED);
    struct answer broken = {.status = 200, .breaks_protocol = true};
    assert_int_equal(answer_meaning(yaml(PLAIN), &broken), MEANS_UNCLEAR);
}

static void large_numbers_are_compared_exactly(void **state)
{
    (void)state;
    const char *first = "{\"id\": 18446744073709551614, \"at\": 1e999}";
    const char *again = "{\"at\": 2e999, \"id\": 18446744073709551614}";
    assert_true(are_same("ignore: [/at]", first, again));
    assert_true(are_same("same: [/id]", first, again));
    assert_false(are_same("{}", first, again));
    assert_false(are_same("same: [/id]", first, "{\"id\": 18446744073709551615}"));
    assert_false(are_same("same: [/id]", first, "{\"id\": \"18446744073709551614\"}"));

    const char *dialect = "answers: {reused: [equals: {/id: '18446744073709551614'}]}";
    assert_int_equal(meaning_of(dialect, 409, first), MEANS_REUSED);
    assert_int_equal(meaning_of(dialect, 409, "{\"id\": 18446744073709551615}"), MEANS_REFUSED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_undeclared_status_is_read_with_care),
        cmocka_unit_test(a_broken_answer_is_no_success),
        cmocka_unit_test(status_and_body_are_read_together),
        cmocka_unit_test(a_matcher_may_demand_a_header),
        cmocka_unit_test(json_is_compared_as_values_and_the_rest_as_bytes),
        cmocka_unit_test(same_and_ignore_narrow_the_comparison),
        cmocka_unit_test(a_mistyped_pointer_does_not_make_all_answers_the_same),
        cmocka_unit_test(the_status_counts_unless_it_is_ignored),
        cmocka_unit_test(a_dialect_is_put_in_words),
        cmocka_unit_test(a_failed_call_is_a_refusal_unless_the_error_is_internal),
        cmocka_unit_test(large_numbers_are_compared_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
