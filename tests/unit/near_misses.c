/* The pairs of requests that are made of a write. */
#include "harness/trial/near_misses.h"

#include "harness/base/json.h"
#include "tests/support/values.h"

/* Each pair as "one / other", a line each. */
static const char *pairs_of(const char *settings, bool may_spoil_data)
{
    struct buffer text = {0};
    const json_t *pairs = kept(near_misses_list(yaml(settings), may_spoil_data));
    size_t i;
    json_t *pair;
    json_array_foreach (pairs, i, pair)
        buffer_printf(&text, "%s / %s\n", near_miss_in_words(json_object_get(pair, "one")),
                      near_miss_in_words(json_object_get(pair, "other")));
    return kept_text(buffer_take(&text));
}

static void an_integer_has_neighbours_at_every_edge(void **state)
{
    (void)state;
    const char *settings = "write: {json: {n: 1}}";
#define SMALL "/n 1 / /n 2\n/n 1 / /n \"1\"\n/n null / /n absent\n"
    assert_string_equal(pairs_of(settings, false), SMALL);
    assert_string_equal(pairs_of(settings, true),
                        SMALL "/n 9007199254740992 / /n 9007199254740993\n"
                              "/n 9223372036854775806 / /n 9223372036854775807\n"
                              "/n 9223372036854775808 / /n 9223372036854775809\n");
}

static void nested_fields_and_arrays_are_changed_in_turn(void **state)
{
    (void)state;
    const char *pairs =
        pairs_of("write: {json: {to: {city: Oslo}, stops: [a, b], gift: true}}", false);
    assert_mentions(pairs, "/to/city \"Oslo\" / /to/city \"Oslox\"");
    assert_mentions(pairs, "/stops [\"a\",\"b\"] / /stops [\"b\",\"a\"]");
    assert_mentions(pairs, "/stops [\"a\",\"b\"] / /stops [\"a\",\"b\",\"a\"]");
    assert_mentions(pairs, "/stops/1 \"b\" / /stops/1 \"bx\"");
    assert_mentions(pairs, "/gift true / /gift false");
}

static void the_key_and_ignored_fields_are_left_alone(void **state)
{
    (void)state;
    assert_string_equal(pairs_of("{key: {json: /id}, ignored_fields: [/meta, '?trace'],"
                                 " write: {path: '/a?trace=1', json: {id: k, meta: {at: 5}}}}",
                                 true),
                        "");
}

static void forms_queries_and_tool_calls_have_fields_too(void **state)
{
    (void)state;
    assert_string_equal(pairs_of("write: {path: '/a?b=c&d=e', form: {f: g}}", false),
                        "/f \"g\" / /f \"gx\"\n/f \"\" / /f absent\n"
                        "as \"/a?b=c&d=e\" / as \"/a?b=c0&d=e\"\n"
                        "as \"/a?b=c&d=e\" / as \"/a?b=c&d=e0\"\n");
    assert_string_equal(
        pairs_of(
            "write: {is_tool: true, json: {jsonrpc: '2.0', params: {name: t, arguments: {a: b}}}}",
            false),
        "/a \"b\" / /a \"bx\"\n/a null / /a absent\n");
}

static void an_edit_changes_a_copy(void **state)
{
    (void)state;
    json_t *settings = yaml("write: {json: {a: b}}");
    json_t *write = json_object_get(settings, "write");
    const json_t *pairs = kept(near_misses_list(settings, false));
    assert_value_is(kept(near_miss_apply(json_at(pairs, "/0/other"), json_incref(write))),
                    "json: {a: bx}");
    assert_value_is(kept(near_miss_apply(json_at(pairs, "/1/other"), json_incref(write))),
                    "json: {}");
    assert_value_is(write, "json: {a: b}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_integer_has_neighbours_at_every_edge),
        cmocka_unit_test(nested_fields_and_arrays_are_changed_in_turn),
        cmocka_unit_test(the_key_and_ignored_fields_are_left_alone),
        cmocka_unit_test(forms_queries_and_tool_calls_have_fields_too),
        cmocka_unit_test(an_edit_changes_a_copy),
    };
    return cmocka_run_group_tests(tests, typed_files_enter, typed_files_leave);
}
