/* However a run ends, nothing is left running or on disk: run_finish asserts both. */
#include "tests/support/notes.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

/* The run stays in `before_each`, with a server, a service and a stubborn daemon all up. */
#define STUCK                                                               \
    NOTES "timeout: 1h\n"                                                   \
          "services:\n  store:\n    run: TRAITS=Daemonises " NOTES_RUN "\n" \
          "before_each: (trap '' INT TERM HUP; setsid sleep 1000 &); echo > up; sleep 1000\n"

enum { LONGEST_START_MS = 120000 };

static void assert_clean_after(int signal, bool without_ptrace)
{
    unlink("up");
    assert_int_equal(mkfifo("up", 0600), 0);
    int up = open("up", O_RDWR | O_CLOEXEC);
    struct run *run = run_start(&(struct invocation){
        .yaml = STUCK, .traits = "Daemonises", .without_ptrace = without_ptrace});
    int came_up = poll(&(struct pollfd){up, POLLIN, 0}, 1, LONGEST_START_MS);
    close(up);
    assert_int_equal(kill(run->pid, signal), 0);
    run_finish(run);
    expect(run, came_up == 1, "the run to reach `before_each`");
    assert_exit(run, -signal);
    assert_null(run->report);
}

static void after_ctrl_c(void **state)
{
    (void)state;
    assert_clean_after(SIGINT, false);
    assert_clean_after(SIGINT, true);
}

static void after_sigterm(void **state)
{
    (void)state;
    assert_clean_after(SIGTERM, false);
}

static void after_sigkill(void **state)
{
    (void)state;
    assert_clean_after(SIGKILL, false);
    assert_clean_after(SIGKILL, true);
}

static void a_daemon_is_held_killed_and_ended(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = NOTES, .traits = "Daemonises", .only = "in-flight,kill-takeover");
    assert_clean(run, "in-flight kill-takeover");
    assert_landed(run, "in-flight kill-takeover");
}

static void a_daemon_is_ended_without_ptrace(void **state)
{
    (void)state;
    assert_clean(
        RUN(.yaml = NOTES, .traits = "Daemonises", .only = "replay", .without_ptrace = true),
        "replay");
}

static void a_folder_that_the_server_locks_is_removed(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = NOTES_WRITE NOTES_EFFECTS "server: {run: 'cd {{dir}} && mkdir -p a/b && touch "
                                              "a/b/c && chmod 500 a/b && chmod 0 a'}",
            .unprivileged = true);
    assert_undecided(run, "control", "exited with status 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(after_ctrl_c),
        cmocka_unit_test(after_sigterm),
        cmocka_unit_test(after_sigkill),
        cmocka_unit_test(a_daemon_is_held_killed_and_ended),
        cmocka_unit_test(a_daemon_is_ended_without_ptrace),
        cmocka_unit_test(a_folder_that_the_server_locks_is_removed),
    };
    return RUN_SYSTEM_TESTS(tests);
}
