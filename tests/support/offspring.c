#include "tests/support/offspring.h"

#include "harness/base/files.h"
#include "tests/support/typed_files.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* These only turn a hang into a failure. */
enum { LONGEST_RUN_S = 1800, LONGEST_CLEAN_UP_S = 60, LIST_LIMIT = 1 << 20 };

static pid_t companion;
static struct rusage last_usage;

static void interrupt(int number)
{
    (void)number;
}

void offspring_adopt(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt}, NULL);
}

pid_t offspring_fork(void)
{
    fflush(NULL);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    return child;
}

/* False if it had to be killed. */
static bool ends_within(pid_t child, unsigned seconds, int *status)
{
    alarm(seconds);
    bool ended = wait4(child, status, seconds ? 0 : WNOHANG, &last_usage) == child;
    alarm(0);
    if (!ended) {
        kill(child, SIGKILL);
        waitpid(child, status, 0);
    }
    return ended;
}

int offspring_wait(pid_t child)
{
    int status = 0;
    if (!ends_within(child, LONGEST_RUN_S, &status))
        fail_msg("a command hung");
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

long offspring_peak_mb(void)
{
    return last_usage.ru_maxrss / 1024;
}

static pid_t start_shell(const char *command)
{
    pid_t child = offspring_fork();
    if (child == 0) {
        execl("/bin/sh", "sh", "-c", command, (char *)NULL);
        _exit(127);
    }
    return child;
}

void offspring_run(const char *command)
{
    if (offspring_wait(start_shell(command)) != 0)
        fail_msg("this failed: %s", command);
}

void companion_start(const char *command)
{
    companion_stop();
    companion = start_shell(command);
}

void companion_stop(void)
{
    int status;
    if (companion)
        ends_within(companion, 0, &status);
    companion = 0;
}

/* A child other than the companion, or 0. */
static pid_t find_stray(void)
{
    struct buffer children = {0};
    struct error error;
    if (!file_read("/proc/thread-self/children", LIST_LIMIT, &children, &error))
        fail_msg("%s", error.text);
    char *rest;
    pid_t stray = (pid_t)strtol(buffer_text(&children), &rest, 10);
    if (stray && stray == companion)
        stray = (pid_t)strtol(rest, NULL, 10);
    buffer_release(&children);
    return stray;
}

size_t offspring_end_strays(bool patiently)
{
    size_t running = 0;
    int status;
    for (pid_t stray; (stray = find_stray());)
        running += !ends_within(stray, patiently && !running ? LONGEST_CLEAN_UP_S : 0, &status);
    return running;
}
