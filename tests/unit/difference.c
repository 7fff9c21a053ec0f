/* How a finding says what differs between two answers. */
#include "harness/process/secrets.h"
#include "tests/support/story.h"

#include <string.h>

static const char *contrast_of(const char *settings, struct answer one, struct answer other)
{
    story_begin(settings);
    return kept_text(answers_contrast(story_settings(), &one, &other));
}

static const char *contrast(const char *settings, const char *one, const char *other)
{
    return contrast_of(settings, answer_of(201, one), answer_of(201, other));
}

static void json_is_compared_member_by_member(void **state)
{
    (void)state;
    assert_string_equal(contrast("{}", "{\"id\": 1, \"text\": \"a\"}", "{\"text\":\"a\",\"id\":2}"),
                        "201 twice, but /id was 1, then 2");
    assert_string_equal(
        contrast("{}", "{\"a/b\": [1, {\"c\": \"1\"}]}", "{\"a/b\": [1, {\"c\": 1}, 3]}"),
        "201 twice, but /a~1b/1/c was \"1\", then 1; /a~1b/2 was missing, then 3");
    assert_string_equal(
        contrast("{}", "{\"id\": 18446744073709551615}", "{\"id\": 18446744073709551614}"),
        "201 twice, but /id was 18446744073709551615, then 18446744073709551614");
    assert_string_equal(
        contrast("{}", "[1, 2, 3, 4, 5]", "[0, 0, 0, 0, 0]"),
        "201 twice, but /0 was 1, then 0; /1 was 2, then 0; /2 was 3, then 0; and 2 more");
    assert_string_equal(contrast("{}", "[]", "{}"), "201 twice, but the body was [], then {}");
}

static void what_may_differ_is_not_named(void **state)
{
    (void)state;
    const char *one = "{\"at\": 1, \"id\": 1}", *other = "{\"at\": 2, \"id\": 2}";
    assert_string_equal(contrast("ignore: [/at]", one, other), "201 twice, but /id was 1, then 2");
    assert_string_equal(contrast("same: [/id]", one, other), "201 twice, but /id was 1, then 2");
    assert_mentions(contrast("same: [/absent]", one, other), "/at was 1, then 2; /id was");
}

static void a_status_is_told_with_what_else_differs(void **state)
{
    (void)state;
    struct answer first = answer_of(201, "{\"id\": 1}");
    assert_string_equal(contrast_of("{}", first, answer_of(409, "{\"id\": 1}")),
                        "201, then 409 with the same body");
    assert_string_equal(contrast_of("{}", first, answer_of(200, "{\"id\": 2}")),
                        "201, then 200, and /id was 1, then 2");
    assert_string_equal(contrast_of("{}", first, answer_of(400, "taken")), "201, then 400 taken");
}

static void long_texts_are_shown_where_they_part(void **state)
{
    (void)state;
    const char *one = kept_text(text_format("%20000s and then one%20000s", "start", "end"));
    const char *other = kept_text(text_format("%20000s and then two%20000s", "start", "end"));
    const char *words = contrast("{}", one, other);
    assert_mentions(words, "was `… start and then one ");
    assert_mentions(words, "then `… start and then two ");
    assert_mentions(words, "(from byte 20011 of 40013)");
    assert_in_range(strlen(words), 100, 200);
    assert_string_equal(
        contrast("{}", "[\"Dear customer, your order was sent on Monday\"]",
                 "[\"Dear customer, your order was sent on Friday\"]"),
        "201 twice, but /0 was \"…der was sent on Monday\", then \"…der was sent on Friday\"");
}

static void bytes_that_are_not_text_are_spelled_out(void **state)
{
    (void)state;
    assert_string_equal(contrast("{}", "\x89PNG\r\n", "\xEF\xBF\xBDPNG\r\n"),
                        "201 twice, but the body was `\\x89PNG\\x0d\\n`, then "
                        "`\xEF\xBF\xBDPNG\\x0d\\n` (from byte 1 of 6 and 8)");
    assert_mentions(contrast("{}", "done", ""), "`done`, then ``");
}

static void no_part_of_a_secret_is_shown(void **state)
{
    (void)state;
    secrets_guard(NULL);
    assert_string_equal(
        contrast("{}", "{\"password\": \"hunter2\"}", "{\"password\": \"hunter3\"}"),
        "201 twice, but /password differed in a secret");
    const char *words = contrast("{}", "a=1&access_token=Q3Jd9sLq0Zx7Vb2Nm5Tr8Wy1one&b=1",
                                 "a=1&access_token=Q3Jd9sLq0Zx7Vb2Nm5Tr8Wy1two&b=1");
    assert_mentions(words, "the body differed in a secret");
    words = contrast("{}", "token=k3Jd9sLq0Zx7Vb2Nm5Tr8Wy1Pc4Hf6Ug 1",
                     "token=k3Jd9sLq0Zx7Vb2Nm5Tr8Wy1Pc4Hf6Ug 2");
    assert_mentions(words, "`token=[masked] 1`, then `token=[masked] 2`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_is_compared_member_by_member),
        cmocka_unit_test(what_may_differ_is_not_named),
        cmocka_unit_test(a_status_is_told_with_what_else_differs),
        cmocka_unit_test(long_texts_are_shown_where_they_part),
        cmocka_unit_test(bytes_that_are_not_text_are_spelled_out),
        cmocka_unit_test(no_part_of_a_secret_is_shown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
