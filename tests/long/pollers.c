/* Workers that poll a table in SQLite, where a job that is taken comes back after five minutes. */
#include "tests/support/system_targets.h"

#define WORKER_FAULTS "worker-kill worker-failure worker-stale"
#define SETTLED SETTLE POLLED

static const struct run *kill_worker(const char *yaml, const char *traits)
{
    return RUN(.yaml = yaml, .traits = traits, .only = "worker-kill");
}

static void an_atomic_poller_withstands_every_fault(void **state)
{
    (void)state;
    assert_withstood(RUN(.yaml = SETTLED, .only = "worker-*"), WORKER_FAULTS);
}

static void the_effect_and_then_the_mark_applies_twice(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = SETTLED, .traits = "EffectThenMark", .only = "worker-kill,worker-failure");
    assert_caught_only(run, "worker-kill", "at-most-once");
    assert_caught_only(run, "worker-failure", "at-most-once");
}

static void the_mark_and_then_the_effect_loses_the_write(void **state)
{
    (void)state;
    assert_caught_only(kill_worker(SETTLED, "MarkThenEffect"), "worker-kill", "success-applied");
}

static void an_early_acknowledgement_loses_the_write(void **state)
{
    (void)state;
    assert_caught_only(kill_worker(SETTLED, "AcknowledgesFirst"), "worker-kill", "success-applied");
}

static void a_swallowed_error_shows_only_when_a_call_fails(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = SETTLED, .traits = "SwallowsErrors", .only = "worker-kill,worker-failure");
    assert_caught_only(run, "worker-failure", "success-applied");
    assert_verdict(run, "pass", "worker-kill");
}

static void check_then_act_shows_only_in_a_stale_worker(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = SETTLED, .traits = "ChecksThenActs", .only = "worker-kill,worker-stale");
    assert_caught_only(run, "worker-stale", "at-most-once");
    assert_verdict(run, "pass", "worker-kill");
}

static void a_dead_workers_job_must_come_back(void **state)
{
    (void)state;
    assert_caught(kill_worker("timeout: 3s\n" SETTLED, "NeverRedelivers"), "worker-kill",
                  "recovers");
}

static void at_most_once_allows_a_lost_job_but_not_a_repeated_one(void **state)
{
    (void)state;
    const char *yaml = "jobs: at-most-once\n" SETTLED;
    assert_withstood(kill_worker(yaml, "MarkThenEffect"), "worker-kill");
    assert_caught_only(kill_worker(yaml, "EffectThenMark"), "worker-kill", "at-most-once");
}

static void a_poller_needs_settle(void **state)
{
    (void)state;
    const struct run *run = kill_worker(POLLED, "");
    assert_undecided(run, "control", "some time after its answer");
    assert_printed(run, "+ settle: ");
}

static void pollers_that_share_a_table_count_as_one(void **state)
{
    (void)state;
    const char *yaml = SETTLED PROGRAM("second", "jobs.py work", "");
    assert_caught_only(kill_worker(yaml, "EffectThenMark"), "worker-kill", "at-most-once");
    assert_withstood(kill_worker(yaml, ""), "worker-kill");
}

static void a_poller_may_run_inside_the_server(void **state)
{
    (void)state;
    const char *yaml = SETTLE ON_NOTES SERVER("jobs.py", "");
    assert_caught_only(kill_worker(yaml, "WorksInServer,EffectThenMark"), "worker-kill",
                       "at-most-once");
    assert_withstood(RUN(.yaml = yaml, .traits = "WorksInServer", .only = "worker-*"),
                     WORKER_FAULTS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_atomic_poller_withstands_every_fault),
        cmocka_unit_test(the_effect_and_then_the_mark_applies_twice),
        cmocka_unit_test(the_mark_and_then_the_effect_loses_the_write),
        cmocka_unit_test(an_early_acknowledgement_loses_the_write),
        cmocka_unit_test(a_swallowed_error_shows_only_when_a_call_fails),
        cmocka_unit_test(check_then_act_shows_only_in_a_stale_worker),
        cmocka_unit_test(a_dead_workers_job_must_come_back),
        cmocka_unit_test(at_most_once_allows_a_lost_job_but_not_a_repeated_one),
        cmocka_unit_test(a_poller_needs_settle),
        cmocka_unit_test(pollers_that_share_a_table_count_as_one),
        cmocka_unit_test(a_poller_may_run_inside_the_server),
    };
    return RUN_SYSTEM_TESTS(tests);
}
