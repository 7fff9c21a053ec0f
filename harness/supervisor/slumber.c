/* How long the world is sure to go on sleeping, so that the time can be skipped with no effect. */
#include "harness/supervisor/clock.h"

#include "harness/base/memory.h"
#include "harness/supervisor/task.h"

#include <dirent.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ENDLESS INT64_MAX

enum limit { NO_LIMIT, MILLISECONDS, TIMESPEC, TIMEVAL };

/* Any other call may have a limit that we cannot see, as a read has under SO_RCVTIMEO. */
static const struct sleep {
    long call;
    enum limit limit;
    int argument;
} sleeps[] = {
    {SYS_futex, TIMESPEC, 3},           {SYS_epoll_wait, MILLISECONDS, 3},
    {SYS_epoll_pwait, MILLISECONDS, 3}, {SYS_epoll_pwait2, TIMESPEC, 3},
    {SYS_select, TIMEVAL, 4},           {SYS_pselect6, TIMESPEC, 4},
    {SYS_poll, MILLISECONDS, 2},        {SYS_ppoll, TIMESPEC, 2},
    {SYS_nanosleep, TIMESPEC, 0},       {SYS_clock_nanosleep, TIMESPEC, 2},
    {SYS_rt_sigtimedwait, TIMESPEC, 2}, {SYS_rt_sigsuspend, NO_LIMIT, 0},
    {SYS_pause, NO_LIMIT, 0},           {SYS_wait4, NO_LIMIT, 0},
    {SYS_waitid, NO_LIMIT, 0},          {SYS_accept, NO_LIMIT, 0},
    {SYS_accept4, NO_LIMIT, 0},
};

/* What the call's limit counts from. The kernel was given deadlines on its own clocks. */
static int64_t origin_ns(const struct call *call)
{
    int option = (int)call->arguments[1];
    struct timespec now = {0};
    if (call->number == SYS_futex && (option & FUTEX_CMD_MASK) != FUTEX_WAIT)
        clock_gettime(option & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC, &now);
    else if (call->number == SYS_clock_nanosleep && option & TIMER_ABSTIME)
        clock_gettime((clockid_t)call->arguments[0], &now);
    return timespec_to_ns(now);
}

static int64_t limit_ns(const struct task *task, const struct call *call, const struct sleep *sleep)
{
    uint64_t argument = call->arguments[sleep->argument];
    struct timespec time;
    if (sleep->limit == MILLISECONDS)
        return (int)argument < 0 ? ENDLESS : (int)argument * NS_PER_MS;
    if (sleep->limit == NO_LIMIT || !argument)
        return ENDLESS;
    if (!tracee_read(task->thread, argument, &time, sizeof time))
        return 0;
    time.tv_nsec *= sleep->limit == TIMEVAL ? 1000 : 1;
    return time.tv_sec > UINT32_MAX ? ENDLESS : timespec_to_ns(time) - origin_ns(call);
}

static int64_t sleep_left_ns(const struct task *task)
{
    struct call call = sleepers_find_call(task);
    for (size_t i = 0; i < COUNT_OF(sleeps); i++)
        if (sleeps[i].call == call.number)
            return limit_ns(task, &call, &sleeps[i]) - sleepers_owed_ns(task);
    return 0;
}

/* Timers that ring by a signal keep real time. */
static bool may_have_alarm(const struct task *task)
{
    static const char label[] = "\nSigCgt:";
    char text[8192];
    thread_read_file(task->thread, "../../timers", text, sizeof text);
    if (*text)
        return true;
    thread_read_file(task->thread, "status", text, sizeof text);
    const char *caught = strstr(text, label);
    return !caught || strtoull(caught + strlen(label), NULL, 16) & 1U << (SIGALRM - 1);
}

/* So do a timerfd, and whoever is at the other end of a socket that leads out of the world. */
static bool listens_to_real_time(const struct task *task)
{
    char link[320];
    snprintf(link, sizeof link, "/proc/%d/fd", task->thread);
    DIR *descriptors = opendir(link);
    if (!descriptors)
        return true;
    bool listens = false;
    for (const struct dirent *entry; !listens && (entry = readdir(descriptors));) {
        char name[64] = "";
        snprintf(link, sizeof link, "/proc/%d/fd/%s", task->thread, entry->d_name);
        if (readlink(link, name, sizeof name - 1) > 0)
            listens = text_is(name, "anon_inode:[timerfd]") ||
                      (text_starts(name, "socket:") && sockets_may_lead_out(task, link));
    }
    closedir(descriptors);
    return listens;
}

int64_t supervisor_sure_sleep_ms(const struct supervisor *supervisor)
{
    if (!supervisor->traces || supervisor_activity(supervisor) != ASLEEP)
        return 0;
    int64_t least_ns = ENDLESS;
    list_foreach (struct task, task, &supervisor->tasks) {
        int64_t left_ns = sleep_left_ns(task);
        bool is_main = task->thread == task->process;
        if (left_ns <= 0 || (is_main && (may_have_alarm(task) || listens_to_real_time(task))))
            return 0;
        least_ns = left_ns < least_ns ? left_ns : least_ns;
    }
    return (least_ns - 1) / NS_PER_MS + 1;
}
