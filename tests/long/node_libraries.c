/* Two published libraries, whose faults were first shown by scripts that waited out real time. */
#include "tests/support/verdicts.h"

#define TARGET "examples/node-libraries/idemrig.yaml"

static void powertools(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.target = TARGET, .env = "SERVER=powertools.js", .options = "--skip crowd");
    assert_verdict(run, "pass",
                   "control replay refusal-release replay-headers tenant-scope in-flight burst "
                   "claim-race kill-takeover expiry");
    assert_caught(run, "reuse", "success-applied");
    assert_caught(run, "kill-anywhere", "at-most-once");
    assert_caught(run, "stale-writer-completed", "at-most-once same-answer");
    assert_caught(run, "stale-writer-pending", "at-most-once");

    /* The same three causes: no comparison of payloads, two commits, and no token. */
    assert_caught(run, "replay-shapes", "success-applied");
    assert_caught(run, "reuse-in-flight", "success-applied");
    assert_caught(run, "failure-release", "at-most-once");
    assert_caught(run, "stale-release", "at-most-once exclusive");
    assert_caught(run, "kill-again", "at-most-once");
    assert_caught(run, "sigterm", "at-most-once");
    assert_caught(run, "explore", "at-most-once");
    assert_exactly(
        run, "fail",
        "reuse kill-anywhere stale-writer-completed stale-writer-pending "
        "replay-shapes reuse-in-flight failure-release stale-release kill-again sigterm explore");
    assert_exactly(run, "blocked", "near-miss");
    assert_exactly(run, "inconclusive", "");
}

static void powertools_with_validation(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.target = TARGET, .env = "SERVER=powertools.js VALIDATE=1", .skips_search = true);
    assert_caught_only(run, "replay", "same-answer");
    assert_says(run, "replay", "reason", "422");
    assert_verdict(run, "pass",
                   "reuse tenant-scope in-flight burst claim-race kill-takeover expiry");
    assert_exactly(run, "fail",
                   "replay kill-anywhere stale-writer-completed stale-writer-pending "
                   "failure-release stale-release kill-again sigterm");
    assert_exactly(run, "blocked", "replay-headers");
    assert_exactly(run, "inconclusive", "");
}

static void express_idempotency(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.target = TARGET, .env = "SERVER=express-idempotency.js", .skips_search = true);
    assert_verdict(run, "pass", "control replay in-flight expiry");
    assert_caught(run, "replay-headers", "same-answer");
    assert_says(run, "replay-headers", "reason", "Location");
    assert_caught_only(run, "reuse", "dialect");
    assert_says(run, "reuse", "reason", "417");
    assert_caught(run, "tenant-scope", "isolated");
    assert_caught(run, "burst", "at-most-once");
    assert_caught(run, "claim-race", "at-most-once");
    assert_caught_only(run, "kill-takeover", "recovers");
    assert_caught_only(run, "kill-anywhere", "recovers");
    assert_caught_only(run, "sigterm", "recovers");
    assert_verdict(run, "blocked", "stale-writer-completed stale-writer-pending");

    /* The check-then-insert of `claim-race`, met in two other ways. */
    assert_caught(run, "reuse-in-flight", "exclusive");
    assert_caught(run, "expiry-race", "at-most-once");

    /* Its Redis adapter does not listen for errors, so Node ends the process at the first. */
    assert_caught_only(run, "outage", "available");
    assert_caught_only(run, "failure-release", "available recovers");
    assert_caught_only(run, "claim-ack-lost", "available recovers");
    assert_exactly(
        run, "fail",
        "replay-headers reuse tenant-scope burst claim-race kill-takeover "
        "kill-anywhere reuse-in-flight expiry-race outage failure-release claim-ack-lost sigterm");
    assert_exactly(run, "inconclusive", "");
}

static void npm_start_hides_nothing(void **state)
{
    (void)state;
    const struct run *run = RUN(.target = "examples/node-libraries/npm-start.idemrig.yaml",
                                .only = "kill-takeover,stale-writer-completed");
    assert_exactly(run, "pass", "control kill-takeover");
    assert_landed(run, "kill-takeover");
    assert_caught(run, "stale-writer-completed", "at-most-once");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(powertools),
        cmocka_unit_test(powertools_with_validation),
        cmocka_unit_test(express_idempotency),
        cmocka_unit_test(npm_start_hides_nothing),
    };
    return RUN_SYSTEM_TESTS(tests);
}
