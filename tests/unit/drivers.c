/* Which driver a program gets, and when the shared Host is given up. */
#include "harness/base/json.h"
#include "harness/drivers/driver.h"
#include "harness/drivers/shared_host.h"
#include "tests/support/values.h"

#define ORIGIN "http://127.0.0.1:4100"

static void a_program_with_no_setting_gets_plain_http(void **state)
{
    (void)state;
    const struct driver *plain = driver_choose(yaml("{run: serve}"));
    assert_ptr_equal(driver_choose(yaml("{url: '" ORIGIN "'}")), plain);
    assert_non_null(plain->send);
    assert_false(plain->uses_stdio);
}

static void the_mcp_setting_chooses_a_transport(void **state)
{
    (void)state;
    const struct driver *over_http = driver_choose(yaml("{run: serve, mcp: /stdio}"));
    assert_ptr_not_equal(over_http, driver_choose(yaml("{run: serve}")));
    assert_false(over_http->uses_stdio);
    assert_true(driver_choose(yaml("{run: serve, mcp: stdio}"))->uses_stdio);
}

static bool is_shared(struct shared_host *host, const char *headers)
{
    json_t *shared = shared_host_headers(host, HOST_SHARED_FOR_WRITE, ORIGIN, yaml(headers));
    bool has_host = member_text(shared, "Host");
    json_decref(shared);
    return has_host;
}

static void a_refusal_is_tried_again_only_until_a_write_is_accepted(void **state)
{
    (void)state;
    struct shared_host host = {0};
    assert_false(shared_host_note_answer(&host, HOST_SHARED, 200));
    assert_true(shared_host_note_answer(&host, HOST_SHARED_FOR_WRITE, 403));
    assert_false(shared_host_note_answer(&host, HOST_SHARED_FOR_WRITE, 201));
    assert_false(shared_host_note_answer(&host, HOST_SHARED_FOR_WRITE, 403));
}

static void the_shared_host_is_dropped_only_if_a_second_try_succeeds(void **state)
{
    (void)state;
    struct shared_host host = {0};
    assert_true(shared_host_note_second_answer(&host, 403));
    assert_false(shared_host_note_second_answer(&host, 409));
    assert_false(shared_host_note_second_answer(&host, 0));
    assert_true(is_shared(&host, "{}"));
    assert_true(shared_host_note_second_answer(&host, 201));
    assert_false(is_shared(&host, "{}"));
    shared_host_release(&host);
}

static void a_write_that_names_its_host_drops_the_shared_one(void **state)
{
    (void)state;
    struct shared_host host = {0};
    assert_false(is_shared(&host, "{host: notes.test}"));
    assert_false(is_shared(&host, "{}"));
    shared_host_release(&host);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_with_no_setting_gets_plain_http),
        cmocka_unit_test(the_mcp_setting_chooses_a_transport),
        cmocka_unit_test(a_refusal_is_tried_again_only_until_a_write_is_accepted),
        cmocka_unit_test(the_shared_host_is_dropped_only_if_a_second_try_succeeds),
        cmocka_unit_test(a_write_that_names_its_host_drops_the_shared_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
