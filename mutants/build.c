#include "mutants/build.h"

#include "harness/base/duration.h"
#include "mutants/shell.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTPUT_SHOWN = 2500 };

/* Returns 0 or an errno value. */
static int start_build(const struct build *build, pid_t *shell)
{
    int log = open(build->log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (log < 0)
        return errno;
    int failure = shell_spawn(build->command, build->folder, log, shell);
    close(log);
    return failure;
}

/* False if time ran out or the caller was told to stop. Leaves the shell unreaped. */
static bool await_shell(const struct build *build, pid_t shell, const sigset_t *child_signal,
                        siginfo_t *ending)
{
    struct pollfd events[] = {
        {.fd = signalfd(-1, child_signal, SFD_CLOEXEC), .events = POLLIN},
        {.fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), .events = POLLIN},
        {.fd = build->stop_fd, .events = POLLIN},
    };
    struct itimerspec limit = {
        .it_value = {build->limit_ms / 1000, build->limit_ms % 1000 * 1000000L}};
    timerfd_settime(events[1].fd, 0, &limit, NULL);
    struct signalfd_siginfo signal;
    while (waitid(P_PID, (id_t)shell, ending, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           !ending->si_pid) {
        TEMP_FAILURE_RETRY(poll(events, 3, -1));
        if (!events[0].revents || read(events[0].fd, &signal, sizeof signal) < 0)
            break;
    }
    close(events[0].fd);
    close(events[1].fd);
    return ending->si_pid != 0;
}

static void add_output(const char *log, struct error *error)
{
    char tail[OUTPUT_SHOWN + 1] = {0};
    int file = open(log, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    off_t size = lseek(file, 0, SEEK_END);
    bool cut = size > OUTPUT_SHOWN;
    if (pread(file, tail, OUTPUT_SHOWN, cut ? size - OUTPUT_SHOWN : 0) > 0) {
        const char *second_line = strchr(tail, '\n');
        error_set(error, "%s; its output ends:\n%s", error->text,
                  cut && second_line && second_line[1] ? second_line + 1 : tail);
    }
    close(file);
}

static enum build_result supervise(const struct build *build, const sigset_t *child_signal,
                                   struct error *error)
{
    pid_t shell = 0;
    int failure = start_build(build, &shell);
    if (failure) {
        error_set(error, "cannot start the build: %s", strerror(failure));
        return BUILD_FAILED;
    }
    siginfo_t ending = {0};
    bool ended = await_shell(build, shell, child_signal, &ending);
    shell_end(shell);
    if (ended && ending.si_code == CLD_EXITED && ending.si_status == 0)
        return BUILD_DONE;
    if (ended)
        error_set(error, "`%s` ended with %s %d", build->command,
                  ending.si_code == CLD_EXITED ? "status" : "signal", ending.si_status);
    else
        error_set(error, "`%s` did not end within %s", build->command,
                  duration_format(build->limit_ms).text);
    add_output(build->log, error);
    return ended ? BUILD_FAILED : BUILD_TIMED_OUT;
}

enum build_result build_run(const struct build *build, struct error *error)
{
    sigset_t child_signal;
    sigset_t before;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_signal, &before);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    enum build_result result = supervise(build, &child_signal, error);
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return result;
}
