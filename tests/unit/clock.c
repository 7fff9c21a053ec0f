#include "harness/supervisor/clock.h"
#include "harness/base/memory.h"
#include "harness/supervisor/arch.h"
#include "tests/support/supervised.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#define HOUR_MS INT64_C(3600000)

/* Runs a function of tests/subjects/waits.py. */
#define WAITS(name) "exec /usr/bin/python3 -BS \"$WAITS\" " name

/* Each lasts an hour. */
static const char *const sleeps[] = {PROBE("absolute_sleep"),
                                     PROBE("futex_sleep"),
                                     PROBE("select_sleep"),
                                     PROBE("poll_sleep"),
                                     PROBE("epoll_sleep"),
                                     PROBE("signal_sleep"),
                                     PROBE("child_sleep"),
                                     WAITS("nanosleep"),
                                     WAITS("bare_nanosleep"),
                                     WAITS("futex_waitv"),
                                     WAITS("futex_wait"),
                                     WAITS("futex_lock_pi"),
                                     WAITS("futex_wait_requeue_pi"),
                                     WAITS("semtimedop"),
                                     WAITS("mq_timedreceive"),
                                     WAITS("socket_timeout"),
                                     WAITS("alarm"),
                                     WAITS("alarm_in_sigsuspend"),
                                     WAITS("posix_timer"),
                                     WAITS("timerfd"),
                                     WAITS("absolute_timerfd"),
                                     WAITS("inherited_timerfd")};

static struct supervisor *supervisor(void)
{
    return loop_supervisor(supervised_loop());
}

static void jump(int64_t ms, int64_t pinned_ms)
{
    supervisor_jump(supervisor(), ms, pinned_ms);
    for (int generation = supervisor_youngest_asleep(supervisor()); generation >= 0; generation--)
        if (supervisor_wake(supervisor(), generation))
            loop_settle(supervised_loop());
}

static struct process_tree *start_until_ready(const char *probe)
{
    struct process_tree *tree = supervised_start(probe, "write ready", STEP_IS_HELD);
    supervised_await_hold();
    return tree;
}

static const char *after_a_jump(const char *probe, int64_t ms, int64_t pinned_ms)
{
    struct process_tree *tree = start_until_ready(probe);
    jump(ms, pinned_ms);
    process_tree_release(tree);
    return supervised_finish();
}

static void await_sleep(void)
{
    while (supervisor_activity(supervisor()) != ASLEEP)
        loop_turn(supervised_loop(), 1);
}

static void release_until_asleep(struct process_tree *tree)
{
    process_tree_release(tree);
    await_sleep();
}

static void wall_and_monotonic_time_move_together(void **state)
{
    (void)state;
    assert_string_equal(after_a_jump(PROBE("clocks"), 25 * HOUR_MS, 0), "25 25\n");
}

static void a_program_started_later_has_the_same_time(void **state)
{
    (void)state;
    assert_string_equal(after_a_jump(PROBE("child_clock"), 3 * HOUR_MS, 0), "3\n");
}

/* Their deadlines are absolute, so untranslated they would lie a year ahead. */
static void short_sleeps_stay_short_after_a_jump(void **state)
{
    (void)state;
    assert_string_equal(after_a_jump(PROBE("short_sleeps"), 9000 * HOUR_MS, 0), "9000 9000\n");
}

static void a_jump_ends_each_kind_of_sleep_that_it_outlasts(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(sleeps); i++) {
        struct process_tree *tree = start_until_ready(sleeps[i]);
        release_until_asleep(tree);
        jump(HOUR_MS / 4, 0);
        loop_settle(supervised_loop());
        assert_true(process_tree_is_alive(tree));
        jump(HOUR_MS * 3 / 4, 0);
        assert_string_equal(supervised_finish(), "1 1\n");
    }
}

static int64_t sure_sleep_of(const char *probe)
{
    release_until_asleep(start_until_ready(probe));
    return supervisor_sure_sleep_ms(supervisor(), INT64_MAX);
}

static void each_kind_of_sleep_tells_what_is_left_of_it(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(sleeps); i++) {
        assert_in_range(sure_sleep_of(sleeps[i]), HOUR_MS * 9 / 10, HOUR_MS + 1);
        jump(HOUR_MS / 2, 0);
        await_sleep();
        assert_in_range(supervisor_sure_sleep_ms(supervisor(), INT64_MAX), HOUR_MS * 4 / 10,
                        HOUR_MS / 2 + 1);
        jump(HOUR_MS / 2, 0);
        assert_string_equal(supervised_finish(), "1 1\n");
    }
}

/* Untold of the jump, each would go on for an hour. */
static void what_a_jump_leaves_of_a_sleep_passes_in_real_time(void **state)
{
    (void)state;
    static const char *const probes[] = {PROBE("poll_sleep"), PROBE("signal_sleep"),
                                         WAITS("nanosleep"),  WAITS("semtimedop"),
                                         WAITS("alarm"),      WAITS("timerfd")};
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        release_until_asleep(start_until_ready(probes[i]));
        jump(HOUR_MS - 50, 0);
        assert_string_equal(supervised_finish(), "1 1\n");
    }
}

static void real_time_that_has_passed_counts_towards_a_sleep(void **state)
{
    (void)state;
    /* Without a call of its own, poll() makes a ppoll, whose start goes unseen. */
    const char *const probes[] = {SYS_poll >= 0 ? PROBE("poll_sleep") : PROBE("signal_sleep"),
                                  WAITS("nanosleep")};
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        release_until_asleep(start_until_ready(probes[i]));
        loop_wait(supervised_loop(), &(struct wait){.limit_ms = 30});
        assert_in_range(supervisor_sure_sleep_ms(supervisor(), INT64_MAX), 1, HOUR_MS - 25);
    }
}

/* A traced thread is woken even by a signal that it ignores, and then calls restart_syscall. */
static void a_sleep_that_was_interrupted_and_resumed_feels_a_jump(void **state)
{
    (void)state;
    static const char *const probes[] = {"exec " PROBE("poll_sleep"), "exec " PROBE("futex_sleep"),
                                         WAITS("nanosleep"), WAITS("relative_futex")};
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        supervised_start("true", NULL, STEP_GOES);
        supervised_finish();
        supervisor_reset_clock(supervisor());
        struct process_tree *tree = start_until_ready(probes[i]);
        release_until_asleep(tree);
        for (int half = 0; half < 2; half++) {
            assert_int_equal(kill(tree->leader, SIGWINCH), 0);
            await_sleep();
            jump(HOUR_MS / 2, 0);
            await_sleep();
        }
        assert_string_equal(supervised_finish(), "1 1\n");
    }
}

static const char *after_sleeping_through(const char *probe, int64_t ms)
{
    release_until_asleep(start_until_ready(probe));
    jump(ms, 0);
    return supervised_finish();
}

static void a_loop_that_never_reads_the_clock_is_told_of_its_time_out(void **state)
{
    (void)state;
    assert_string_equal(after_sleeping_through(WAITS("epoll_loop"), HOUR_MS), "1 1\n");
}

static void a_timer_reaches_a_thread_that_computes(void **state)
{
    (void)state;
    process_tree_release(start_until_ready(WAITS("alarm_during_work")));
    jump(HOUR_MS, 0);
    assert_string_equal(supervised_finish(), "1 1\n");
}

/* The thread is borrowed to set the timer, and must still be in its read when that rings. */
static void a_timer_interrupts_a_call_that_has_no_limit(void **state)
{
    (void)state;
    assert_string_equal(after_sleeping_through(WAITS("alarm_in_read"), HOUR_MS), "1 1\n");
}

static void a_signal_ends_a_sleep_that_we_have_interrupted(void **state)
{
    (void)state;
    struct process_tree *tree = start_until_ready(WAITS("endless_epoll"));
    release_until_asleep(tree);
    assert_true(supervisor_park(supervisor(), tree->leader));
    await_sleep();
    assert_int_equal(kill(tree->leader, SIGALRM), 0);
    supervisor_unpark(supervisor());
    assert_string_equal(supervised_finish(), "0 0\n");
}

static void a_periodic_timer_rings_and_keeps_its_phase(void **state)
{
    (void)state;
    assert_string_equal(after_sleeping_through(WAITS("periodic_alarm"), HOUR_MS * 5 / 2), "30\n");
    assert_string_equal(after_sleeping_through(WAITS("periodic_timerfd"), HOUR_MS * 5 / 2), "30\n");
}

static void a_ring_that_was_not_yet_read_is_kept(void **state)
{
    (void)state;
    assert_string_equal(after_sleeping_through(WAITS("unread_timerfd"), HOUR_MS / 2), "1\n");
}

static void a_timer_in_a_held_process_catches_up_on_release(void **state)
{
    (void)state;
    struct process_tree *tree = start_until_ready(WAITS("alarm_beside_hold"));
    jump(HOUR_MS, 0);
    loop_settle(supervised_loop());
    assert_string_equal(supervised_steps(), "create ready, write ready");
    release_until_asleep(tree);
    jump(0, 0);
    assert_string_equal(supervised_finish(), "1 1\n");
}

static void a_bystanders_timer_rings_during_a_hold(void **state)
{
    (void)state;
    struct process_tree *tree = start_until_ready(WAITS("timerfd_in_thread"));
    await_sleep();
    process_tree_note_bystanders(tree);
    jump(HOUR_MS, 0);
    await_sleep();
    assert_string_equal(supervised_steps(), "create ready, write ready, create rung, write rung");
}

static void a_thread_that_feels_no_jump_must_sleep_past_the_horizon(void **state)
{
    (void)state;
    start_until_ready(WAITS("sleep_beside_hold"));
    await_sleep();
    jump(2 * HOUR_MS, 0);
    assert_int_equal(supervisor_sure_sleep_ms(supervisor(), HOUR_MS / 2), HOUR_MS / 2);
    assert_int_equal(supervisor_sure_sleep_ms(supervisor(), 2 * HOUR_MS), 0);
}

static void what_begins_after_a_jump_is_not_cut_by_it(void **state)
{
    (void)state;
    static const char *const probes[] = {PROBE("select_sleep"), WAITS("nanosleep"),
                                         WAITS("late_alarm"), WAITS("late_absolute_timerfd")};
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        struct process_tree *tree = start_until_ready(probes[i]);
        jump(5 * HOUR_MS, 0);
        release_until_asleep(tree);
        jump(0, 0);
        await_sleep();
        assert_in_range(supervisor_sure_sleep_ms(supervisor(), INT64_MAX), HOUR_MS * 9 / 10,
                        HOUR_MS + 1);
        jump(HOUR_MS, 0);
        assert_string_equal(supervised_finish(), "6 6\n");
    }
}

static void timers_that_are_off_or_count_work_do_not_ring(void **state)
{
    (void)state;
    assert_string_equal(after_sleeping_through(WAITS("silent_timers"), 3 * HOUR_MS), "3 3\n");
}

static void the_rarer_ways_to_read_the_time_agree(void **state)
{
    (void)state;
    assert_string_equal(after_a_jump(WAITS("rare_clocks"), 7 * HOUR_MS, 0), "7 7 7\n");
}

static void the_vdso_has_the_functions_of_the_kernels(void **state)
{
    (void)state;
    assert_string_equal(after_a_jump(WAITS("vdso_functions"), HOUR_MS, 0), "[]\n");
}

static void a_new_world_starts_at_real_time(void **state)
{
    (void)state;
    assert_string_equal(after_a_jump(PROBE("clocks"), 9 * HOUR_MS, 0), "9 9\n");
    supervisor_reset_clock(supervisor());
    time_t before = time(NULL);
    supervised_start("date +%s", NULL, STEP_GOES);
    long seen = strtol(supervised_finish(), NULL, 10);
    assert_in_range(seen, before, time(NULL) + 1);
}

static void no_sleep_is_sure_beside_what_keeps_real_time(void **state)
{
    (void)state;
    assert_int_equal(sure_sleep_of(WAITS("beside_duplicate_timerfd")), 0);
    assert_int_equal(sure_sleep_of(PROBE("datagram_sleep")), 0);
    assert_int_equal(sure_sleep_of(PROBE("read_sleep")), 0);

    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/%d/cwd/peer", getpid());
    int peer = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(bind(peer, (struct sockaddr *)&address, sizeof address) | listen(peer, 1), 0);
    setenv("PEER", address.sun_path, 1);
    assert_int_equal(sure_sleep_of(PROBE("connected_sleep")), 0);
    close(peer);
}

static void no_sleep_is_sure_while_a_thread_computes(void **state)
{
    (void)state;
    process_tree_release(start_until_ready(PROBE("work_beside_sleep")));
    loop_settle(supervised_loop());
    assert_int_equal(supervisor_sure_sleep_ms(supervisor(), INT64_MAX), 0);
}

static void files_age_with_the_clock(void **state)
{
    (void)state;
    assert_string_equal(after_a_jump(PROBE("file_ages"), 5 * HOUR_MS, 0), "5 0\n");
}

static void it_is_known_whether_the_clock_was_read(void **state)
{
    (void)state;
    struct process_tree *tree = start_until_ready(PROBE("absolute_sleep"));
    jump(HOUR_MS, 0);
    assert_false(supervisor_clock_was_read(supervisor()));
    release_until_asleep(tree);
    assert_true(supervisor_clock_was_read(supervisor()));
}

static void the_wall_clock_can_stand_still(void **state)
{
    (void)state;
    assert_string_equal(after_a_jump(PROBE("pinned_clock"), 0, 4102444800500),
                        "4102444800500000000\n4102444800500000000\n");
    jump(0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wall_and_monotonic_time_move_together),
        cmocka_unit_test(a_program_started_later_has_the_same_time),
        cmocka_unit_test(short_sleeps_stay_short_after_a_jump),
        cmocka_unit_test(a_jump_ends_each_kind_of_sleep_that_it_outlasts),
        cmocka_unit_test(each_kind_of_sleep_tells_what_is_left_of_it),
        cmocka_unit_test(what_a_jump_leaves_of_a_sleep_passes_in_real_time),
        cmocka_unit_test(real_time_that_has_passed_counts_towards_a_sleep),
        cmocka_unit_test(a_sleep_that_was_interrupted_and_resumed_feels_a_jump),
        cmocka_unit_test(a_loop_that_never_reads_the_clock_is_told_of_its_time_out),
        cmocka_unit_test(a_timer_reaches_a_thread_that_computes),
        cmocka_unit_test(a_timer_interrupts_a_call_that_has_no_limit),
        cmocka_unit_test(a_signal_ends_a_sleep_that_we_have_interrupted),
        cmocka_unit_test(a_periodic_timer_rings_and_keeps_its_phase),
        cmocka_unit_test(a_ring_that_was_not_yet_read_is_kept),
        cmocka_unit_test(a_timer_in_a_held_process_catches_up_on_release),
        cmocka_unit_test(a_bystanders_timer_rings_during_a_hold),
        cmocka_unit_test(a_thread_that_feels_no_jump_must_sleep_past_the_horizon),
        cmocka_unit_test(what_begins_after_a_jump_is_not_cut_by_it),
        cmocka_unit_test(timers_that_are_off_or_count_work_do_not_ring),
        cmocka_unit_test(the_rarer_ways_to_read_the_time_agree),
        cmocka_unit_test(the_vdso_has_the_functions_of_the_kernels),
        cmocka_unit_test(a_new_world_starts_at_real_time),
        cmocka_unit_test(no_sleep_is_sure_beside_what_keeps_real_time),
        cmocka_unit_test(no_sleep_is_sure_while_a_thread_computes),
        cmocka_unit_test(files_age_with_the_clock),
        cmocka_unit_test(it_is_known_whether_the_clock_was_read),
        cmocka_unit_test(the_wall_clock_can_stand_still),
    };
    setenv("WAITS", kept_text(realpath("tests/subjects/waits.py", NULL)), true);
    return cmocka_run_group_tests(tests, supervised_enter, supervised_leave);
}
