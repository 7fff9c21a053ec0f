/* The ledger reference under idemrig: each lane is clean, and its mutants are killed. */
#include "tests/support/verdicts.h"

#include <string.h>

#define FOLDER "fixtures/subjects/ledger/"
#define EVERY_LANE                                                                                 \
    "control replay reuse refusal-release in-flight burst kill-takeover kill-anywhere "            \
    "replay-shapes replay-other replay-restart reuse-route reuse-in-flight equivalent-request "    \
    "key-absent key-distinct key-invalid keys-independent claim-race disconnect failure-release "  \
    "claim-ack-lost expiry dead-claim failed-start first-line-wins refusals-named failures-named " \
    "no-key inside-window one-runner"

enum { NAMED_MUTANTS = 41 };

static void assert_lane_is_clean(const char *target, const char *passing)
{
    const struct run *run = RUN(.target = target, .skips_search = !strstr(passing, "explore"));
    assert_clean(run, passing);
    /* Killed between reserve and record, the call reads IN-FLIGHT with a growing age. */
    assert_landed(run, "dead-claim kill-takeover kill-anywhere failed-start");
}

static void the_sync_lane_is_clean(void **state)
{
    (void)state;
    assert_lane_is_clean(FOLDER "idemrig.yaml", EVERY_LANE " mcp-age");
}

static void the_http_lane_is_clean(void **state)
{
    (void)state;
    assert_lane_is_clean(FOLDER "http.idemrig.yaml", EVERY_LANE " explore");
}

static void the_async_lane_is_clean(void **state)
{
    (void)state;
    assert_lane_is_clean(FOLDER "async.idemrig.yaml", EVERY_LANE " mcp-age mcp-job");
}

static void the_promote_lane_is_clean(void **state)
{
    (void)state;
    assert_lane_is_clean(FOLDER "promote.idemrig.yaml", EVERY_LANE " mcp-age mcp-job");
}

/* Without --only, exit status 0 also says that every scenario that passes has been red. */
static void no_mutant_survives_and_every_scenario_turns_red(void **state)
{
    (void)state;
    assert_all_killed(RUN(.command = "mutate", .target = FOLDER "idemrig.yaml"), NAMED_MUTANTS);
}

/* mcp-job is the one scenario that passes on another lane and skips on the sync lane. */
static void a_job_that_starts_again_turns_mcp_job_red(void **state)
{
    (void)state;
    const char *targets[] = {FOLDER "async.idemrig.yaml", FOLDER "promote.idemrig.yaml"};
    for (size_t i = 0; i < sizeof targets / sizeof targets[0]; i++) {
        const struct run *run =
            RUN(.command = "mutate", .target = targets[i], .only = "job-starts-again");
        const json_t *red = json_object_get(mutant_of(run, "job-starts-again"), "killedBy");
        assert_all_killed(run, 1);
        expect(run, json_has_text(red, "mcp-job"), "mcp-job to be red");
    }
}

static void the_same_mutants_apply_over_plain_http(void **state)
{
    (void)state;
    assert_all_killed(
        RUN(.command = "mutate", .target = FOLDER "http.idemrig.yaml", .only = "no-age"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sync_lane_is_clean),
        cmocka_unit_test(the_http_lane_is_clean),
        cmocka_unit_test(the_async_lane_is_clean),
        cmocka_unit_test(the_promote_lane_is_clean),
        cmocka_unit_test(no_mutant_survives_and_every_scenario_turns_red),
        cmocka_unit_test(a_job_that_starts_again_turns_mcp_job_red),
        cmocka_unit_test(the_same_mutants_apply_over_plain_http),
    };
    return RUN_SYSTEM_TESTS(tests);
}
