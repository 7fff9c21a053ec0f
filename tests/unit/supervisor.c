#include "tests/support/notes.h"
#include "tests/support/supervised.h"

#include <linux/capability.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

static const char *output_of(const char *command, const char *victim, enum step_fate fate)
{
    supervised_start(command, victim, fate);
    return supervised_finish();
}

static const char *steps_of(const char *command)
{
    output_of(command, NULL, STEP_GOES);
    return supervised_steps();
}

static long size_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : -1;
}

static void each_change_to_a_file_is_a_step(void **state)
{
    (void)state;
    assert_string_equal(steps_of(PROBE("files")), "create a, lock a, write a, fsync a, truncate a, "
                                                  "unlock a, rename b, link c, remove b");
}

static void logs_pipes_and_eventfds_are_not(void **state)
{
    (void)state;
    assert_string_equal(steps_of(PROBE("no_steps")), "");
}

static void a_call_is_told_from_an_answer(void **state)
{
    (void)state;
    int trap = trap_open();
    assert_string_equal(steps_of(PROBE("call_out")), "connect, send, send");
    assert_true(trap_was_sprung(trap));
    assert_string_equal(steps_of(PROBE("call_itself")), "answer");
}

static void shells_threads_and_children_are_followed(void **state)
{
    (void)state;
    assert_string_equal(
        steps_of("echo x > shell; sh -c '" PROBE("relatives") "' | cat"),
        "create shell, write shell, create thread, write thread, create fork, write fork, "
        "create spawn, write spawn");
}

static void a_held_step_happens_only_when_released(void **state)
{
    (void)state;
    static const char *const writers[] = {"thread", "fork", "spawn"};
    for (size_t i = 0; i < sizeof writers / sizeof *writers; i++) {
        const char *file = kept_text(text_format("work/%s", writers[i]));
        struct process_tree *tree = supervised_start(
            PROBE("relatives"), kept_text(text_format("write %s", writers[i])), STEP_IS_HELD);
        supervised_await_hold();
        loop_settle(supervised_loop());
        assert_int_equal(size_of(file), 0);
        process_tree_release(tree);
        supervised_finish();
        assert_true(size_of(file) > 0);
    }
}

static void a_kill_takes_the_whole_tree_before_the_step(void **state)
{
    (void)state;
    struct process_tree *tree = supervised_start(
        "(setsid sleep 1000 &); " PROBE("relatives") "; touch after", "write fork", STEP_IS_HELD);
    supervised_await_hold();
    process_tree_kill(tree);
    assert_false(process_tree_is_alive(tree));
    assert_int_equal(size_of("work/thread"), 1);
    assert_int_equal(size_of("work/fork"), 0);
    assert_int_equal(size_of("work/after"), -1);
}

static int locks_before(const char *step)
{
    struct process_tree *tree = supervised_start("exec " PROBE("locks"), step, STEP_IS_HELD);
    supervised_await_hold();
    return process_count_locks(tree->leader);
}

static void closing_a_file_drops_its_lock(void **state)
{
    (void)state;
    assert_int_equal(locks_before("lock lock"), 0);
    assert_int_equal(locks_before("write inside"), 1);
    assert_int_equal(locks_before("write outside"), 0);
}

static void a_step_fails_as_it_really_can(void **state)
{
    (void)state;
    assert_string_equal(output_of(PROBE("disk"), "write a", STEP_FAILS), "ENOSPC\ndone\n0\n");
    assert_string_equal(output_of(PROBE("disk"), "fsync a", STEP_FAILS), "done\nEIO\n1\n");
    int trap = trap_open();
    assert_string_equal(output_of(PROBE("call_out"), "send", STEP_FAILS), "ECONNRESET\nEPIPE\n");
    assert_true(trap_was_sprung(trap));
    assert_int_equal(step_kind_errno(STEP_UNLOCK), 0);
}

static void a_step_can_happen_and_seem_to_fail(void **state)
{
    (void)state;
    assert_string_equal(output_of(PROBE("disk"), "write a", STEP_SEEMS_FAILED), "EIO\ndone\n1\n");
}

static int bind_peer(int type)
{
    struct sockaddr_un address = {AF_UNIX, "peer"};
    int listener = socket(AF_UNIX, type | SOCK_CLOEXEC, 0);
    unlink(address.sun_path);
    assert_int_equal(bind(listener, (struct sockaddr *)&address, sizeof address), 0);
    return listener;
}

static int listen_as_peer(void)
{
    int listener = bind_peer(SOCK_STREAM);
    assert_int_equal(listen(listener, 1), 0);
    return listener;
}

/* What has come from the probe so far, or "EOF" once it has hung up with nothing more. */
static const char *received(int connection)
{
    static char text[64];
    ssize_t size = recv(connection, text, sizeof text - 1, MSG_DONTWAIT);
    text[size > 0 ? size : 0] = '\0';
    return size ? text : "EOF";
}

static void delayed_sends_arrive_in_order_when_released_and_never_when_killed(void **state)
{
    (void)state;
    for (int is_killed = 0; is_killed < 2; is_killed++) {
        int listener = listen_as_peer();
        struct process_tree *tree =
            supervised_start(CALL("send_each_way"), "send", STEP_IS_DELAYED);
        assert_string_equal(supervised_finish(), "3 4 6\n");
        assert_true(process_tree_is_delayed(tree));
        int connection = accept(listener, NULL, NULL);
        assert_string_equal(received(connection), "");
        (is_killed ? process_tree_kill : process_tree_release)(tree);
        assert_false(process_tree_is_delayed(tree));
        assert_string_equal(received(connection), is_killed ? "EOF" : "one two three");
        close(connection);
        close(listener);
    }
}

static bool exists(void *path)
{
    return access(path, F_OK) == 0;
}

static void a_delayed_send_may_be_larger_than_the_socket_holds(void **state)
{
    (void)state;
    unlink("peer");
    struct launch launch = {.name = "store", .command = CALL("count_bytes"), .folder = "."};
    struct exchange *store = command_start(supervised_loop(), launch, NULL);
    supervised_await(exists, "listening");
    struct process_tree *tree = supervised_start(CALL("send_much"), "send", STEP_IS_DELAYED);
    supervised_finish();
    process_tree_release(tree);
    supervised_await(exchange_is_done, store);
    assert_string_equal(buffer_text(&store->answer.body), "8000000\n");
    exchange_free(store);
}

static void a_send_that_cannot_be_delayed_is_held(void **state)
{
    (void)state;
    int listener = listen_as_peer();
    struct process_tree *tree = supervised_start(CALL("send_file"), "send", STEP_IS_DELAYED);
    supervised_await_hold();
    assert_false(process_tree_is_delayed(tree));
    process_tree_release(tree);
    supervised_finish();
    int connection = accept(listener, NULL, NULL);
    assert_string_equal(received(connection), "file");
    close(connection);
    close(listener);
}

static void rarer_calls_on_files_are_steps_too(void **state)
{
    (void)state;
    assert_string_equal(steps_of(CALL("rare_creations")),
                        "create a, create b, create c, create work");
    assert_string_equal(steps_of(CALL("rare_writes")),
                        "create a, write a, write a, truncate a, truncate a, fsync a");
}

static void an_attribute_is_a_step_where_it_changes_and_can_be_looked_up(void **state)
{
    (void)state;
    assert_string_equal(steps_of(CALL("attributes")),
                        "create a, set a, set a, set a, set a, remove a");
}

static void rarer_sends_are_steps_too(void **state)
{
    (void)state;
    int listener = listen_as_peer();
    assert_string_equal(steps_of(CALL("rare_sends")), "connect, send, send");
    int connection = accept(listener, NULL, NULL);
    assert_string_equal(received(connection), "one two");
    close(connection);
    close(listener);
}

static void unix_datagrams_are_not_steps(void **state)
{
    (void)state;
    int daemon = bind_peer(SOCK_DGRAM);
    assert_string_equal(steps_of(CALL("datagrams")), "");
    assert_string_equal(received(daemon), "one");
    assert_string_equal(received(daemon), "two");
    close(daemon);
}

/* Root may read any process, so for this test it goes without the capability. */
static void use_ptrace_capability(bool is_used)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[2];
    assert_int_equal(syscall(SYS_capget, &header, sets), 0);
    sets[0].effective = sets[0].permitted & ~(is_used ? 0 : CAP_TO_MASK(CAP_SYS_PTRACE));
    assert_int_equal(syscall(SYS_capset, &header, sets), 0);
}

static void a_process_that_may_not_be_read_is_named(void **state)
{
    (void)state;
    const struct supervisor *supervisor = loop_supervisor(supervised_loop());
    supervised_start(CALL("hide"), NULL, STEP_GOES);
    supervised_await(exists, "work/shown");
    loop_settle(supervised_loop());
    if (geteuid() == 0)
        assert_null(supervisor_unreadable(supervisor));
    use_ptrace_capability(false);
    const char *sentence = supervisor_unreadable(supervisor);
    use_ptrace_capability(true);
    assert_non_null(sentence);
    assert_non_null(strstr(sentence, "a process of probe"));
    supervised_start("true", NULL, STEP_GOES);
    assert_null(supervisor_unreadable(supervisor));

    use_ptrace_capability(false);
    output_of(CALL("hide_briefly"), NULL, STEP_GOES);
    use_ptrace_capability(true);
    assert_non_null(supervisor_unreadable(supervisor));
}

static void queues_in_the_kernel_are_refused(void **state)
{
    (void)state;
    assert_string_equal(output_of(PROBE("io_uring"), NULL, STEP_GOES), "-1\n");
    assert_string_equal(output_of(CALL("native_aio"), NULL, STEP_GOES), "-1\n");
}

static void signals_reach_the_subject(void **state)
{
    (void)state;
    assert_string_equal(output_of("trap 'echo caught' USR1; kill -USR1 $$", NULL, STEP_GOES),
                        "caught\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_change_to_a_file_is_a_step),
        cmocka_unit_test(logs_pipes_and_eventfds_are_not),
        cmocka_unit_test(a_call_is_told_from_an_answer),
        cmocka_unit_test(shells_threads_and_children_are_followed),
        cmocka_unit_test(a_held_step_happens_only_when_released),
        cmocka_unit_test(a_kill_takes_the_whole_tree_before_the_step),
        cmocka_unit_test(closing_a_file_drops_its_lock),
        cmocka_unit_test(a_step_fails_as_it_really_can),
        cmocka_unit_test(a_step_can_happen_and_seem_to_fail),
        cmocka_unit_test(delayed_sends_arrive_in_order_when_released_and_never_when_killed),
        cmocka_unit_test(a_delayed_send_may_be_larger_than_the_socket_holds),
        cmocka_unit_test(a_send_that_cannot_be_delayed_is_held),
        cmocka_unit_test(a_process_that_may_not_be_read_is_named),
        cmocka_unit_test(rarer_calls_on_files_are_steps_too),
        cmocka_unit_test(an_attribute_is_a_step_where_it_changes_and_can_be_looked_up),
        cmocka_unit_test(rarer_sends_are_steps_too),
        cmocka_unit_test(unix_datagrams_are_not_steps),
        cmocka_unit_test(queues_in_the_kernel_are_refused),
        cmocka_unit_test(signals_reach_the_subject),
    };
    return cmocka_run_group_tests(tests, supervised_enter, supervised_leave);
}
