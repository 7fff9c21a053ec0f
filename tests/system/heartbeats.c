/* Under `renews: true`, a request that is slow keeps its claim only by a heartbeat. */
#include "tests/support/system_targets.h"

#define RENEWS "lease: 60s\nretention: 24h\nrenews: true\n" ON_NOTES
#define THREADED RENEWS SERVER("deploys.py", "")
#define LOOPED RENEWS REDIS "provider: {}\n" SERVER("event_loop.py", REDIS_ENV PROVIDER_ENV)

static const struct run *hold_slowly(const char *yaml, const char *traits)
{
    return RUN(.yaml = yaml, .traits = traits, .only = "slow-holder");
}

static void a_thread_may_renew_the_claim(void **state)
{
    (void)state;
    assert_withstood(hold_slowly(THREADED, "Heartbeat"), "slow-holder");
    assert_caught_only(hold_slowly(THREADED, ""), "slow-holder", "exclusive");
}

static void one_renewal_is_not_enough(void **state)
{
    (void)state;
    assert_caught_only(hold_slowly(THREADED, "BeatsOnce"), "slow-holder", "exclusive");
}

static void a_task_in_an_event_loop_may_renew_the_claim(void **state)
{
    (void)state;
    assert_withstood(hold_slowly(LOOPED, ""), "slow-holder");
    assert_caught_only(hold_slowly(LOOPED, "NoHeartbeat"), "slow-holder", "exclusive");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thread_may_renew_the_claim),
        cmocka_unit_test(one_renewal_is_not_enough),
        cmocka_unit_test(a_task_in_an_event_loop_may_renew_the_claim),
    };
    return RUN_SYSTEM_TESTS(tests);
}
