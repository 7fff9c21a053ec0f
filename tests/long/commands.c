/* Writes that are commands: a client of a server, and a script that is itself the subject. */
#include "tests/support/surfaces.h"

#define CLIENT_RUN "'\"$REPOSITORY/tests/subjects/notes_client.sh\" {{port}} {{key}} "
#define CLIENT                                                               \
    SURFACE_SERVER NOTES_EFFECTS "write: {run: " CLIENT_RUN "{{marker}}'}\n" \
                                 "refused: {run: " CLIENT_RUN "\"\"'}\n"
#define CLIENT_ANSWERS \
    "answers: {in_flight: {exit: [73, 75]}, reused: {exit: 1, matches: reused}}\n"

static void a_client_is_the_write(void **state)
{
    (void)state;
    assert_surface_is_checked(CLIENT CLIENT_ANSWERS, "KeyInQuery");
}

static void a_key_is_one_word_of_a_command(void **state)
{
    (void)state;
    assert_key_stays_literal(CLIENT, "KeyInQuery");
}

static void any_refusal_will_do_until_the_answers_are_described(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = CLIENT, .traits = "KeyInQuery",
                     .only = "reuse,reuse-query,refusal-release,in-flight"),
                 "reuse refusal-release in-flight");
}

static void a_described_answer_must_be_the_one_given(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = CLIENT "answers: {in_flight: {exit: 73}, reused: {exit: 1, matches: taken}}",
            .traits = "KeyInQuery", .only = "replay,reuse,in-flight");
    assert_caught_only(run, "reuse", "dialect");
    assert_caught_only(run, "in-flight", "dialect");
    assert_verdict(run, "pass", "replay");
}

static void a_client_may_hang_up_or_meet_a_failure(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = CLIENT CLIENT_ANSWERS, .traits = "KeyInQuery",
                                .only = "disconnect,failure-release");
    assert_clean(run, "disconnect failure-release");
    assert_landed(run, "disconnect failure-release");
}

#define TALLY_RUN "\"$REPOSITORY/tests/subjects/tally.sh\" {{dir}} {{key}} {{marker}}"
#define TALLY_FILES                               \
    "prepare: touch {{dir}}/lines {{dir}}/keys\n" \
    "effects: {file: '{{dir}}/lines'}\n"
#define TALLY TALLY_FILES "write: {run: '" TALLY_RUN "'}\nretention: forever\ncrowd: 20\n"

static void a_script_is_itself_the_subject(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = TALLY, .options = "--skip explore");
    assert_clean(run, "replay reuse in-flight burst kill-anywhere claim-race disconnect "
                      "failure-release key-distinct key-invalid crowd");
    assert_landed(run, "in-flight kill-anywhere claim-race failure-release");
}

/* With no `answers` one refusal stands for both "in flight" and "reused", whichever is right. */
static void the_search_finds_nothing_in_a_sound_script(void **state)
{
    (void)state;
    assert_clean(RUN(.command = "explore", .yaml = TALLY, .options = "--faults 1"), "explore");
}

static void another_success_than_exit_0_can_be_described(void **state)
{
    (void)state;
#define EXITS_3 TALLY_FILES "write: {run: '" TALLY_RUN " && exit 3'}\n"
    assert_undecided(RUN(.yaml = EXITS_3, .only = "replay"), "control", "exit 3");
    assert_clean(RUN(.yaml = EXITS_3 "answers: {success: {exit: 3}}", .only = "replay"), "replay");
}

static void a_command_that_is_not_found_is_no_refusal(void **state)
{
    (void)state;
    assert_undecided(
        RUN(.yaml = TALLY "refused: {run: './typo.sh {{key}}'}", .only = "refusal-release"),
        "refusal-release", "could not be run");
}

static void a_hold_shows_that_a_script_has_no_lock(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = TALLY, .traits = "Unlocked", .only = "replay,claim-race");
    assert_verdict(run, "pass", "replay");
    assert_caught(run, "claim-race", "at-most-once");
}

static void a_kill_shows_that_a_script_records_its_key_apart(void **state)
{
    (void)state;
    assert_caught(RUN(.yaml = TALLY, .traits = "WritesApart", .only = "kill-anywhere"),
                  "kill-anywhere", "at-most-once");
}

static void a_kill_must_not_lose_earlier_writes(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = TALLY, .traits = "Rewrites", .only = "replay,kill-anywhere");
    assert_verdict(run, "pass", "replay");
    assert_caught(run, "kill-anywhere", "success-applied");
}

/* The script never reads the clock, which is no reason to leave this undecided. */
static void a_lock_that_outlives_its_holder_must_be_declared(void **state)
{
    (void)state;
    assert_caught_only(RUN(.yaml = TALLY, .traits = "LockFolder", .only = "kill-takeover"),
                       "kill-takeover", "recovers");
    assert_clean(RUN(.yaml = TALLY "lease: none", .traits = "LockFolder", .only = "kill-*"), KILLS);
}

/* Faults go to the server, so none can reach a write that passes it by. */
static void a_script_that_does_not_use_the_server_is_not_passed(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = TALLY NOTES_SERVER, .only = "replay,kill-anywhere");
    assert_undecided(run, "control", "with no step of the server");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_client_is_the_write),
        cmocka_unit_test(a_key_is_one_word_of_a_command),
        cmocka_unit_test(any_refusal_will_do_until_the_answers_are_described),
        cmocka_unit_test(a_described_answer_must_be_the_one_given),
        cmocka_unit_test(a_client_may_hang_up_or_meet_a_failure),
        cmocka_unit_test(a_script_is_itself_the_subject),
        cmocka_unit_test(the_search_finds_nothing_in_a_sound_script),
        cmocka_unit_test(another_success_than_exit_0_can_be_described),
        cmocka_unit_test(a_command_that_is_not_found_is_no_refusal),
        cmocka_unit_test(a_hold_shows_that_a_script_has_no_lock),
        cmocka_unit_test(a_kill_shows_that_a_script_records_its_key_apart),
        cmocka_unit_test(a_kill_must_not_lose_earlier_writes),
        cmocka_unit_test(a_lock_that_outlives_its_holder_must_be_declared),
        cmocka_unit_test(a_script_that_does_not_use_the_server_is_not_passed),
    };
    return RUN_SYSTEM_TESTS(tests);
}
