/* Requests as they go on the wire. */
#include "harness/drivers/message.h"
#include "harness/base/json.h"
#include "tests/support/values.h"

#define JSON_POST "{method: POST, path: /notes, json: {text: '{{marker}}', n: {a: 1, b: 2}}}"
#define FORM_POST "{method: POST, path: /notes, form: {text: '{{marker}}', n: '1'}}"

/* An object with "path", "headers" and "body". */
static json_t *written(const char *request, struct message_options options)
{
    struct message message;
    struct error error;
    const json_t *values =
        yaml("{marker: 'a\"&/ b', tenant: Bearer one, link: 'http://h/n/1?x=2'}");
    if (!message_init(&message, yaml(request), values, &options, &error))
        fail_msg("%s", error.text);
    json_t *parts = json_pack("{sssOss}", "path", message.path, "headers", message.headers, "body",
                              buffer_text(&message.body));
    message_release(&message);
    return kept(parts);
}

static const char *part(const char *request, struct message_options options, const char *pointer)
{
    return json_string_value(json_at(written(request, options), pointer));
}

static struct message_options keyed(const char *carrier)
{
    return (struct message_options){.key = yaml("'k\"1'"), .carrier = yaml(carrier)};
}

static const struct message_options plain;

static void a_value_is_escaped_for_where_it_lands(void **state)
{
    (void)state;
    assert_string_equal(part(JSON_POST, plain, "/body"),
                        "{\"text\":\"a\\\"&/ b\",\"n\":{\"a\":1,\"b\":2}}");
    assert_string_equal(part(FORM_POST, plain, "/body"), "text=a%22%26%2F%20b&n=1");
    assert_string_equal(part("{method: PUT, path: /, body: '<{{marker}}>'}", plain, "/body"),
                        "<a\"&/ b>");
    assert_string_equal(part("{method: GET, path: '/n?q={{marker}}'}", plain, "/path"),
                        "/n?q=a%22%26%2F%20b");
}

static void the_content_type_follows_the_body_unless_it_is_given(void **state)
{
    (void)state;
    assert_string_equal(part(JSON_POST, plain, "/headers/Content-Type"), "application/json");
    assert_mentions(part(FORM_POST, plain, "/headers/Content-Type"), "x-www-form-urlencoded");
    const char *own = "{method: POST, path: /, json: 1, headers: {content-type: text/x}}";
    assert_string_equal(part(own, plain, "/headers/content-type"), "text/x");
    assert_null(part(own, plain, "/headers/Content-Type"));
}

static void the_key_travels_in_its_carrier(void **state)
{
    (void)state;
    assert_string_equal(part(JSON_POST, keyed("{header: K}"), "/headers/K"), "k\"1");
    assert_string_equal(part(JSON_POST, keyed("{header: K, quoted: true}"), "/headers/K"),
                        "\"k\\\"1\"");
    assert_mentions(part(JSON_POST, keyed("json: /meta/key"), "/body"),
                    ",\"meta\":{\"key\":\"k\\\"1\"}}");
    assert_mentions(part(FORM_POST, keyed("form: key"), "/body"), "&key=k%221");
}

static void a_style_changes_the_bytes_and_not_the_value(void **state)
{
    (void)state;
    const char *first = part(JSON_POST, plain, "/body");
    for (enum style style = STYLE_REORDERED; style <= STYLE_SPACED; style++) {
        const char *styled = part(JSON_POST, (struct message_options){.style = style}, "/body");
        assert_string_not_equal(styled, first);
        assert_value_is(kept(json_loads(styled, 0, NULL)), first);
    }
    assert_non_null(
        part(JSON_POST, (struct message_options){.style = STYLE_TRACED}, "/headers/traceparent"));
}

static void an_anonymous_request_has_no_credential(void **state)
{
    (void)state;
    const char *request = "{method: GET, path: /, headers: "
                          "{Who: '{{tenant}}', Cookie: a, X-Api-Key: b, Accept: c}}";
    assert_value_is(
        json_at(written(request, (struct message_options){.anonymous = true}), "/headers"),
        "{User-Agent: idemrig, Accept: c}");
}

static const struct message_options anonymous = {.anonymous = true};

static void an_anonymous_request_has_none_in_its_query_or_body(void **state)
{
    (void)state;
    assert_string_equal(
        part("{method: GET, path: '/n?api_key=a&draft=1&as={{tenant}}&flag'}", anonymous, "/path"),
        "/n?draft=1&flag");
    assert_string_equal(part("{method: POST, path: /, json: {n: 1, auth: {u: a}, m: {token: b}}}",
                             anonymous, "/body"),
                        "{\"n\":1,\"m\":{}}");
    assert_string_equal(
        part("{method: POST, path: /, form: {n: '1', password: pw}}", anonymous, "/body"),
        "n=1&password=not-the-credential");
    assert_string_equal(
        part("{method: POST, path: /, body: 'by {{tenant}} secret=abc n=1'}", anonymous, "/body"),
        "by not-the-credential secret=not-the-credential n=1");
}

static void a_nested_token_is_data_once_a_header_names_the_caller(void **state)
{
    (void)state;
    const char *request =
        "{method: POST, path: /, headers: {Authorization: a}, json: {pay: {token: t1}}}";
    assert_string_equal(part(request, anonymous, "/body"), "{\"pay\":{\"token\":\"t1\"}}");
}

static void basic_authentication_is_encoded_once(void **state)
{
    (void)state;
    assert_string_equal(part("{method: GET, path: /, headers: {Authorization: 'Basic ann:pw'}}",
                             plain, "/headers/Authorization"),
                        "Basic YW5uOnB3");
    assert_string_equal(part("{method: GET, path: /, headers: {Authorization: Basic YW5uOnB3}}",
                             plain, "/headers/Authorization"),
                        "Basic YW5uOnB3");
}

static void a_repeated_header_is_filled_and_may_be_a_credential(void **state)
{
    (void)state;
    const char *request = "{method: GET, path: /, headers: {X-As: [a, '{{tenant}}']}}";
    assert_string_equal(part(request, plain, "/headers/X-As/1"), "Bearer one");
    assert_null(part(request, (struct message_options){.anonymous = true}, "/headers/X-As/0"));
}

static void a_link_never_leaves_the_server(void **state)
{
    (void)state;
    assert_string_equal(part("{method: DELETE, path: '{{link}}'}", plain, "/path"), "/n/1?x=2");
    assert_string_equal(kept_text(link_to_path("//elsewhere/a", "/notes")), "/a");
    assert_string_equal(kept_text(link_to_path("?page=2", "/v1/notes?page=1")), "/v1/notes?page=2");
}

static void an_answer_is_described_on_one_line(void **state)
{
    (void)state;
    struct answer answer = answer_of(500, "it\n\t broke\x1b[2J\n");
    assert_string_equal(kept_text(answer_describe(&answer)), "500 it broke [2J");
    answer = answer_of(200, kept_text(text_format("%01000d", 0)));
    assert_mentions(kept_text(answer_describe(&answer)), "0…");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_is_escaped_for_where_it_lands),
        cmocka_unit_test(the_content_type_follows_the_body_unless_it_is_given),
        cmocka_unit_test(the_key_travels_in_its_carrier),
        cmocka_unit_test(a_style_changes_the_bytes_and_not_the_value),
        cmocka_unit_test(an_anonymous_request_has_no_credential),
        cmocka_unit_test(an_anonymous_request_has_none_in_its_query_or_body),
        cmocka_unit_test(a_nested_token_is_data_once_a_header_names_the_caller),
        cmocka_unit_test(basic_authentication_is_encoded_once),
        cmocka_unit_test(a_repeated_header_is_filled_and_may_be_a_credential),
        cmocka_unit_test(a_link_never_leaves_the_server),
        cmocka_unit_test(an_answer_is_described_on_one_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
