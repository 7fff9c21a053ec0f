/* Makes sleeps that are under way feel a jump of the clock, so that sweepers and reapers run. */
#include "harness/supervisor/clock.h"

#include "harness/base/memory.h"
#include "harness/supervisor/task.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/time.h>

enum sleep {
    NOT_TIMED,
    UNTIL_DEADLINE, /* made again, it meets the new offset */
    RECHECKED,      /* may end early at any time, so its caller looks at the clock */
    COUNTED_DOWN,   /* the kernel writes back the time left, which we can cut */
    FIXED,          /* can only be ended as a whole */
};

static enum sleep classify(const struct call *call)
{
    const uint64_t *arguments = call->arguments;
    switch (call->number) {
    case SYS_futex:
        if (!arguments[3])
            return NOT_TIMED;
        if (((int)arguments[1] & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET)
            return UNTIL_DEADLINE;
        return ((int)arguments[1] & FUTEX_CMD_MASK) == FUTEX_WAIT ? RECHECKED : NOT_TIMED;
    case SYS_epoll_wait:
    case SYS_epoll_pwait:
        return (int)arguments[3] > 0 ? RECHECKED : NOT_TIMED;
    case SYS_epoll_pwait2:
        return arguments[3] ? RECHECKED : NOT_TIMED;
    case SYS_select:
    case SYS_pselect6:
        return arguments[4] ? COUNTED_DOWN : NOT_TIMED;
    case SYS_ppoll:
        return arguments[2] ? COUNTED_DOWN : NOT_TIMED;
    case SYS_poll:
        return (int)arguments[2] > 0 ? FIXED : NOT_TIMED;
    case SYS_clock_nanosleep:
        return arguments[1] & TIMER_ABSTIME ? UNTIL_DEADLINE : FIXED;
    case SYS_nanosleep:
        return FIXED;
    case SYS_rt_sigtimedwait:
        return arguments[2] ? FIXED : NOT_TIMED;
    default:
        return NOT_TIMED;
    }
}

static void cut_time_left(const struct task *task, const struct call *call)
{
    uint64_t address = call->arguments[call->number == SYS_ppoll ? 2 : 4];
    int64_t unit = call->number == SYS_select ? 1000 : 1; /* a timeval counts microseconds */
    struct timespec left;
    if (!tracee_read(task->thread, address, &left, sizeof left) || left.tv_sec > INT32_MAX)
        return;
    left.tv_nsec *= unit;
    int64_t ns = timespec_to_ns(left) - task->time.waking_ns;
    left = timespec_from_ns(ns > 0 ? ns : 0);
    left.tv_nsec /= unit;
    tracee_write(task->thread, address, &left, sizeof left);
}

void sleepers_shorten(struct task *task, struct call *call)
{
    if (call->number == SYS_rt_sigtimedwait && call->result == -EINTR)
        call->result = -EAGAIN; /* its word for a time-out; the kernel never restarts it */
    if (call->result != RESTART_WHERE_LEFT && call->result != RESTART_UNLESS_HANDLED)
        return;
    switch (classify(call)) {
    case UNTIL_DEADLINE:
        call->result = RESTART_UNLESS_HANDLED;
        break;
    case RECHECKED:
        call->result = -EINTR;
        break;
    case COUNTED_DOWN:
        cut_time_left(task, call);
        break;
    case FIXED:
        call->result = 0;
        break;
    case NOT_TIMED:
        break;
    }
}

struct call sleepers_find_call(const struct task *task)
{
    char text[256];
    char *at = text;
    thread_read_file(task->thread, "syscall", text, sizeof text);
    struct call call = {.number = strtol(text, &at, 10)};
    if (at == text)
        call.number = -1;
    for (size_t i = 0; i < COUNT_OF(call.arguments); i++)
        call.arguments[i] = strtoull(at, &at, 16);
    return call;
}

static long count_switches(const struct task *task)
{
    return thread_status_number(task->thread, "voluntary_ctxt_switches");
}

int64_t sleepers_owed_ns(const struct task *task)
{
    return task->time.owed_ns && count_switches(task) == task->time.owed_at_switch
               ? task->time.owed_ns
               : 0;
}

static bool is_outlasted(struct task *task, const struct call *call, int64_t jump_ns)
{
    long switches = count_switches(task);
    task->time.owed_ns = jump_ns + (switches == task->time.owed_at_switch ? task->time.owed_ns : 0);
    task->time.owed_at_switch = switches;
    if (call->number == SYS_poll)
        return (int)call->arguments[2] * NS_PER_MS <= task->time.owed_ns;
    struct timespec length;
    return tracee_read(task->thread, call->arguments[call->number == SYS_nanosleep ? 0 : 2],
                       &length, sizeof length) &&
           length.tv_sec <= INT32_MAX && timespec_to_ns(length) <= task->time.owed_ns;
}

void family_note_bystanders(struct family *family)
{
    list_foreach (struct task, task, &family->supervisor->tasks)
        task->time.is_bystander |= task->family == family;
}

static bool has_held_sibling(const struct task *task)
{
    list_foreach (struct task, other, &task->family->supervisor->tasks)
        if (other != task && other->process == task->process && other->held)
            return true;
    return false;
}

static bool has_overslept(const struct task *task)
{
    return task->time.overslept_ns &&
           (!family_is_held(task->family) || (task->time.is_bystander && has_held_sibling(task)));
}

int supervisor_youngest_asleep(const struct supervisor *supervisor)
{
    int youngest = -1;
    list_foreach (struct task, task, &supervisor->tasks)
        if (task->generation > youngest && has_overslept(task))
            youngest = task->generation;
    return youngest;
}

bool supervisor_wake(struct supervisor *supervisor, int generation)
{
    bool any = false;
    list_foreach (struct task, task, &supervisor->tasks) {
        if (task->generation != generation || !has_overslept(task))
            continue;
        struct call call = sleepers_find_call(task);
        enum sleep sleep = classify(&call);
        int64_t jump_ns = task->time.overslept_ns;
        task->time.overslept_ns = 0;
        if (sleep != NOT_TIMED && (sleep != FIXED || is_outlasted(task, &call, jump_ns))) {
            task->time.waking_ns = jump_ns;
            any |= ptrace(PTRACE_INTERRUPT, task->thread, 0, 0) == 0;
        }
    }
    return any;
}
