#include "harness/drivers/http_head.h"

#include "tests/support/values.h"

static void assert_reads_as(const char *head, const char *expected)
{
    json_t *headers = http_head_read(head);
    assert_true(json_equal(headers, yaml(expected)));
    json_decref(headers);
}

static void names_are_in_lower_case_and_values_are_trimmed(void **state)
{
    (void)state;
    assert_reads_as("HTTP/1.1 201 Note: made\r\nLocation: \t http://A:1/b \r\nEmpty:\r\nA:b\n\r\n",
                    "{location: 'http://A:1/b', empty: '', a: b}");
}

static void repeated_headers_are_joined_and_folded_lines_are_unfolded(void **state)
{
    (void)state;
    assert_reads_as("HTTP/2 200\r\nLink: a\r\nlink: b \r\n\t c: d\r\n \r\nNext:\r\n e\r\n\r\n",
                    "{link: \"a\\nb c: d\", next: e}");
}

static void a_head_may_be_broken_off_anywhere(void **state)
{
    (void)state;
    assert_reads_as("", "{}");
    assert_reads_as("HTTP/1.1 200 OK", "{}");
    assert_reads_as("HTTP/1.1 200 OK\r\n a: b\r\nno colon\r\nC: d", "{c: d}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_in_lower_case_and_values_are_trimmed),
        cmocka_unit_test(repeated_headers_are_joined_and_folded_lines_are_unfolded),
        cmocka_unit_test(a_head_may_be_broken_off_anywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
