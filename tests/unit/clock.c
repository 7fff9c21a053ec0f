#include "harness/supervisor/clock.h"
#include "harness/base/memory.h"
#include "tests/support/supervised.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define HOUR_MS INT64_C(3600000)

/* Each lasts an hour. */
static const char *const sleeps[] = {
    PROBE("absolute_sleep"), PROBE("futex_sleep"),  PROBE("select_sleep"), PROBE("poll_sleep"),
    PROBE("epoll_sleep"),    PROBE("signal_sleep"), PROBE("child_sleep")};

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

static struct family *start_until_ready(const char *probe)
{
    struct family *family = supervised_start(probe, "write ready", STEP_IS_HELD);
    supervised_await_hold();
    return family;
}

static const char *after_a_jump(const char *probe, int64_t ms, int64_t pinned_ms)
{
    struct family *family = start_until_ready(probe);
    jump(ms, pinned_ms);
    family_release(family);
    return supervised_finish();
}

static void await_sleep(void)
{
    while (supervisor_activity(supervisor()) != ASLEEP)
        loop_turn(supervised_loop(), 1);
}

static void release_until_asleep(struct family *family)
{
    family_release(family);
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
        struct family *family = start_until_ready(sleeps[i]);
        release_until_asleep(family);
        jump(HOUR_MS / 4, 0);
        loop_settle(supervised_loop());
        assert_true(family_is_alive(family));
        jump(HOUR_MS * 3 / 4, 0);
        assert_string_equal(supervised_finish(), "1 1\n");
    }
}

static int64_t sure_sleep_of(const char *probe)
{
    release_until_asleep(start_until_ready(probe));
    return supervisor_sure_sleep_ms(supervisor());
}

static void each_kind_of_sleep_tells_what_is_left_of_it(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(sleeps); i++) {
        assert_in_range(sure_sleep_of(sleeps[i]), HOUR_MS * 9 / 10, HOUR_MS + 1);
        jump(HOUR_MS / 2, 0);
        await_sleep();
        assert_in_range(supervisor_sure_sleep_ms(supervisor()), HOUR_MS * 4 / 10, HOUR_MS / 2 + 1);
    }
}

static void no_sleep_is_sure_beside_what_keeps_real_time(void **state)
{
    (void)state;
    assert_int_equal(sure_sleep_of(PROBE("alarm_sleep")), 0);
    assert_int_equal(sure_sleep_of(PROBE("timerfd_sleep")), 0);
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
    family_release(start_until_ready(PROBE("work_beside_sleep")));
    loop_settle(supervised_loop());
    assert_int_equal(supervisor_sure_sleep_ms(supervisor()), 0);
}

static void files_age_with_the_clock(void **state)
{
    (void)state;
    assert_string_equal(after_a_jump(PROBE("file_ages"), 5 * HOUR_MS, 0), "5 0\n");
}

static void it_is_known_whether_the_clock_was_read(void **state)
{
    (void)state;
    struct family *family = start_until_ready(PROBE("absolute_sleep"));
    jump(HOUR_MS, 0);
    assert_false(supervisor_clock_was_read(supervisor()));
    release_until_asleep(family);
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
        cmocka_unit_test(no_sleep_is_sure_beside_what_keeps_real_time),
        cmocka_unit_test(no_sleep_is_sure_while_a_thread_computes),
        cmocka_unit_test(files_age_with_the_clock),
        cmocka_unit_test(it_is_known_whether_the_clock_was_read),
        cmocka_unit_test(the_wall_clock_can_stand_still),
    };
    return cmocka_run_group_tests(tests, supervised_enter, supervised_leave);
}
