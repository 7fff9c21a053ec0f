/* The ledger reference under idemrig: each lane is clean, and its mutants are killed. */
#include "tests/long/killers.h"

#include <string.h>

#define FOLDER "fixtures/subjects/ledger/"
#define EVERY_LANE                                                                                 \
    "control replay reuse refusal-release in-flight burst kill-takeover kill-anywhere "            \
    "replay-shapes replay-other replay-restart reuse-route reuse-in-flight equivalent-request "    \
    "key-absent key-distinct key-invalid keys-independent claim-race disconnect failure-release "  \
    "claim-ack-lost expiry dead-claim failed-start first-line-wins refusals-named failures-named " \
    "no-key inside-window one-runner start-beside power-loss"
#define WORKERS "worker-kill worker-failure worker-stale unstarted-job"

enum { NAMED_MUTANTS = 46 };

static void assert_lane_is_clean(const char *target, const char *passing)
{
    const struct run *run = RUN(.target = target, .skips_search = !strstr(passing, "explore"));
    assert_clean(run, passing);
    /* Killed between reserve and record, the call reads IN-FLIGHT with a growing age. */
    assert_landed(run, "dead-claim kill-takeover kill-anywhere failed-start power-loss");
}

static void the_sync_lane_is_clean(void **state)
{
    (void)state;
    assert_lane_is_clean(FOLDER "idemrig.yaml", EVERY_LANE " mcp-age");
}

static void the_http_lane_is_clean(void **state)
{
    (void)state;
    assert_lane_is_clean(FOLDER "http.idemrig.yaml", EVERY_LANE " explore crowd sigterm");
}

static void the_async_lane_is_clean(void **state)
{
    (void)state;
    assert_lane_is_clean(FOLDER "async.idemrig.yaml",
                         EVERY_LANE " mcp-age mcp-job sigterm " WORKERS);
}

static void the_promote_lane_is_clean(void **state)
{
    (void)state;
    assert_lane_is_clean(FOLDER "promote.idemrig.yaml", EVERY_LANE " mcp-age mcp-job " WORKERS);
}

/* Without --only, exit status 0 also says that every scenario that passes has been red. */
static void no_mutant_survives_and_every_scenario_turns_red(void **state)
{
    (void)state;
    assert_all_killed(
        RUN(.command = "mutate", .target = FOLDER "idemrig.yaml", .options = "--strict"),
        NAMED_MUTANTS);
}

/* These scenarios skip on the sync lane, whose writes are no jobs. */
static void the_scenarios_about_jobs_turn_red(void **state)
{
    (void)state;
    const char *targets[] = {FOLDER "async.idemrig.yaml", FOLDER "promote.idemrig.yaml"};
    for (size_t i = 0; i < sizeof targets / sizeof targets[0]; i++) {
        const struct run *run =
            RUN(.command = "mutate", .target = targets[i],
                .only = "job-start*,*-job-runs-again,standby-takes-over,unstarted-job-*");
        assert_all_killed(run, 6);
        assert_killed_by(run, "job-starts-again", "mcp-job");
        assert_killed_by(run, "job-start-not-synced", "power-loss");
        assert_killed_by(run, "lost-job-runs-again", "worker-kill");
        assert_killed_by(run, "failed-job-runs-again", "worker-failure");
        assert_killed_by(run, "standby-takes-over", "worker-stale");
        assert_killed_by(run, "unstarted-job-succeeds", "unstarted-job");
    }
}

/* Only a server that listens on a port handles SIGTERM. */
static void mutants_die_over_plain_http_too(void **state)
{
    (void)state;
    const struct run *run = RUN(.command = "mutate", .target = FOLDER "http.idemrig.yaml",
                                .only = "no-age,shutdown-frees-claims");
    assert_all_killed(run, 2);
    assert_killed_by(run, "shutdown-frees-claims", "sigterm");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sync_lane_is_clean),
        cmocka_unit_test(the_http_lane_is_clean),
        cmocka_unit_test(the_async_lane_is_clean),
        cmocka_unit_test(the_promote_lane_is_clean),
        cmocka_unit_test(no_mutant_survives_and_every_scenario_turns_red),
        cmocka_unit_test(the_scenarios_about_jobs_turn_red),
        cmocka_unit_test(mutants_die_over_plain_http_too),
    };
    return RUN_SYSTEM_TESTS(tests);
}
