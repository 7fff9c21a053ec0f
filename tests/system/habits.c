/* Timers, time limits and patience: habits that could hide a fault, or be taken for one. */
#include "tests/support/notes.h"

#define SERVER                                   \
    "server:\n  run: PORT={{port}} DIR={{dir}} " \
    "/usr/bin/python3 -BS \"$REPOSITORY/tests/subjects/habits.py\"\n"
#define UNPROMISED "retention: 24h\n" NOTES_WRITE NOTES_EFFECTS SERVER
#define HABITS "lease: 60s\n" UNPROMISED
#define ALONE "  instances: 1\n"

static void a_server_that_lives_in_memory_is_not_killed(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = HABITS ALONE, .traits = "InMemory", .only = "replay*,kill-anywhere");
    assert_clean(run, "replay");
    assert_verdict(run, "skip", "replay-restart kill-anywhere");
    assert_says(run, "replay-restart", "reason", "loses its data with its keys");
}

static void a_key_that_outlives_its_write_is_not_excused(void **state)
{
    (void)state;
    assert_caught(RUN(.yaml = HABITS ALONE, .traits = "KeepsOnlyKeys", .only = "replay-restart"),
                  "replay-restart", "success-applied");
}

static void a_login_may_die_with_a_lone_instance(void **state)
{
    (void)state;
    const char *yaml = "lease: 60s\nretention: 24h\n"
                       "setup: {request: POST /login, capture: {token: /token}, lasts: 30d}\n"
                       "write: {request: POST /notes, headers: {Token: '{{token}}'}, json: {text: "
                       "'{{marker}}'}}\n" NOTES_EFFECTS SERVER ALONE;
    assert_clean(
        RUN(.yaml = yaml, .traits = "SessionInMemory", .only = "replay-restart,kill-takeover"),
        "replay-restart kill-takeover");
    assert_clean(RUN(.yaml = yaml, .traits = "SessionInMemory,InMemory", .only = "replay*"),
                 "replay");
}

static void a_reaper_frees_each_claim_at_another_age(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = UNPROMISED, .traits = "Reaps", .env = "ROUND=300",
                     .only = "in-flight,kill-takeover"),
                 "in-flight kill-takeover");
}

static void a_lone_instances_reaper_feels_the_jump(void **state)
{
    (void)state;
    assert_clean(
        RUN(.yaml = HABITS ALONE, .traits = "Reaps", .env = "ROUND=60", .only = "takeover-race"),
        "takeover-race");
    assert_caught(RUN(.yaml = HABITS ALONE, .traits = "Reaps,NoToken", .env = "ROUND=60",
                      .only = "stale-writer-completed"),
                  "stale-writer-completed", "at-most-once");
}

static void a_claim_that_only_death_frees_is_raced_for(void **state)
{
    (void)state;
    assert_caught(RUN(.yaml = HABITS, .traits = "FreedByDeath,CheckThenInsert,NoToken",
                      .only = "takeover-race"),
                  "takeover-race", "at-most-once");
}

static void data_in_memory_comes_with_its_setting(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = HABITS, .traits = "InMemory", .only = "replay");
    assert_undecided(run, "control", "only in memory");
    assert_says(run, "control", "advice", "instances: 1");
}

static void the_record_may_come_from_a_late_timer(void **state)
{
    (void)state;
    assert_clean(
        RUN(.yaml = HABITS, .traits = "RecordsFromTimer", .only = "claim-race,replay-restart"),
        "claim-race replay-restart");
}

static void a_claim_file_made_without_o_excl_is_caught(void **state)
{
    (void)state;
    assert_caught(RUN(.yaml = HABITS, .traits = "TouchesClaims", .only = "claim-race"),
                  "claim-race", "at-most-once");
    assert_caught(RUN(.yaml = HABITS, .traits = "LooksAgain", .only = "claim-race"), "claim-race",
                  "at-most-once");
}

static void a_duplicate_may_wait_but_not_then_run(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = HABITS, .traits = "Polls", .only = "in-flight"), "in-flight");
    assert_caught(RUN(.yaml = HABITS, .traits = "TiresAndRuns", .only = "in-flight"), "in-flight",
                  "at-most-once");
}

static void a_held_request_may_meet_a_time_limit(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = HABITS, .traits = "HasTimeLimit", .only = "in-flight"), "in-flight");
    assert_clean(RUN(.yaml = HABITS, .traits = "DropsLateRequests", .only = "in-flight"),
                 "in-flight");
}

static void a_mutex_that_hides_the_claim_is_no_pass(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = HABITS ALONE, .traits = "SharesMutex", .only = "stale-writer-completed");
    assert_undecided(run, "stale-writer-completed", "serves no rival");
    assert_says(run, "stale-writer-completed", "code", "lone-instance");
    assert_says(run, "stale-writer-completed", "advice", "instances: 2");
}

static void a_burst_may_overflow_the_backlog(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = HABITS ALONE, .traits = "OneAtATime", .only = "burst,in-flight");
    assert_verdict(run, "pass", "burst");
    assert_undecided(run, "in-flight", "serves no rival");
}

static void another_status_on_replay_comes_with_its_setting(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = HABITS, .traits = "ReplaysWith200", .only = "replay");
    assert_caught_only(run, "replay", "same-answer");
    assert_says(run, "replay", "advice", "ignore: [status]");
    assert_clean(
        RUN(.yaml = "ignore: [status]\n" HABITS, .traits = "ReplaysWith200", .only = "replay"),
        "replay");
}

static void a_success_is_not_excused_by_a_retry_that_nobody_would_send(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = HABITS, .traits = "AnswersFirst", .only = "kill-anywhere,failure-release");
    assert_caught(run, "kill-anywhere", "success-applied");
    assert_caught(run, "failure-release", "success-applied");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_server_that_lives_in_memory_is_not_killed),
        cmocka_unit_test(a_key_that_outlives_its_write_is_not_excused),
        cmocka_unit_test(a_login_may_die_with_a_lone_instance),
        cmocka_unit_test(a_reaper_frees_each_claim_at_another_age),
        cmocka_unit_test(a_lone_instances_reaper_feels_the_jump),
        cmocka_unit_test(a_claim_that_only_death_frees_is_raced_for),
        cmocka_unit_test(data_in_memory_comes_with_its_setting),
        cmocka_unit_test(the_record_may_come_from_a_late_timer),
        cmocka_unit_test(a_claim_file_made_without_o_excl_is_caught),
        cmocka_unit_test(a_duplicate_may_wait_but_not_then_run),
        cmocka_unit_test(a_held_request_may_meet_a_time_limit),
        cmocka_unit_test(a_mutex_that_hides_the_claim_is_no_pass),
        cmocka_unit_test(a_burst_may_overflow_the_backlog),
        cmocka_unit_test(another_status_on_replay_comes_with_its_setting),
        cmocka_unit_test(a_success_is_not_excused_by_a_retry_that_nobody_would_send),
    };
    return RUN_SYSTEM_TESTS(tests);
}
