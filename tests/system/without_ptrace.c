/* Where a seccomp filter forbids ptrace, what needs no supervisor still runs, and says so. */
#include "tests/support/notes.h"
#include "tests/support/offspring.h"

#include <stdlib.h>

#define REFERENCE "fixtures/subjects/leased/idemrig.yaml"

static void plain_scenarios_run_and_the_rest_are_undecided(void **state)
{
    (void)state;
    /* Those left out would each wait out the ack_timeout in real time. */
    const struct run *run = RUN(.target = REFERENCE, .without_ptrace = true,
                                .options = "--skip patch-*,unknown-same-editor,unknown-restart");
    assert_exit(run, 3);
    assert_exactly(run, "fail", "");
    assert_verdict(run, "pass", "control replay reuse refusal-release burst replay-restart expiry");
    assert_verdict(run, "inconclusive",
                   "in-flight kill-takeover kill-anywhere stale-writer-pending");
    assert_says(run, "unknown-editor-gone", "reason", "cannot end a wait");
    assert_says(run, "kill-anywhere", "reason", "ptrace is not allowed");
}

static void faults_are_still_caught(void **state)
{
    (void)state;
    assert_caught(
        RUN(.yaml = NOTES, .traits = "IgnoresKeys", .only = "replay", .without_ptrace = true),
        "replay", "at-most-once");
    assert_caught(
        RUN(.yaml = NOTES, .traits = "ForgetsEarly", .only = "expiry", .without_ptrace = true),
        "expiry", "at-most-once");
}

static void redis_follows_libfaketime(void **state)
{
    (void)state;
    const struct run *run = RUN(.target = "examples/node-libraries/idemrig.yaml", .only = "expiry",
                                .env = "SERVER=express-idempotency.js", .without_ptrace = true);
    /* Debian 13's Redis 8 cannot start under libfaketime, in any order of preloading. */
    if (run->status == 0 || system("redis-server --version | grep -q ' v=[67]\\.'") == 0)
        assert_clean(run, "expiry");
    else
        assert_undecided(run, "expiry", "redis did not start");
}

static void a_clock_that_did_not_move_decides_nothing(void **state)
{
    (void)state;
    const struct run *run = RUN(.target = "examples/go-journal/idemrig.yaml",
                                .only = "replay,expiry,expiry-race", .without_ptrace = true);
    assert_exactly(run, "pass", "control replay");
    assert_undecided(run, "expiry", "did not read the clock");
}

/* libfaketime names its two files after a process. Only those of our own processes count. */
static void dev_shm_is_left_clean(void **state)
{
    (void)state;
    const char *yaml =
        NOTES_PROMISES NOTES_WRITE NOTES_EFFECTS "may_change: shared.txt\nserver:\n  run: echo "
                                                 "\"$FAKETIME_SHARED\" >> shared.txt; " NOTES_RUN;
    typed_file("shared.txt", "");
    assert_clean(RUN(.yaml = yaml, .only = "expiry", .without_ptrace = true), "expiry");
    offspring_run("grep -q faketime shared.txt");
    offspring_run("while read -r semaphore memory; do"
                  "  test -z \"$memory\" || test ! -e \"/dev/shm$memory\" || exit 1;"
                  "  test ! -e \"/dev/shm/sem.${semaphore#/}\" || exit 1;"
                  "done < shared.txt");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_scenarios_run_and_the_rest_are_undecided),
        cmocka_unit_test(faults_are_still_caught),
        cmocka_unit_test(redis_follows_libfaketime),
        cmocka_unit_test(a_clock_that_did_not_move_decides_nothing),
        cmocka_unit_test(dev_shm_is_left_clean),
    };
    return RUN_SYSTEM_TESTS(tests);
}
