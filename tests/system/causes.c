/* What a run says is wrong with a server, and how it says that the server works. */
#include "tests/support/notes.h"

#include <string.h>

static void assert_only_cause(const struct run *run, const char *id)
{
    assert_exit(run, 1);
    assert_reports(run, "/causes/0/id", id);
    assert_reports(run, "/causes/1", NULL);
}

static void a_correct_server_has_a_design_and_no_cause(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = NOTES "refused: {json: {text: ''}}",
                                .only = "reuse,refusal-release,in-flight,claim-race,kill-takeover,"
                                        "kill-anywhere,stale-writer-completed");
    assert_reports(run, "/causes", "[]");
    assert_reports(
        run, "/learned/design",
        "A request claims its key in journal, and then writes to the same store. The "
        "claim is atomic. A duplicate is turned away meanwhile. A dead request's claim "
        "lapses, and a retry takes it over. A writer that lost its claim before it wrote is "
        "fenced off. "
        "The answer survives a crash just after the write. Another request under a used "
        "key is refused. A refusal frees its key.");
}

static void one_scenario_fails_for_two_causes(void **state)
{
    (void)state;
    assert_only_cause(RUN(.yaml = NOTES, .traits = "CheckThenInsert", .only = "claim-race"),
                      "claim-not-atomic");
    const struct run *run = RUN(.yaml = NOTES, .traits = "NoSecondLook", .only = "claim-race");
    assert_only_cause(run, "no-second-look");
    assert_reports(run, "/scenarios/1/habits/contested-claim", "[kept]");
    assert_printed(run, "fix:    look the key up again once the claim is held");
}

static void one_cause_fails_several_scenarios(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = NOTES, .traits = "RejectionDeletes", .only = "replay,reuse,in-flight");
    assert_only_cause(run, "rejection-frees-key");
    assert_printed(run, "1 fault explains 2 failed scenarios.");
    assert_printed(run, "seen:   reuse, in-flight");
}

static void an_error_that_is_stored_for_good_is_pointed_out(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = NOTES, .traits = "StoresErrors", .only = "failure-release");
    assert_mentions(json_string_value(json_at(run->report, "/learned/design")),
                    "A 5xx is stored for good");
}

static void a_threshold_decides_the_exit_status(void **state)
{
    (void)state;
#define UNFENCED .yaml = NOTES, .traits = "NoToken", .only = "stale-writer-completed"
    const struct run *run = RUN(UNFENCED, .options = "--fail-on double-write");
    assert_only_cause(run, "no-fence");
    assert_printed(run, "double write, after a pause of 68s\n1 passed, 1 failed");
    run = RUN(UNFENCED, .options = "--fail-on lost-write,crash");
    assert_exit(run, 0);
    assert_printed(run, "at-most-once: rarer than --fail-on crash");
    run = RUN(UNFENCED, .options = "--fail-on crash,pause");
    assert_exit(run, 2);
    assert_printed(run, "not `pause`");
}

static void skips_are_folded_unless_asked_for(void **state)
{
    (void)state;
#define TWO_SKIPS NOTES "only: [control, purge, worker-kill]"
    const struct run *run = RUN(.yaml = TWO_SKIPS);
    assert_printed(run, "skip  1 as not applicable, 1 for want of a setting; --skips lists them");
    expect(run, !strstr(run->output, "purge"), "no skipped scenario to be named");
    assert_printed(RUN(.yaml = TWO_SKIPS, .options = "--skips"), "skip  purge: needs `purge`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_correct_server_has_a_design_and_no_cause),
        cmocka_unit_test(one_scenario_fails_for_two_causes),
        cmocka_unit_test(one_cause_fails_several_scenarios),
        cmocka_unit_test(an_error_that_is_stored_for_good_is_pointed_out),
        cmocka_unit_test(a_threshold_decides_the_exit_status),
        cmocka_unit_test(skips_are_folded_unless_asked_for),
    };
    return RUN_SYSTEM_TESTS(tests);
}
