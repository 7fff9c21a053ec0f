/* Subjects that hang, crash, multiply or flood. Every run also asserts that nothing is left. */
#include "tests/support/broken.h"

#include "harness/base/memory.h"
#include "tests/support/offspring.h"

#include <string.h>

#define LAST_WORDS "about to dereference nothing"
#define FEW_TASKS "  task_limit: 40\n"
#define TOO_MANY "more than 40 processes and threads, the `task_limit`"

static size_t count_reasons(const struct run *run, const char *part)
{
    size_t count = 0;
    size_t i;
    json_t *scenario;
    json_array_foreach (json_object_get(run->report, "scenarios"), i, scenario)
        count += strstr(member_text(scenario, "reason"), part) != NULL;
    return count;
}

static void a_hang_at_the_start(void **state)
{
    (void)state;
    assert_nothing_checked(run_broken("hang", "start", BROKEN "  start_timeout: 300ms", NULL),
                           "was not ready within 300ms");
}

static void a_hang_at_the_first_write(void **state)
{
    (void)state;
    static const char *const hangs[] = {"hang", "spin", "freeze"};
    for (size_t i = 0; i < COUNT_OF(hangs); i++) {
        const struct run *run = run_broken(hangs[i], "write", BROKEN "timeout: 300ms", NULL);
        assert_nothing_checked(run, "the subject hung");
        assert_exactly(run, "inconclusive", "control");
    }
}

static void a_server_that_hangs_for_good_costs_three_timeouts(void **state)
{
    (void)state;
    const struct run *run = run_broken("hang", "later", BROKEN "timeout: 2500ms", "re*,key*");
    assert_exactly(run, "pass", "control replay reuse");
    assert_undecided(run, "replay-headers", "the subject hung");
    assert_undecided(run, "key-distinct", "not run");
    assert_int_equal(count_reasons(run, "the subject hung: "), 3);
}

static void one_hang_costs_one_scenario_and_its_log_is_kept(void **state)
{
    (void)state;
    const struct run *run =
        run_broken("hang", "once", BROKEN "timeout: 2500ms", "reuse,replay-restart,key-absent");
    assert_undecided(run, "replay-restart", "the subject hung");
    assert_exactly(run, "pass", "control reuse key-absent");
    offspring_run("test -e run/logs/world-1/004-server.log"); /* two for each world */
}

static void a_map_of_the_steps_that_was_cut_short_skips_nothing(void **state)
{
    (void)state;
    const struct run *run =
        run_broken("crash", "later", BROKEN, "replay,reuse,in-flight,stale-release");
    assert_exactly(run, "inconclusive", "in-flight stale-release");
}

static void a_crash_at_the_start(void **state)
{
    (void)state;
    const struct run *run = run_broken("crash", "start", BROKEN, NULL);
    assert_nothing_checked(run, "SIGSEGV");
    assert_printed(run, LAST_WORDS);
}

static void a_crash_half_way_is_neither_a_finding_nor_a_skip(void **state)
{
    (void)state;
    static const char *const crashes[] = {"crash", "crash_in_answer"};
    for (size_t i = 0; i < COUNT_OF(crashes); i++) {
        const struct run *run =
            run_broken(crashes[i], "later", BROKEN, "reuse,key-absent,key-distinct");
        assert_exactly(run, "pass", "control reuse");
        assert_undecided(run, "key-absent", "SIGSEGV");
        assert_undecided(run, "key-distinct", "SIGSEGV");
        assert_printed(run, LAST_WORDS);
    }
}

static void a_crash_or_a_hang_that_a_duplicate_causes_is_a_finding(void **state)
{
    (void)state;
    const struct run *run = run_broken("crash", "retry", BROKEN, "replay");
    assert_caught_only(run, "replay", "available");
    assert_reports(run, "/scenarios/1/findings/0/about", "crash");
    assert_printed(run, "SIGSEGV");
    assert_printed(run, LAST_WORDS);

    run = run_broken("hang", "retry", BROKEN, "replay");
    assert_caught_only(run, "replay", "available");
    assert_reports(run, "/scenarios/1/findings/0/about", "hang");
}

static void a_store_that_crashes_is_not_held_against_the_server(void **state)
{
    (void)state;
    const char *yaml = BROKEN "  env: {STORE: '{{db.port}}'}\n"
                              "services:\n  db:\n    run: WHEN=store " BROKEN_RUN;
    const struct run *run = run_broken("lose_store", "retry", yaml, "replay");
    assert_undecided(run, "replay", "db has stopped");
    assert_printed(run, LAST_WORDS);
}

static void last_words_cannot_drive_the_terminal(void **state)
{
    (void)state;
    const struct run *run = run_broken("print_escapes", "write", BROKEN, NULL);
    assert_nothing_checked(run, "exited with status 1");
    assert_printed(run, "and so it ends");
    assert_null(strpbrk(run->output, "\x1B\a"));
}

static void a_port_that_is_taken_late(void **state)
{
    (void)state;
    assert_clean(run_broken("dawdle", "start", BROKEN, "replay"), "replay");
}

static void a_server_and_a_service_that_ignore_sigterm(void **state)
{
    (void)state;
    const char *yaml = BROKEN "services:\n  db:\n    run: " BROKEN_RUN;
    assert_clean(run_broken("ignore_sigterm", "start", yaml, "replay"), "replay");
}

static void forks_and_threads_without_end(void **state)
{
    (void)state;
    assert_nothing_checked(run_broken("fork", "start", BROKEN FEW_TASKS, NULL), TOO_MANY);
    assert_nothing_checked(run_broken("start_threads", "write", BROKEN FEW_TASKS, NULL), TOO_MANY);
    const struct run *run = run_broken("fork", "retry", BROKEN FEW_TASKS, "replay,key-absent");
    assert_undecided(run, "replay", TOO_MANY);
    assert_exactly(run, "pass", "control key-absent");
    assert_memory_below(run, ORDINARY_MB);
}

static void forks_are_ended_without_ptrace_too(void **state)
{
    (void)state;
    assert_nothing_checked(
        RUN(.yaml = BROKEN "timeout: 500ms", .env = "BREAK=fork", .without_ptrace = true),
        "the subject hung");
}

/* Each instance prints 8 MiB. */
static void a_flooded_log_takes_bounded_memory_and_disk(void **state)
{
    (void)state;
    const struct run *run = run_broken("flood", "start", BROKEN "  instances: 6", "control");
    assert_clean(run, "control");
    assert_memory_below(run, ORDINARY_MB);
    offspring_run("test $(cat run/logs/world-1/* | wc -c) -lt $((17 << 20))");
    offspring_run("test $(grep -l 'the flood is over' run/logs/world-1/* | wc -l) = 6");
}

static void a_flood_without_end_changes_no_verdict(void **state)
{
    (void)state;
    assert_clean(run_broken("flood_meanwhile", "start", BROKEN, "replay"), "replay");
    const struct run *run = run_broken("flood_forever", "write", BROKEN "timeout: 500ms", NULL);
    assert_nothing_checked(run, "the subject hung");
    assert_memory_below(run, ORDINARY_MB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hang_at_the_start),
        cmocka_unit_test(a_hang_at_the_first_write),
        cmocka_unit_test(a_server_that_hangs_for_good_costs_three_timeouts),
        cmocka_unit_test(one_hang_costs_one_scenario_and_its_log_is_kept),
        cmocka_unit_test(a_map_of_the_steps_that_was_cut_short_skips_nothing),
        cmocka_unit_test(a_crash_at_the_start),
        cmocka_unit_test(a_crash_half_way_is_neither_a_finding_nor_a_skip),
        cmocka_unit_test(a_crash_or_a_hang_that_a_duplicate_causes_is_a_finding),
        cmocka_unit_test(a_store_that_crashes_is_not_held_against_the_server),
        cmocka_unit_test(last_words_cannot_drive_the_terminal),
        cmocka_unit_test(a_port_that_is_taken_late),
        cmocka_unit_test(a_server_and_a_service_that_ignore_sigterm),
        cmocka_unit_test(forks_and_threads_without_end),
        cmocka_unit_test(forks_are_ended_without_ptrace_too),
        cmocka_unit_test(a_flooded_log_takes_bounded_memory_and_disk),
        cmocka_unit_test(a_flood_without_end_changes_no_verdict),
    };
    return RUN_SYSTEM_TESTS(tests);
}
