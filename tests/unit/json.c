#include "harness/base/json.h"
#include "harness/base/json_exact.h"
#include "tests/support/values.h"

#include <stdlib.h>
#include <string.h>

static void members_tolerate_null_and_other_types(void **state)
{
    (void)state;
    json_t *object = json_pack("{ss si sb s[s]}", "text", "a", "count", 2, "on", true, "list", "x");
    assert_true(member_is(object, "text", "a") && member_flag(object, "on"));
    assert_int_equal(member_integer(object, "count"), 2);
    assert_null(member_text(object, "count"));
    assert_null(member_text(NULL, NULL));
    assert_true(json_has_text(json_object_get(object, "list"), "x"));
    assert_false(json_has_text(json_object_get(object, "list"), "y"));
    json_decref(object);
}

static void pointers_follow_rfc_6901(void **state)
{
    (void)state;
    json_t *root = json_loads("{\"a/b\": {\"~1\": [5, 6]}, \"\": 7}", 0, NULL);
    assert_ptr_equal(json_at(root, ""), root);
    assert_value_is(json_at(root, "/a~1b/~01/1"), "6");
    assert_value_is(json_at(root, "/"), "7");
    assert_null(json_at(root, "/a~1b/~01/01"));
    assert_null(json_at(root, "/a~1b/~01/2"));
    assert_null(json_at(root, "/missing/deeper"));
    assert_null(json_at(root, "a"));
    char *joined = pointer_join("/x", "a/~");
    assert_string_equal(joined, "/x/a~1~0");
    free(joined);
    json_decref(root);
}

static void puts_and_removes(void **state)
{
    (void)state;
    json_t *root = json_pack("{s[i]}", "list", 1);
    assert_true(json_put_at(root, "/a/b", json_integer(2)));
    assert_true(json_put_at(root, "/list/-", json_integer(3)));
    assert_true(json_put_at(root, "/list/0", json_integer(4)));
    assert_false(json_put_at(root, "/a/b/c", json_integer(5)));
    assert_false(json_put_at(root, "/list/9", json_integer(5)));
    assert_false(json_put_at(root, "", json_integer(5)));
    assert_value_is(root, "{list: [4, 3], a: {b: 2}}");
    json_remove_at(root, "/list/0");
    json_remove_at(root, "/a/b");
    json_remove_at(root, "/no/such");
    assert_value_is(root, "{list: [3], a: {}}");
    json_decref(root);
}

static void any_bytes_become_text(void **state)
{
    (void)state;
    const char bytes[] = "\xC3\xA9\xFF\0z\xE2\x82";
    json_t *text = json_from_bytes(bytes, sizeof bytes - 1);
    assert_value_is(text, "\"\\u00E9\\uFFFD\\0z\\uFFFD\\uFFFD\"");
    json_decref(text);
}

static void decimals_print_as_typed(void **state)
{
    (void)state;
    json_t *value = json_pack("[fs]", 19.9, "a");
    char *text = json_to_text(value);
    assert_string_equal(text, "[19.9,\"a\"]");
    free(text);
    json_decref(value);
}

static json_t *load(const char *text)
{
    return json_load_exact(text, strlen(text));
}

static void numbers_too_large_for_jansson_come_back_as_written(void **state)
{
    (void)state;
    const char *text = "{\"id\":18446744073709551615,\"s\":\"\\\" 99999999999999999999\\\\\","
                       "\"all\":[-9223372036854775809,1.5E+999,9223372036854775807,true]}";
    json_t *value = load(text);
    assert_string_equal(json_large_number(json_at(value, "/id")), "18446744073709551615");
    assert_string_equal(member_text(value, "s"), "\" 99999999999999999999\\");
    assert_true(json_is_integer(json_at(value, "/all/2")));
    assert_string_equal(kept_text(json_to_text(value)), text);
    assert_string_equal(kept_text(json_to_text(json_at(value, "/all/1"))), "1.5E+999");
    json_decref(value);

    value = load("[1e400]");
    assert_string_equal(kept_text(json_dump_exact(value, JSON_INDENT(1))), "[\n 1e400\n]");
    json_decref(value);
}

static void a_large_number_does_not_excuse_bad_json(void **state)
{
    (void)state;
    assert_null(load("[99999999999999999999-5]"));
    assert_null(load("{99999999999999999999: 1}"));
    assert_null(load("[99999999999999999999, \"open\\"));
    assert_null(load("[1e999, 099999999999999999999]"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(members_tolerate_null_and_other_types),
        cmocka_unit_test(pointers_follow_rfc_6901),
        cmocka_unit_test(puts_and_removes),
        cmocka_unit_test(any_bytes_become_text),
        cmocka_unit_test(decimals_print_as_typed),
        cmocka_unit_test(numbers_too_large_for_jansson_come_back_as_written),
        cmocka_unit_test(a_large_number_does_not_excuse_bad_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
