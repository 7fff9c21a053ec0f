/* A key must outlive a crowd of others. */
#include "tests/support/system_targets.h"

#define CACHED ON_NOTES SERVER("caches.py", "") "  instances: 1\n"

static const struct run *send_crowd(const char *yaml, const char *traits)
{
    return RUN(.yaml = yaml, .traits = traits, .only = "crowd");
}

static void a_full_cache_must_not_evict_a_live_key(void **state)
{
    (void)state;
    const struct run *run = send_crowd(CACHED, "Evicts");
    assert_caught(run, "crowd", "at-most-once");
    assert_printed(run, "2000 other writes");
}

static void the_target_says_how_large_the_crowd_is(void **state)
{
    (void)state;
    assert_clean(send_crowd(CACHED "crowd: 999", "Evicts"), "crowd");
    assert_caught(send_crowd(CACHED "crowd: 1000", "Evicts"), "crowd", "at-most-once");
}

static void a_rate_limit_is_waited_out(void **state)
{
    (void)state;
    assert_clean(send_crowd(CACHED, "LimitsRate"), "crowd");
    assert_caught(send_crowd(CACHED, "LimitsRate,Evicts"), "crowd", "at-most-once");
}

static void a_key_that_expires_during_the_wait_was_not_evicted(void **state)
{
    (void)state;
    const struct run *run = send_crowd(CACHED "retention: 10m", "LimitsRate,ExpiresSoon");
    assert_undecided(run, "crowd", "fit into the retention");
    assert_printed(run, "+ crowd: ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_cache_must_not_evict_a_live_key),
        cmocka_unit_test(the_target_says_how_large_the_crowd_is),
        cmocka_unit_test(a_rate_limit_is_waited_out),
        cmocka_unit_test(a_key_that_expires_during_the_wait_was_not_evicted),
    };
    return RUN_SYSTEM_TESTS(tests);
}
