/* What a check leaves out to save time: that it does, and that no verdict changes for it. */
#include "tests/support/notes.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Each start leaves a byte in a file beside the target. */
#define SERVER_AFTER(start)                                                   \
    "server:\n  run: printf . >> boots; " start " PORT={{port}} DIR={{dir}} " \
    "/usr/bin/python3 -BS \"$REPOSITORY/tests/subjects/shortcuts.py\"\n"
#define TARGET(promises, start) promises NOTES_WRITE NOTES_EFFECTS SERVER_AFTER(start)
#define TAKEOVERS "kill-takeover,stale-writer-completed,takeover-race"

static json_int_t take_boots(void)
{
    FILE *boots = fopen("boots", "r");
    assert_non_null(boots);
    json_int_t count = 0;
    while (fgetc(boots) != EOF)
        count++;
    fclose(boots);
    unlink("boots");
    return count;
}

static const struct run *check_takeovers(const char *traits, const char *only)
{
    return RUN(.yaml = TARGET(NOTES_PROMISES, "") "  spares: 0\n", .traits = traits, .only = only,
               .options = "--jobs 1");
}

static void a_lapsed_claim_costs_no_boot(void **state)
{
    (void)state;
    assert_clean(check_takeovers("", "kill-takeover,stale-writer-completed"), "kill-takeover");
    json_int_t without = take_boots();
    const struct run *run = check_takeovers("", TAKEOVERS);
    assert_clean(run, "takeover-race");
    assert_in_range(member_integer(scenario_of(run, "takeover-race"), "landed"), 4, 100);
    assert_in_range(take_boots(), without, without + 1);
}

static void a_server_that_tells_the_dead_from_the_living_meets_real_kills(void **state)
{
    (void)state;
    assert_caught(check_takeovers("CarelessWithTheDead", TAKEOVERS), "takeover-race",
                  "at-most-once");
    take_boots();
}

static void a_file_that_first_turns_up_late_has_its_times_on_the_moved_clock(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = "retention: 24h\nexpires: false\n" NOTES_WRITE NOTES_EFFECTS
                             "server:\n  run: PORT={{port}} DIR={{dir}} /usr/bin/python3 -BS "
                             "\"$REPOSITORY/tests/subjects/shortcuts.py\"\n",
                     .traits = "StampsWhenOld", .only = "replay-restart,expiry",
                     .options = "--jobs 1"),
                 "replay-restart expiry");
}

static void boots_that_wait_are_made_side_by_side(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = TARGET(NOTES_PROMISES, "sleep 2;"), .only = "control"), "control");
    assert_in_range(take_boots(), 4, 8);
    assert_clean(
        RUN(.yaml = TARGET(NOTES_PROMISES, "sleep 0.5;") "  spares: 0\n", .only = "control"),
        "control");
    assert_int_equal(take_boots(), 2);
}

static void no_sleep_is_skipped_that_a_late_packet_would_end(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = TARGET(NOTES_PROMISES, ""), .traits = "WaitsForNagle",
                     .only = "replay,key-distinct"),
                 "replay key-distinct");
    take_boots();
}

static bool keeps_to_one_world(const char *env)
{
    unlink("app.log");
    const struct run *run =
        RUN(.yaml = TARGET(NOTES_PROMISES, ""), .traits = "KeepsALog", .env = env,
            .only = "replay,reuse,in-flight,burst", .options = "--jobs 2");
    take_boots();
    assert_clean(run, "replay reuse in-flight burst");
    return strstr(run->output, "one world ran at a time");
}

static void worlds_may_share_a_log_but_not_what_could_be_read_back(void **state)
{
    (void)state;
    assert_false(keeps_to_one_world("MODE=a"));
    assert_true(keeps_to_one_world("MODE=a+"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lapsed_claim_costs_no_boot),
        cmocka_unit_test(a_server_that_tells_the_dead_from_the_living_meets_real_kills),
        cmocka_unit_test(a_file_that_first_turns_up_late_has_its_times_on_the_moved_clock),
        cmocka_unit_test(worlds_may_share_a_log_but_not_what_could_be_read_back),
        cmocka_unit_test(no_sleep_is_skipped_that_a_late_packet_would_end),
        cmocka_unit_test(boots_that_wait_are_made_side_by_side),
    };
    return RUN_SYSTEM_TESTS(tests);
}
