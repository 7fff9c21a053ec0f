/* Instances boot, stop and change their release while keys are in use. */
#include "tests/support/system_targets.h"

#define UNLEASED ON_NOTES SERVER("deploys.py", "")
#define LEASED "lease: 60s\nretention: 24h\n" UNLEASED
#define UPGRADED ON_NOTES SERVER("releases.py", "") "  previous: {env: {TRAITS: ''}}\n"

static void a_boot_must_leave_living_claims_alone(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = LEASED, .traits = "FreesClaimsAtBoot", .only = "start-beside");
    assert_caught_only(run, "start-beside", "exclusive");
    assert_printed(run, "another instance starts");
}

static void dead_claims_may_be_freed_only_at_boot(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = UNLEASED, .traits = "FreesOnlyDeadClaimsAtBoot",
                                .only = "start-beside,kill-takeover,kill-anywhere");
    assert_withstood(run, "start-beside " KILLS);
}

static void a_key_that_only_a_boot_frees_may_be_killed_again(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = UNLEASED, .traits = "FreesOnlyDeadClaimsAtBoot",
                     .only = "kill-takeover,kill-again"),
                 "kill-takeover");
}

static void a_store_may_stay_shut_after_an_error_until_a_restart(void **state)
{
    (void)state;
    assert_withstood(
        RUN(.yaml = LEASED, .traits = "ShutsStoreAfterError", .only = "failure-release"),
        "failure-release");
}

static void shutdown_must_not_free_claims_that_are_at_work(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = LEASED, .traits = "FreesClaimsOnSigterm", .only = "sigterm");
    assert_caught(run, "sigterm", "at-most-once");
    assert_printed(run, "its instance gets SIGTERM");
    assert_withstood(RUN(.yaml = LEASED, .traits = "Drains", .only = "sigterm"), "sigterm");
}

static void sigterm_with_no_handler_is_only_a_kill(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = LEASED, .only = "start-beside,sigterm");
    assert_withstood(run, "start-beside");
    assert_verdict(run, "skip", "sigterm");
    assert_says(run, "sigterm", "reason", "does not handle SIGTERM");
}

static void a_new_hash_needs_a_migration(void **state)
{
    (void)state;
    assert_caught_only(RUN(.yaml = UPGRADED, .traits = "ChangesHash", .only = "upgrade"), "upgrade",
                       "same-answer");
    assert_clean(RUN(.yaml = UPGRADED, .traits = "MigratesAtBoot", .only = "upgrade"), "upgrade");
}

static void a_rollback_must_not_run_a_newer_key_again(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = UPGRADED, .traits = "MovesKeys", .only = "upgrade");
    assert_caught(run, "upgrade", "at-most-once");
    assert_printed(run, "from the previous release");
}

static void a_previous_release_that_does_not_start_spoils_no_other_scenario(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = ON_NOTES SERVER("releases.py", "") "  previous: {run: 'false'}\n",
            .only = "upgrade,near-miss", .options = "--jobs 1");
    assert_undecided(run, "upgrade", "did not start");
    assert_verdict(run, "pass", "near-miss");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_boot_must_leave_living_claims_alone),
        cmocka_unit_test(dead_claims_may_be_freed_only_at_boot),
        cmocka_unit_test(a_key_that_only_a_boot_frees_may_be_killed_again),
        cmocka_unit_test(a_store_may_stay_shut_after_an_error_until_a_restart),
        cmocka_unit_test(shutdown_must_not_free_claims_that_are_at_work),
        cmocka_unit_test(sigterm_with_no_handler_is_only_a_kill),
        cmocka_unit_test(a_new_hash_needs_a_migration),
        cmocka_unit_test(a_rollback_must_not_run_a_newer_key_again),
        cmocka_unit_test(a_previous_release_that_does_not_start_spoils_no_other_scenario),
    };
    return RUN_SYSTEM_TESTS(tests);
}
