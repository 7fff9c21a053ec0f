/* A sweeper that runs on a timer must feel a jump, whether it frees claims or loses keys. */
#include "tests/support/notes.h"

#define SWEEPERS                                             \
    "lease: 90s\nretention: 24h\n" NOTES_WRITE NOTES_EFFECTS \
    "server:\n  run: PORT={{port}} DIR={{dir}} "             \
    "/usr/bin/python3 -BS \"$REPOSITORY/tests/subjects/sweepers.py\"\n"

static void a_claim_that_a_timer_frees_is_not_stuck(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = SWEEPERS, .traits = "OnTimerfd", .only = "expiry,kill-takeover"),
                 "expiry kill-takeover");
    assert_clean(RUN(.yaml = SWEEPERS, .traits = "OnAlarm", .only = "expiry,kill-takeover"),
                 "expiry kill-takeover");
}

static void a_key_that_a_timer_drops_early_is_caught(void **state)
{
    (void)state;
    assert_verdict(RUN(.yaml = SWEEPERS, .traits = "Forgets,OnTimerfd", .only = "expiry"), "fail",
                   "expiry");
    assert_verdict(RUN(.yaml = SWEEPERS, .traits = "Forgets,OnAlarm", .only = "expiry"), "fail",
                   "expiry");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_claim_that_a_timer_frees_is_not_stuck),
        cmocka_unit_test(a_key_that_a_timer_drops_early_is_caught),
    };
    return RUN_SYSTEM_TESTS(tests);
}
