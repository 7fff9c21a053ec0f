/* A pass needs evidence: designs on which a check could end green without having tried. */
#include "tests/support/notes.h"

#include <stdlib.h>

#define SUBJECT "/usr/bin/python3 -BS \"$REPOSITORY/tests/subjects/blind_spots.py\"\n"
#define SERVER "server:\n  run: PORT={{port}} DIR={{dir}} " SUBJECT
#define UNPROMISED "retention: 24h\n" NOTES_WRITE NOTES_EFFECTS SERVER
#define LEASED "lease: 60s\n" UNPROMISED
#define ALONE "  instances: 1\n"

static void a_step_is_known_whatever_its_file_is_called(void **state)
{
    (void)state;
    assert_caught(RUN(.yaml = LEASED ALONE, .traits = "NamedAtStart", .only = "kill-anywhere"),
                  "kill-anywhere", "at-most-once");
    const struct run *run = RUN(.yaml = LEASED, .traits = "NamedByMinute", .only = "kill-*");
    assert_verdict(run, "pass", "kill-takeover");
    assert_caught(run, "kill-anywhere", "at-most-once");
    assert_reports(run, "/scenarios/2/code", NULL);
}

static void one_status_for_reuse_and_in_flight_does_not_hide_the_race(void **state)
{
    (void)state;
    assert_caught(
        RUN(.yaml = LEASED, .traits = "ReuseIs409,CheckThenInsert,NoToken", .only = "claim-race"),
        "claim-race", "at-most-once");
    assert_reports(RUN(.yaml = UNPROMISED, .traits = "ReuseIs409", .only = "kill-takeover"),
                   "/learned/lease", "about 60s");
}

static void a_lease_that_retries_renew_is_found_though_it_is_not_declared(void **state)
{
    (void)state;
    assert_caught(RUN(.yaml = UNPROMISED, .traits = "RetryRenewsLease", .only = "kill-takeover"),
                  "kill-takeover", "recovers");
}

static void a_key_is_looked_for_across_new_year(void **state)
{
    (void)state;
    assert_caught(RUN(.yaml = LEASED, .traits = "KeysByYear", .only = "expiry"), "expiry",
                  "at-most-once");
}

#define ROTATED                                                                           \
    "tenants: [Bearer first-token]\nrotated: Bearer second-token\n" NOTES_EFFECTS SERVER  \
    "write: {request: POST /notes, headers: {Authorization: '{{tenant}}'}, json: {text: " \
    "'{{marker}}'}}\n"

static void a_retry_may_come_with_another_credential(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = ROTATED, .only = "replay-rotated"), "replay-rotated");
    assert_caught(RUN(.yaml = ROTATED, .traits = "KeysByToken", .only = "replay-rotated"),
                  "replay-rotated", "at-most-once");
}

static void a_replay_keeps_text_that_is_not_ascii(void **state)
{
    (void)state;
    assert_caught(RUN(.yaml = LEASED, .traits = "ReplaysAscii", .only = "replay-shapes"),
                  "replay-shapes", "same-answer");
}

static void a_write_that_another_key_overwrites_is_lost(void **state)
{
    (void)state;
    assert_caught(RUN(.yaml = LEASED, .traits = "OneFileOfNotes", .only = "keys-independent"),
                  "keys-independent", "success-applied");
}

static void a_short_write_must_be_finished(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = LEASED, .traits = "SyncsInParts", .only = "short-write"),
                 "short-write");
    assert_caught(RUN(.yaml = LEASED, .traits = "TrustsWrite", .only = "short-write"),
                  "short-write", "success-applied");
}

static void duplicates_may_run_side_by_side_unless_a_lease_is_promised(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = UNPROMISED, .traits = "OnlyBindsKey", .only = "in-flight"),
                 "in-flight");
    assert_caught(RUN(.yaml = LEASED, .traits = "OnlyBindsKey", .only = "in-flight"), "in-flight",
                  "exclusive");
}

static void a_promised_lease_may_not_be_too_short_to_see(void **state)
{
    (void)state;
    assert_caught_only(RUN(.yaml = LEASED, .traits = "ClaimsForAnInstant", .only = "in-flight"),
                       "in-flight", "exclusive");
    assert_clean(RUN(.yaml = UNPROMISED, .traits = "ClaimsForAnInstant", .only = "in-flight"),
                 "in-flight");
}

static void a_429_in_flight_is_a_dialect_and_turns_nothing_off(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = LEASED, .traits = "BusyIs429", .only = "in-flight,stale-w*");
    assert_caught_only(run, "in-flight", "dialect");
    assert_says(run, "in-flight", "advice", "answers: {in_flight: {status: 429}}");
    assert_verdict(run, "pass", STALE_WRITERS);
    assert_clean(RUN(.yaml = "answers: {retryable: {status: 429}}\n" LEASED, .traits = "BusyIs429",
                     .only = "in-flight"),
                 "in-flight");
}

static void a_replay_in_other_words_blocks_nothing(void **state)
{
    (void)state;
    const char *only = "replay,kill-anywhere,stale-writer-completed";
    const struct run *run = RUN(.yaml = LEASED, .traits = "ReplaysWith409", .only = only);
    assert_exactly(run, "fail", "replay");
    assert_verdict(run, "pass", "kill-anywhere stale-writer-completed");
    assert_says(run, "kill-anywhere", "reason", "`replay` fails");
    assert_caught(RUN(.yaml = LEASED, .traits = "ReplaysWith409,NoToken", .only = only),
                  "stale-writer-completed", "at-most-once");
}

static void a_world_that_a_kill_has_spoilt_is_replaced(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = LEASED, .traits = "OneGate", .options = "--jobs 1",
                                .only = "kill-takeover,replay-restart,key-distinct");
    assert_caught(run, "kill-takeover", "recovers");
    assert_verdict(run, "pass", "replay-restart key-distinct");
}

static void a_living_request_that_fails_must_free_its_key(void **state)
{
    (void)state;
    const char *only = "failure-release";
    assert_caught_only(RUN(.yaml = "lease: none\n" UNPROMISED, .traits = "NoLease", .only = only),
                       only, "recovers");
    assert_clean(RUN(.yaml = "lease: none\n" UNPROMISED, .traits = "NoLease,FreesKeyOnFailure",
                     .only = only),
                 only);
    assert_caught_only(RUN(.yaml = LEASED, .traits = "AsksFirst", .only = only), only, "recovers");
    assert_clean(RUN(.yaml = LEASED, .traits = "AsksFirst,FreesKeyOnFailure", .only = only), only);
}

static void a_crash_or_a_hang_after_a_failure_is_a_finding(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = LEASED, .traits = "ExitsOnFailure", .only = "failure-*");
    assert_caught_only(run, "failure-release", "available");
    assert_printed(run, "exited with status 70");
    assert_printed(run, "giving up on");
    run = RUN(.yaml = LEASED, .traits = "KeepsMutexOnFailure", .only = "failure-*");
    assert_caught_only(run, "failure-release", "available");
    assert_reports(run, "/scenarios/1/findings/0/about", "hang");
}

static void a_server_that_recovers_as_it_starts_is_not_called_hung(void **state)
{
    (void)state;
    assert_clean(
        RUN(.yaml = LEASED "  spares: 0\n", .traits = "RecoversAtStart", .only = "kill-takeover"),
        "kill-takeover");
}

static void a_living_holder_is_waited_out_before_a_takeover_is_ruled_out(void **state)
{
    (void)state;
    assert_caught(RUN(.yaml = LEASED, .traits = "PatientWithTheLiving,NoToken",
                      .only = "stale-writer-completed"),
                  "stale-writer-completed", "at-most-once");
}

static void a_lease_is_looked_for_beyond_the_retention(void **state)
{
    (void)state;
    const char *yaml = NOTES_WRITE NOTES_EFFECTS SERVER;
    const struct run *run = RUN(.yaml = yaml, .traits = "ClaimOutlastsRecord", .only = "kill-*");
    assert_clean(run, KILLS);
    assert_reports(run, "/learned/lease", "about 5m");
    assert_caught(RUN(.yaml = yaml, .traits = "ClaimOutlastsRecord,NotesApart,BusyIs429",
                      .only = "kill-anywhere"),
                  "kill-anywhere", "at-most-once");
}

static void an_answer_that_we_cut_short_is_not_the_first_answer(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = LEASED, .traits = "NoLength", .only = "kill-anywhere,failure-*"),
                 "kill-anywhere failure-release");
}

static void a_server_that_saves_late_does_not_live_in_memory(void **state)
{
    (void)state;
    assert_caught(RUN(.yaml = LEASED ALONE, .traits = "SavesLate", .only = "replay-restart"),
                  "replay-restart", "success-applied");
}

static void a_store_in_shared_memory_is_no_pass(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = LEASED, .traits = "MapsItsNotes", .only = "replay,in-flight");
    assert_verdict(run, "pass", "replay");
    assert_undecided(run, "in-flight", "notes.map");
    assert_says(run, "in-flight", "code", "mapped-store");
}

static void a_timer_on_the_same_store_hides_nothing(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = LEASED, .traits = "Ticks,NoToken", .only = "stale-writer-c*");
    assert_caught(run, "stale-writer-completed", "at-most-once");
    assert_printed(run, "a write takes 5 steps, 2 between claim and write");
}

static void a_lock_that_a_timer_took_first_stays_on_the_path(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = LEASED, .traits = "SharesItsLock,NoToken", .only = "stale-writer-c*");
    assert_caught(run, "stale-writer-completed", "at-most-once");
    assert_printed(run, "a write takes 9 steps, 4 between claim and write");
}

#define LONE_EVENT_LOOP(store)                                 \
    LEASED ALONE "  env: {STORE_PORT: '{{store.port}}'}\n"     \
                 "services:\n  store:\n    run: TRAITS=" store \
                 " PORT={{port}} DIR={{dir}} " SUBJECT

static void a_lone_event_loop_serves_the_retry_while_its_store_is_slow(void **state)
{
    (void)state;
    const char *only = "in-flight,claim-race,stale-writer-*";
    assert_clean(
        RUN(.yaml = "fenced: true\n" LONE_EVENT_LOOP("Store"), .traits = "EventLoop", .only = only),
        "in-flight claim-race " STALE_WRITERS);
    assert_caught(
        RUN(.yaml = LONE_EVENT_LOOP("Store,NoToken"), .traits = "EventLoop", .only = only),
        "stale-writer-completed", "at-most-once");
}

static const struct run *run_own_scenario(const char *settings, const char *steps)
{
    char *scenario = text_format("title: t\nwhy: w\nfix: f\nsteps: [%s]", steps);
    char *yaml = text_format(LEASED "scenarios: own.yaml\n%s", settings);
    typed_file("own.yaml", scenario);
    const struct run *run = RUN(.yaml = yaml, .traits = "", .only = "own");
    free(yaml);
    free(scenario);
    return run;
}

static void what_a_scenario_expects_is_checked(void **state)
{
    (void)state;
    const char *marker = "replay_marker: {header: Replayed, value: 'yes'}";
    assert_caught(run_own_scenario(marker, "{send: A, hold: anchor, marked: true}, release: A"),
                  "own", "dialect");
    assert_clean(run_own_scenario(marker, "{send: A, hold: anchor, marked: false}"), "own");
    assert_undecided(run_own_scenario(marker, "{send: A, kill: anchor, marked: false}"), "own",
                     "no successful answer");
    assert_caught(run_own_scenario("calls: {slow: sleep 0.5; echo no}",
                                   "{send: A, hold: anchor}, "
                                   "{call: calls.slow, says: 'yes', rule: exclusive}"),
                  "own", "exclusive");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_is_known_whatever_its_file_is_called),
        cmocka_unit_test(one_status_for_reuse_and_in_flight_does_not_hide_the_race),
        cmocka_unit_test(a_lease_that_retries_renew_is_found_though_it_is_not_declared),
        cmocka_unit_test(a_key_is_looked_for_across_new_year),
        cmocka_unit_test(a_retry_may_come_with_another_credential),
        cmocka_unit_test(a_replay_keeps_text_that_is_not_ascii),
        cmocka_unit_test(a_write_that_another_key_overwrites_is_lost),
        cmocka_unit_test(a_short_write_must_be_finished),
        cmocka_unit_test(duplicates_may_run_side_by_side_unless_a_lease_is_promised),
        cmocka_unit_test(a_promised_lease_may_not_be_too_short_to_see),
        cmocka_unit_test(a_429_in_flight_is_a_dialect_and_turns_nothing_off),
        cmocka_unit_test(a_replay_in_other_words_blocks_nothing),
        cmocka_unit_test(a_world_that_a_kill_has_spoilt_is_replaced),
        cmocka_unit_test(a_living_request_that_fails_must_free_its_key),
        cmocka_unit_test(a_crash_or_a_hang_after_a_failure_is_a_finding),
        cmocka_unit_test(a_server_that_recovers_as_it_starts_is_not_called_hung),
        cmocka_unit_test(a_living_holder_is_waited_out_before_a_takeover_is_ruled_out),
        cmocka_unit_test(a_lease_is_looked_for_beyond_the_retention),
        cmocka_unit_test(an_answer_that_we_cut_short_is_not_the_first_answer),
        cmocka_unit_test(a_server_that_saves_late_does_not_live_in_memory),
        cmocka_unit_test(a_store_in_shared_memory_is_no_pass),
        cmocka_unit_test(a_timer_on_the_same_store_hides_nothing),
        cmocka_unit_test(a_lock_that_a_timer_took_first_stays_on_the_path),
        cmocka_unit_test(a_lone_event_loop_serves_the_retry_while_its_store_is_slow),
        cmocka_unit_test(what_a_scenario_expects_is_checked),
    };
    return RUN_SYSTEM_TESTS(tests);
}
