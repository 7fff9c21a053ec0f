/* What a user chooses: scenarios, seeds, workers, budgets, and files of their own. */
#include "tests/support/notes.h"
#include "tests/support/offspring.h"

#include <stdlib.h>

static void only_and_skip_choose_but_control_always_runs(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = NOTES, .only = "key-*", .options = "--skip key-i*,key-c*,control");
    assert_clean(run, "");
    assert_exactly(run, "pass", "control key-absent key-distinct");
    assert_exactly(run, "skip", "");
    run = RUN(.yaml = NOTES, .only = "core,key-absent",
              .options = "--skip kill-*,stale-*,burst,ref*");
    assert_exactly(run, "pass", "control replay reuse in-flight key-absent");
}

static void a_skip_names_its_setting_and_is_not_a_pass(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = NOTES, .only = "replay,purge");
    assert_clean(run, "replay");
    assert_says(run, "purge", "reason", "needs `purge`");
    assert_exit(RUN(.yaml = NOTES, .only = "replay,purge", .options = "--strict"), 3);
    assert_exit(RUN(.yaml = NOTES, .only = "purge"), 3);
}

static void a_finding_says_what_happened_and_what_to_do(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = NOTES, .traits = "NoToken", .only = "stale-writer-completed");
    assert_caught(run, "stale-writer-completed", "at-most-once");
    assert_printed(run, "at-most-once: one key, 2 effects");
    assert_printed(run, "between claim and write");
    assert_printed(run, "the lease has lapsed");
    assert_printed(run, "<- applied twice");
    assert_printed(run, "fix:    commit the write only if");
    assert_printed(run, "check t.yaml --only stale-writer-completed --seed 4821");
}

static void one_root_cause_is_reported_once(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = NOTES, .traits = "IgnoresKeys", .only = "replay,reuse,burst,key-absent");
    assert_exactly(run, "fail", "replay");
    assert_exactly(run, "blocked", "reuse burst");
    assert_exactly(run, "pass", "control key-absent");
    assert_says(run, "burst", "reason", "replay did not pass");
}

/* The first request's line, which shows its key. The caller frees. */
static char *first_request(const char *options)
{
    const struct run *run =
        RUN(.yaml = NOTES, .traits = "IgnoresKeys", .only = "replay", .options = options);
    assert_caught(run, "replay", "at-most-once");
    return json_to_text(json_at(scenario_of(run, "replay"), "/findings/0/timeline/0/text"));
}

static void a_seed_repeats_its_keys_with_any_number_of_workers(void **state)
{
    (void)state;
    char *lines[] = {first_request("--seed 1 --jobs 1"), first_request("--seed 1 --jobs 3"),
                     first_request("--seed 2")};
    assert_string_equal(lines[0], lines[1]);
    assert_string_not_equal(lines[0], lines[2]);
    for (size_t i = 0; i < 3; i++)
        free(lines[i]);
}

static void twenty_runs_find_a_claim_race_and_agree_on_the_rest(void **state)
{
    (void)state;
    for (int seed = 1; seed <= 20; seed++) {
        char *options = text_format("--seed %d", seed);
        const struct run *run =
            RUN(.yaml = NOTES, .traits = "CheckThenInsert", .options = options,
                .only = "claim-race,in-flight,kill-takeover,stale-writer-pending");
        assert_caught(run, "claim-race", "at-most-once");
        assert_exactly(run, "pass", "control in-flight kill-takeover stale-writer-pending");
        free(options);
    }
}

static void an_unset_lease_and_retention_are_found(void **state)
{
    (void)state;
    const char *bare = NOTES_WRITE NOTES_EFFECTS NOTES_SERVER;
    const struct run *run = RUN(.yaml = bare, .env = "LEASE=300", .only = "kill-takeover");
    assert_clean(run, "kill-takeover");
    assert_reports(run, "/learned/lease", "about 5m");
    assert_reports(run, "/learned/retention", "about 24h");
}

static void a_declared_lease_and_retention_are_held_to(void **state)
{
    (void)state;
    assert_caught(RUN(.yaml = NOTES, .env = "LEASE=40", .only = "in-flight"), "in-flight",
                  "exclusive");
    assert_caught(RUN(.yaml = NOTES, .env = "LEASE=90", .only = "kill-takeover"), "kill-takeover",
                  "recovers");
    assert_caught(RUN(.yaml = NOTES, .traits = "ForgetsEarly", .only = "expiry"), "expiry",
                  "at-most-once");
}

static void a_spent_budget_is_not_a_pass(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = NOTES, .only = "burst,kill-anywhere", .options = "--budget 1ms");
    assert_exactly(run, "pass", "control");
    assert_undecided(run, "kill-anywhere", "the budget ran out");
    assert_undecided(run, "burst", "the budget ran out");
    assert_true(member_integer(scenario_of(run, "burst"), "untried") > 0);

    run = RUN(.yaml = NOTES, .only = "burst,kill-anywhere", .options = "--budget 1h");
    assert_clean(run, "burst kill-anywhere");
    assert_int_equal(member_integer(scenario_of(run, "kill-anywhere"), "untried"), 0);
}

static void logs_are_kept_on_request(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = NOTES_WRITE NOTES_EFFECTS "server:\n  run: echo hello; " NOTES_RUN,
            .only = "replay", .options = "--logs logs");
    assert_clean(run, "replay");
    offspring_run("grep -q hello logs/world-1/*server.log");
}

static void a_scenario_of_ones_own_needs_no_c(void **state)
{
    (void)state;
    const char *yaml = NOTES "scenarios: next-hour.yaml";
    typed_file("next-hour.yaml", "title: A key outlives a kill and an hour\n"
                                 "why: Our queue retries hourly.\n"
                                 "fix: keep keys for longer\n"
                                 "steps:\n"
                                 "  - {send: A, kill: written}\n"
                                 "  - {clock: 1h}\n"
                                 "  - {send: B, expect: success, rule: recovers}\n"
                                 "  - {effects: 1, rule: at-most-once}\n");
    assert_clean(RUN(.yaml = yaml, .only = "next-hour"), "next-hour");
    const struct run *run = RUN(.yaml = yaml, .traits = "ForgetsEarly", .only = "next-hour");
    assert_caught(run, "next-hour", "at-most-once");
    assert_printed(run, "keep keys for longer");
}

static void a_profile_of_ones_own_sets_the_dialect(void **state)
{
    (void)state;
    const char *yaml = NOTES "profile: ./ours.yaml";
    typed_file("ours.yaml", "name: ours\nsource: our handbook\nextends: ietf\n"
                            "answers: {in_flight: {status: 503}}");
    const struct run *run = RUN(.yaml = yaml, .traits = "BusyIs503", .only = "in-flight,reuse");
    assert_clean(run, "in-flight reuse");
    assert_reports(run, "/profile", "ours");
    assert_caught_only(RUN(.yaml = yaml, .only = "in-flight"), "in-flight", "dialect");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_and_skip_choose_but_control_always_runs),
        cmocka_unit_test(a_skip_names_its_setting_and_is_not_a_pass),
        cmocka_unit_test(a_finding_says_what_happened_and_what_to_do),
        cmocka_unit_test(one_root_cause_is_reported_once),
        cmocka_unit_test(a_seed_repeats_its_keys_with_any_number_of_workers),
        cmocka_unit_test(twenty_runs_find_a_claim_race_and_agree_on_the_rest),
        cmocka_unit_test(an_unset_lease_and_retention_are_found),
        cmocka_unit_test(a_declared_lease_and_retention_are_held_to),
        cmocka_unit_test(a_spent_budget_is_not_a_pass),
        cmocka_unit_test(logs_are_kept_on_request),
        cmocka_unit_test(a_scenario_of_ones_own_needs_no_c),
        cmocka_unit_test(a_profile_of_ones_own_sets_the_dialect),
    };
    return RUN_SYSTEM_TESTS(tests);
}
