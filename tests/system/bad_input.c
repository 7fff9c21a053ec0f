/* A mistake in a file exits 2 before anything starts. A run that cannot decide exits 3. */
#include "tests/support/notes.h"

#include <unistd.h>

#define LEAVES_A_MARK "server: {run: touch started}\n" NOTES_WRITE NOTES_EFFECTS
#define BUT_SERVER NOTES_WRITE NOTES_EFFECTS
#define BUT_EFFECTS NOTES_PROMISES NOTES_WRITE NOTES_SERVER

static void assert_refused(const struct run *run, const char *place, const char *message)
{
    assert_exit(run, 2);
    assert_printed(run, place);
    assert_printed(run, message);
    assert_null(run->report);
    assert_int_equal(access("started", F_OK), -1);
}

static void assert_could_not_run(const char *yaml, const char *problem, const char *shown)
{
    const struct run *run = RUN(.yaml = yaml);
    assert_undecided(run, "control", problem);
    assert_exactly(run, "pass", "");
    assert_printed(run, shown);
}

static void a_missing_target(void **state)
{
    (void)state;
    assert_refused(RUN(.target = "absent.yaml"), "absent.yaml", "No such file");
}

static void mistakes_in_the_target(void **state)
{
    (void)state;
    static const struct {
        const char *yaml, *place, *message;
    } mistakes[] = {
        {LEAVES_A_MARK "lease: 60s: 3", "t.yaml:4:11:", "lease: 60s: 3"},
        {LEAVES_A_MARK "leese: 60s", "t.yaml:4:1:", "did you mean 'lease'?"},
        {LEAVES_A_MARK "prepare: echo {{dri}}", "t.yaml:4:15:", "dir"},
        {LEAVES_A_MARK "prepare: echo {{env.NEVER_SET}}", "t.yaml:4:15:", "NEVER_SET"},
        {LEAVES_A_MARK "services: {db: {run: docker run db}}", "t.yaml:4:22:", "external"},
    };
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++)
        assert_refused(RUN(.yaml = mistakes[i].yaml), mistakes[i].place, mistakes[i].message);
}

static void one_answer_with_two_meanings(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = LEAVES_A_MARK "answers: {in_flight: {status: 400}, reused: {status: 400}}");
    assert_refused(run, "t.yaml:4:", "in_flight");
    assert_printed(run, "reused");
}

static void mistakes_in_ones_own_scenario_or_profile(void **state)
{
    (void)state;
    typed_file("mine.yaml", "title: T\nwhy: W\nfix: F\nsteps:\n  - {sned: A}");
    assert_refused(RUN(.yaml = LEAVES_A_MARK "scenarios: mine.yaml"),
                   "mine.yaml:5:6:", "did you mean 'send'?");
    typed_file("ours.yaml", "name: ours\nsource: us\nlease: soon");
    assert_refused(RUN(.yaml = LEAVES_A_MARK "profile: ./ours.yaml"), "ours.yaml:3:8:", "soon");
}

static void a_selector_that_matches_nothing(void **state)
{
    (void)state;
    assert_refused(RUN(.yaml = LEAVES_A_MARK, .only = "replay,nothing-*"), "--only", "nothing-*");
}

static void a_server_that_never_starts(void **state)
{
    (void)state;
    assert_could_not_run(BUT_SERVER "server: {run: 'seq 1000; echo no $((6*7)) >&2; exit 9'}",
                         "exited with status 9", "no 42");
    assert_could_not_run(BUT_SERVER "server: {run: sleep 1000, start_timeout: 200ms}",
                         "was not ready within 200ms", "nothing listens");
    assert_could_not_run(NOTES "services: {db: {run: 'echo no $((6*7)); exit 1'}}",
                         "db did not start", "no 42");
}

static void a_server_that_cannot_run_twice_is_told_what_to_set(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = BUT_SERVER "server:\n  run: mkdir {{dir}}/lock && " NOTES_RUN,
            .only = "replay");
    assert_exit(run, 3);
    assert_printed(run, "instances: 1");
}

static void effects_that_cannot_see_the_marker(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = BUT_EFFECTS "effects: {run: echo nothing}");
    assert_undecided(run, "control", "does not show its marker");
    assert_exactly(run, "pass", "");
    assert_verdict(run, "blocked", "replay kill-anywhere key-absent");
    assert_could_not_run(BUT_EFFECTS "effects: {request: GET /nowhere}", "`effects` failed", "404");
}

static void effects_that_cannot_see_a_duplicate(void **state)
{
    (void)state;
    assert_could_not_run(BUT_EFFECTS "effects: {run: 'grep -o -m1 {{marker}} {{dir}}/journal; :'}",
                         "cannot see a duplicate", "adds something each time");
}

static void a_failed_prepare_or_setup_step(void **state)
{
    (void)state;
    assert_could_not_run(NOTES "prepare: echo table $((6*7)) is missing >&2; exit 1", "`prepare`",
                         "table 42 is missing");
    assert_could_not_run(NOTES "setup: POST /login", "`setup`", "no such route");
    assert_could_not_run(NOTES "setup: {run: 'echo no $((6*7)); exit 1'}", "`setup`", "no 42");
    assert_could_not_run(NOTES "setup: {request: GET /notes, capture: {id: /id}}", "`setup`",
                         "nothing to capture as {{id}}");
}

static void paging_stops_at_its_limit(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = BUT_EFFECTS "effects: {request: GET /notes, next: /next}",
                                .traits = "PagesForever");
    assert_undecided(run, "control", "past 1000 pages");
}

static void settling_stops_at_its_limit(void **state)
{
    (void)state;
    assert_could_not_run(NOTES "timeout: 3s\nsettle: {request: GET /notes, matches: idle}",
                         "had not settled after 3s", "`timeout`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_target),
        cmocka_unit_test(mistakes_in_the_target),
        cmocka_unit_test(one_answer_with_two_meanings),
        cmocka_unit_test(mistakes_in_ones_own_scenario_or_profile),
        cmocka_unit_test(a_selector_that_matches_nothing),
        cmocka_unit_test(a_server_that_never_starts),
        cmocka_unit_test(a_server_that_cannot_run_twice_is_told_what_to_set),
        cmocka_unit_test(effects_that_cannot_see_the_marker),
        cmocka_unit_test(effects_that_cannot_see_a_duplicate),
        cmocka_unit_test(a_failed_prepare_or_setup_step),
        cmocka_unit_test(paging_stops_at_its_limit),
        cmocka_unit_test(settling_stops_at_its_limit),
    };
    return RUN_SYSTEM_TESTS(tests);
}
