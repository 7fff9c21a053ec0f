/* Each hint is made from the answer that was seen. */
#include "harness/judge/hints.h"
#include "tests/support/story.h"

#include <string.h>

/* The hint's settings without their comments, with " | " between its lines; or "none". */
static const char *settings_in(char *hint)
{
    struct buffer text = {0};
    const char *line = hint ? kept_text(hint) : "none";
    for (; line; line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL) {
        const char *comment = strstr(line, "   #");
        const char *end = strchrnul(line, '\n');
        end = comment && comment < end ? comment : end;
        buffer_printf(&text, "%s%.*s", text.size ? " | " : "", (int)(end - line), line);
    }
    return kept_text(buffer_take(&text));
}

static const char *after_write(const char *settings, int status, const char *body)
{
    story_begin(settings);
    struct answer answer = answer_of(status, body);
    return settings_in(hint_for_failed_write(story_settings(), &answer));
}

static void a_failed_write_gets_only_the_hint_that_fits(void **state)
{
    (void)state;
    const char *quoted = "key: {header: K, quoted: true}";
    assert_string_equal(after_write(quoted, 500, "bad key"), "none");
    assert_string_equal(after_write(quoted, 400, "bad key"), "key: {quoted: false}");
    assert_string_equal(after_write(quoted, 400, ""), "key: {quoted: false}");
    assert_string_equal(after_write(quoted, 422, "text is required"),
                        "write: {json: {FIELD: VALUE}}");
    assert_string_equal(after_write("key: {header: K}", 400, "Idempotency-Key is missing"),
                        "key: {header: NAME} | key: {quoted: true}");
    assert_mentions(after_write(quoted, 401, "no API key"), "setup: ");
    assert_mentions(after_write(quoted, 400, "<html><h1>Bad Request (400)</h1>"), "Host: ");
    assert_mentions(after_write(quoted, 403, "<html>Blocked hosts: 127.0.0.1"), "Host: ");
    assert_mentions(after_write(quoted, 400, "<html>Bad Idempotency-Key"), "key: ");
    assert_mentions(after_write(quoted, 403, "<html>CSRF verification failed"), "X-CSRFToken");
    assert_string_equal(after_write(quoted, 404, ""), "write: {request: METHOD /PATH}");
    assert_string_equal(after_write(quoted, 302, ""), "answers: {success: {status: 302}}");
    assert_string_equal(after_write(quoted, 429, ""), "before_each: COMMAND");
    const char *by_body = "answers: {success: [{status: [[200, 200]], absent: /errors}]}";
    assert_string_equal(after_write(by_body, 200, "{\"errors\": 1}"), "none");
    assert_string_equal(after_write(by_body, 201, "{}"), "answers: {success: {status: 201}}");
}

static void a_redirect_to_a_login_is_no_success(void **state)
{
    (void)state;
    story_begin("{}");
    struct answer answer = answer_of(302, "");
    answer.headers = yaml("location: /accounts/login/");
    assert_string_equal(settings_in(hint_for_failed_write(story_settings(), &answer)),
                        "setup: {request: POST /login, capture: {token: /token}}");
}

static const char *declared(const char *class, int status, const char *body)
{
    struct answer answer = answer_of(status, body);
    return settings_in(hint_to_declare(class, &answer));
}

static void an_answer_is_declared_by_what_stays_the_same_in_it(void **state)
{
    (void)state;
    assert_string_equal(declared("reused", 409, "{\"error\": {\"code\": \"key_reused\"}}"),
                        "answers: {reused: {status: 409, equals: {/error/code: \"key_reused\"}}}");
    assert_string_equal(declared("reused", 409, "{\"message\": \"key a7f3 is used\"}"),
                        "answers: {reused: {status: 409}}");
    assert_string_equal(declared("reused", 400, "Another request has key af3"),
                        "answers: {reused: {status: 400, matches: \"Another request has key\"}}");
    assert_string_equal(declared("reused", 200, "{}"), "none");
    assert_string_equal(declared("in_flight", 423, "Locked"),
                        "answers: {in_flight: {status: 423}}");
    assert_string_equal(
        declared("in_flight", 429, ""),
        "answers: {in_flight: {status: 429}} | answers: {retryable: {status: 429}}");
}

static const char *ignored(const char *settings, const char *first, int status, const char *replay)
{
    story_begin(settings);
    struct answer one = answer_of(201, first), other = answer_of(status, replay);
    return settings_in(hint_to_ignore(story_settings(), &one, &other));
}

static void only_what_differed_is_to_be_ignored(void **state)
{
    (void)state;
    const char *first = "{\"id\": 1, \"at\": 1, \"a, b\": 1}";
    const char *later = "{\"id\": 1, \"at\": 2, \"a, b\": 2}";
    assert_string_equal(ignored("{}", first, 200, first), "ignore: [status]");
    assert_string_equal(ignored("{}", first, 201, later), "ignore: [/at, \"/a, b\"]");
    assert_string_equal(ignored("ignore: [/x, /at]", first, 201, later),
                        "ignore: [/x, /at, \"/a, b\"]");
    assert_string_equal(ignored("same: [/at]", first, 201, later), "none");
    assert_string_equal(ignored("{}", "<p>1", 201, "<p>2"), "same: none");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_write_gets_only_the_hint_that_fits),
        cmocka_unit_test(a_redirect_to_a_login_is_no_success),
        cmocka_unit_test(an_answer_is_declared_by_what_stays_the_same_in_it),
        cmocka_unit_test(only_what_differed_is_to_be_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
