/* The leased reference, on both of its stores, for root and others. */
#include "tests/support/verdicts.h"

#define SQLITE "fixtures/subjects/leased/idemrig.yaml"
#define POSTGRES "fixtures/subjects/leased/postgres.idemrig.yaml"
#define FAULTS                                                                           \
    "in-flight kill-takeover kill-anywhere stale-writer-completed stale-writer-pending " \
    "claim-race disconnect failure-release stale-release"
#define PARTIES "unknown-same-editor unknown-stale-writer downstream-kill downstream-lost-answer"

static void it_passes_everything_on_sqlite(void **state)
{
    (void)state;
    const struct run *run = RUN(.target = SQLITE);
    assert_clean(run, CORE);
    assert_exactly(run, "skip", "outage worker-kill worker-failure worker-stale");
    assert_landed(run, FAULTS " " PARTIES " kill-again explore start-beside sigterm power-loss");
    assert_says(run, "explore", "reason", " schedules with up to ");
    assert_reports(run, "/format", "1");
    assert_reports(run, "/learned/unobserved", "[]");
}

static void it_passes_everything_on_postgresql(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.target = POSTGRES,
            .options = "--strict --skip short-write,power-loss,worker-*,replica-lag",
            .skips_search = true);
    assert_clean(run, CORE " outage");
    assert_exactly(run, "skip", "");
    assert_landed(run, FAULTS " service-restart");
}

static void a_user_who_is_not_root_can_check_it(void **state)
{
    (void)state;
    const char *only = "replay,kill-takeover,stale-writer-pending,expiry";
    const char *passing = "replay kill-takeover stale-writer-pending expiry";
    assert_clean(RUN(.target = SQLITE, .only = only, .unprivileged = true), passing);
    assert_clean(RUN(.target = POSTGRES, .only = only, .unprivileged = true), passing);
}

static void the_state_only_guard_is_caught_by_one_ordering(void **state)
{
    (void)state;
    const struct run *run = RUN(.command = "mutate", .target = SQLITE, .only = "state-only-guard");
    const json_t *mutant = mutant_of(run, "state-only-guard");
    assert_all_killed(run, 1);
    assert_value_is(json_object_get(mutant, "killedBy"), "[stale-writer-pending]");
    assert_true(json_has_text(json_object_get(mutant, "coveredBy"), "stale-writer-completed"));
    assert_printed(run, "fenced");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_passes_everything_on_sqlite),
        cmocka_unit_test(it_passes_everything_on_postgresql),
        cmocka_unit_test(a_user_who_is_not_root_can_check_it),
        cmocka_unit_test(the_state_only_guard_is_caught_by_one_ordering),
    };
    return RUN_SYSTEM_TESTS(tests);
}
