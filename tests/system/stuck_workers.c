/* A worker that never does its jobs decides nothing, and is reported with its log. */
#include "tests/support/system_targets.h"

static void assert_reported(const char *traits, const char *id, const char *code, const char *log)
{
    const struct run *run =
        RUN(.yaml = "timeout: 1s\n" SETTLE POLLED, .traits = traits, .only = "worker-kill");
    assert_exit(run, 3);
    assert_verdict(run, "inconclusive", id);
    assert_says(run, id, "code", code);
    assert_printed(run, log);
}

static void a_worker_never_settles(void **state)
{
    (void)state;
    assert_reported("WatchesWrongQueue", "control", "hang", "jobs on the queue 'staging'");
}

static void a_worker_crashes_on_every_job(void **state)
{
    (void)state;
    assert_reported("CrashesOnEveryJob", "control", "down", "cannot load the template");
}

static void a_worker_crashes_at_every_start_after_a_kill(void **state)
{
    (void)state;
    assert_reported("CrashesAfterUncleanEnd", "worker-kill", "down", "worker.pid exists");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_worker_never_settles),
        cmocka_unit_test(a_worker_crashes_on_every_job),
        cmocka_unit_test(a_worker_crashes_at_every_start_after_a_kill),
    };
    return RUN_SYSTEM_TESTS(tests);
}
