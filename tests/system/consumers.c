/* Workers that block on a queue in Redis, and recover their unfinished jobs as they boot. */
#include "tests/support/system_targets.h"

#define QUEUED REDIS SETTLE CONSUMED

static void an_atomic_consumer_withstands_kills_and_freezes(void **state)
{
    (void)state;
    assert_withstood(RUN(.yaml = QUEUED, .only = "worker-kill,worker-stale"),
                     "worker-kill worker-stale");
}

static void a_consumer_may_exit_at_any_error(void **state)
{
    (void)state;
    assert_withstood(RUN(.yaml = QUEUED, .only = "worker-failure"), "worker-failure");
}

static void no_step_of_a_job_need_carry_the_marker(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = QUEUED, .traits = "ByReference,EffectThenMark", .only = "worker-kill");
    assert_caught_only(run, "worker-kill", "at-most-once");
    assert_printed(run, "killed before redis: SADD");
}

static void a_job_that_is_popped_dies_with_its_consumer(void **state)
{
    (void)state;
    assert_caught_only(RUN(.yaml = QUEUED, .traits = "PopsJobs", .only = "worker-kill"),
                       "worker-kill", "success-applied");
}

static void a_consumer_is_struck_without_settle(void **state)
{
    (void)state;
    assert_caught_only(RUN(.yaml = REDIS CONSUMED, .traits = "PopsJobs", .only = "worker-kill"),
                       "worker-kill", "success-applied");
    assert_withstood(RUN(.yaml = REDIS CONSUMED, .only = "worker-kill"), "worker-kill");
}

static void check_then_act_is_safe_only_with_no_rival(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = QUEUED, .traits = "ChecksThenActs", .only = "worker-stale");
    assert_caught_only(run, "worker-stale", "at-most-once");
    assert_printed(run, "a second consumer starts");
    assert_withstood(
        RUN(.yaml = QUEUED "    instances: 1", .traits = "ChecksThenActs", .only = "worker-stale"),
        "worker-stale");
}

static void a_second_copy_that_exits_needs_no_setting(void **state)
{
    (void)state;
    assert_withstood(
        RUN(.yaml = QUEUED, .traits = "RunsAlone,ChecksThenActs", .only = "worker-stale"),
        "worker-stale");
}

static void consumers_that_share_a_queue_count_as_one(void **state)
{
    (void)state;
    const char *yaml = QUEUED PROGRAM("second", "queues.py consume", REDIS_ENV "NAME: second");
    assert_caught_only(RUN(.yaml = yaml, .traits = "EffectThenMark", .only = "worker-kill"),
                       "worker-kill", "at-most-once");
    assert_withstood(RUN(.yaml = yaml, .only = "worker-kill"), "worker-kill");
}

static void a_scenario_may_hold_a_job_at_a_named_step(void **state)
{
    (void)state;
    typed_file("stale.yaml", "title: A consumer that wakes late changes nothing\n"
                             "why: Its job was delivered again.\n"
                             "fix: make the note and the mark one step\n"
                             "steps:\n"
                             "  - {send: A, until: 'redis: RPUSH, in consumer'}\n"
                             "  - {clock: past-redelivery}\n"
                             "  - {release: A, until: end}\n");
    const struct run *run =
        RUN(.yaml = QUEUED "scenarios: stale.yaml", .traits = "EffectThenMark", .only = "stale");
    assert_caught_only(run, "stale", "at-most-once");
    assert_printed(run, "held before redis: RPUSH");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_atomic_consumer_withstands_kills_and_freezes),
        cmocka_unit_test(a_consumer_may_exit_at_any_error),
        cmocka_unit_test(no_step_of_a_job_need_carry_the_marker),
        cmocka_unit_test(a_job_that_is_popped_dies_with_its_consumer),
        cmocka_unit_test(a_consumer_is_struck_without_settle),
        cmocka_unit_test(check_then_act_is_safe_only_with_no_rival),
        cmocka_unit_test(a_second_copy_that_exits_needs_no_setting),
        cmocka_unit_test(consumers_that_share_a_queue_count_as_one),
        cmocka_unit_test(a_scenario_may_hold_a_job_at_a_named_step),
    };
    return RUN_SYSTEM_TESTS(tests);
}
