/* Requests that differ in one field must be told apart, and a key must not change an answer. */
#include "tests/support/system_targets.h"

#include "harness/base/memory.h"

#define CACHED TYPED_EFFECTS SERVER("caches.py", "") "  instances: 1\n"
#define WITH_JSON(members) \
    CACHED "write: {request: POST /notes, json: {text: '{{marker}}', " members "}}\n"

#define ORDER WITH_JSON("amount: 1, address: {city: Oslo, street: Storgata}, stops: [a, b]")
#define FORM                                                                                 \
    CACHED "write: {request: 'POST /notes?mode=live', form: {text: '{{marker}}', currency: " \
           "eur}}\n"
#define TRACED \
    CACHED "write: {request: 'POST /notes?trace=abc', json: {text: '{{marker}}', sent_at: 17}}\n"
#define IMAGE_OF(member) \
    CACHED TYPED_WRITE "shapes: {image: {request: 'POST /notes?image=" member "'}}\n"

static const struct run *send_pairs(const char *yaml, const char *traits)
{
    return RUN(.yaml = yaml, .traits = traits, .only = "near-miss");
}

/* The server takes two requests for one, and the finding shows this part of them. */
static void assert_confuses(const char *yaml, const char *traits, const char *shown)
{
    const struct run *run = send_pairs(yaml, traits);
    assert_caught_only(run, "near-miss", "isolated");
    assert_printed(run, shown);
}

static void an_exact_fingerprint_passes(void **state)
{
    (void)state;
    assert_clean(send_pairs(ORDER, ""), "near-miss");
    assert_clean(send_pairs(FORM, ""), "near-miss");
}

static void a_nested_field_counts(void **state)
{
    (void)state;
    assert_confuses(ORDER, "SkipsNestedField", "/address/street");
}

static void an_integer_must_not_pass_through_a_double(void **state)
{
    (void)state;
    assert_confuses(ORDER, "HashesDoubles", "/amount 9007199254740993");
}

static void a_number_is_not_its_text(void **state)
{
    (void)state;
    assert_confuses(ORDER, "HashesNumbersAsText", "/amount \"1\"");
}

static void null_is_not_absent(void **state)
{
    (void)state;
    assert_confuses(ORDER, "DropsNulls", " null");
}

static void an_array_has_an_order(void **state)
{
    (void)state;
    assert_confuses(ORDER, "SortsArrays", "/stops [\"b\",\"a\"]");
}

static void a_difference_may_show_only_in_the_effects(void **state)
{
    (void)state;
    assert_confuses(ORDER, "AnswersWithId,HashesNumbersAsText", "/amount \"1\"");
}

static void a_server_that_coerces_may_take_both_for_one(void **state)
{
    (void)state;
    assert_clean(send_pairs(WITH_JSON("amount: 1"), "Coerces"), "near-miss");
    assert_clean(send_pairs(WITH_JSON("amount: 1"), "AnswersWithId,Coerces"), "near-miss");
}

static void a_form_and_a_query_have_fields_too(void **state)
{
    (void)state;
    assert_confuses(FORM, "SkipsCurrency", "/currency");
    assert_confuses(FORM, "SkipsQuery", "?mode");
}

static void the_target_lists_what_a_retry_may_change(void **state)
{
    (void)state;
    assert_confuses(TRACED "ignored_fields: [/sent_at]", "IgnoresTracing", "?trace");
    assert_clean(send_pairs(TRACED "ignored_fields: [/sent_at, '?trace']", "IgnoresTracing"),
                 "near-miss");
}

static void a_key_must_not_spoil_a_binary_answer(void **state)
{
    (void)state;
    /* An image of the id is another one for each write, so no two can be compared whole. */
    static const char *const targets[] = {IMAGE_OF("text"), IMAGE_OF("id")};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        assert_caught_only(
            RUN(.yaml = targets[i], .traits = "KeepsAnswersAsText", .only = "replay-shapes"),
            "replay-shapes", "same-answer");
        assert_clean(RUN(.yaml = targets[i], .only = "replay-shapes"), "replay-shapes");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_exact_fingerprint_passes),
        cmocka_unit_test(a_nested_field_counts),
        cmocka_unit_test(an_integer_must_not_pass_through_a_double),
        cmocka_unit_test(a_number_is_not_its_text),
        cmocka_unit_test(null_is_not_absent),
        cmocka_unit_test(an_array_has_an_order),
        cmocka_unit_test(a_difference_may_show_only_in_the_effects),
        cmocka_unit_test(a_server_that_coerces_may_take_both_for_one),
        cmocka_unit_test(a_form_and_a_query_have_fields_too),
        cmocka_unit_test(the_target_lists_what_a_retry_may_change),
        cmocka_unit_test(a_key_must_not_spoil_a_binary_answer),
    };
    return RUN_SYSTEM_TESTS(tests);
}
