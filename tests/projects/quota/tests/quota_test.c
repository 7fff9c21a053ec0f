#include "../src/quota.h"

#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static void takes_all_that_is_left(void **state)
{
    (void)state;
    struct quota quota = {5};
    assert_true(quota_take(&quota, 5));
    assert_int_equal(quota.left, 0);
}

static void refuses_more(void **state)
{
    (void)state;
    assert_false(quota_take(&(struct quota){5}, 6));
}

static void tells_what_is_left(void **state)
{
    (void)state;
    assert_int_equal(quota_percent_left(&(struct quota){10}), 50);
    assert_int_equal(quota_percent_left(NULL), 0);
}

static void opens_exclusively(void **state)
{
    (void)state;
    assert_true(quota_open_flags() & O_EXCL);
}

static void updates_one_owner(void **state)
{
    (void)state;
    assert_string_equal(quota_statement(), "UPDATE quotas SET left = left - ?2 WHERE owner = ?1");
}

/* No mutant can turn this one red, and idemrig has to say so. */
static void keeps_its_fields(void **state)
{
    (void)state;
    assert_int_equal((struct quota){3}.left, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_all_that_is_left), cmocka_unit_test(refuses_more),
        cmocka_unit_test(tells_what_is_left),     cmocka_unit_test(opens_exclusively),
        cmocka_unit_test(updates_one_owner),      cmocka_unit_test(keeps_its_fields),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
