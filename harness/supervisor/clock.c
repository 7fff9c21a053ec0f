/* Keeps every process's clock page current, and serves the calls that bypass the vDSO. */
#include "harness/supervisor/clock.h"

#include "harness/supervisor/task.h"

#include <errno.h>
#include <sys/syscall.h>
#include <sys/time.h>

enum { KERNEL_VDSO_SIZE = 4 * CLOCK_PAGE_SIZE };

static struct clock_setting setting_of(const struct supervisor *supervisor)
{
    return supervisor->time.page.settings[supervisor->time.page.current];
}

void clock_tell(const struct task *task)
{
    const struct clock_page *page = &task->family->supervisor->time.page;
    const uint8_t switched[] = {page->current, false /* was_read */};
    if (!task->time.clock_page)
        return;
    tracee_write(task->thread, task->time.clock_page + page->current * sizeof page->settings[0],
                 &page->settings[page->current], sizeof page->settings[0]);
    tracee_write(task->thread, task->time.clock_page + offsetof(struct clock_page, current),
                 switched, sizeof switched);
}

void supervisor_jump(struct supervisor *supervisor, int64_t ms, int64_t pinned_ms)
{
    struct clock_page *page = &supervisor->time.page;
    struct clock_setting next = {setting_of(supervisor).ahead_ns + ms * NS_PER_MS,
                                 pinned_ms * NS_PER_MS};
    page->current = !page->current;
    page->settings[page->current] = next;
    page->was_read = false;
    list_foreach (struct task, task, &supervisor->tasks) {
        clock_tell(task);
        task->time.overslept_ns += ms * NS_PER_MS;
    }
    file_times_note_jump(supervisor);
}

void supervisor_reset_clock(struct supervisor *supervisor)
{
    timekeeping_release(supervisor);
    supervisor->time = (struct supervisor_time){0};
}

bool supervisor_clock_was_read(const struct supervisor *supervisor)
{
    uint8_t was_read = supervisor->time.page.was_read;
    list_foreach (struct task, task, &supervisor->tasks)
        if (!was_read && task->time.clock_page)
            tracee_read(task->thread, task->time.clock_page + offsetof(struct clock_page, was_read),
                        &was_read, sizeof was_read);
    return was_read;
}

static long put(const struct task *task, uint64_t address, const void *value, size_t size)
{
    return !address || tracee_write(task->thread, address, value, size) ? 0 : -EFAULT;
}

static void tell_time(struct task *task, struct call *call)
{
    struct supervisor *supervisor = task->family->supervisor;
    const uint64_t *arguments = call->arguments;
    clockid_t clock = call->number == SYS_clock_gettime ? (clockid_t)arguments[0] : CLOCK_REALTIME;
    struct timespec now;
    /* Ours adds the offset to whatever the kernel's vDSO had to ask the kernel for. */
    bool from_vdso = call_instruction(call) - task->time.kernel_vdso < KERNEL_VDSO_SIZE;
    if (from_vdso || !clock_is_moved(clock) || clock_gettime(clock, &now) < 0) {
        task_go(task);
        return;
    }
    supervisor->time.page.was_read = true;
    now = clock_setting_apply(setting_of(supervisor), clock, now);
    struct timeval coarse = {now.tv_sec, now.tv_nsec / 1000};
    if (call->number == SYS_clock_gettime)
        task_answer(task, call, put(task, arguments[1], &now, sizeof now));
    else if (call->number == SYS_gettimeofday)
        task_answer(task, call, put(task, arguments[0], &coarse, sizeof coarse));
    else
        task_answer(task, call,
                    put(task, arguments[0], &now.tv_sec, sizeof now.tv_sec) ? -EFAULT : now.tv_sec);
}

static void restore_deadline(struct task *task, struct call *call)
{
    long result = call->result;
    *call = task->entered;
    /* Restarted from the top, the call stops here again and meets the offset of that moment. */
    call->result = result == RESTART_WHERE_LEFT ? RESTART_UNLESS_HANDLED : result;
}

/* The argument points to `count` times, of which the last is a deadline on the fake clock. */
static void translate_deadline(struct task *task, struct call *call, int argument, size_t count)
{
    struct timespec ahead = timespec_from_ns(setting_of(task->family->supervisor).ahead_ns);
    struct timespec times[2];
    struct timespec *deadline = &times[count - 1];
    size_t size = count * sizeof times[0];
    if (!timespec_to_ns(ahead) ||
        !tracee_read(task->thread, call->arguments[argument], times, size) ||
        (!deadline->tv_sec && !deadline->tv_nsec)) {
        task_go(task);
        return;
    }
    bool borrows = deadline->tv_nsec < ahead.tv_nsec;
    deadline->tv_nsec += (borrows ? NS_PER_SECOND : 0) - ahead.tv_nsec;
    deadline->tv_sec -= ahead.tv_sec + borrows;
    if (deadline->tv_sec < 0)
        *deadline = (struct timespec){0, 1}; /* long past, but not zero, which disarms a timer */

    struct call changed = *call;
    if (tracee_write(task->thread, call_scratch(call), times, size))
        changed.arguments[argument] = call_scratch(call);
    task_go_and_return(task, call, &changed, restore_deadline);
}

bool clock_serve(struct task *task, struct call *call)
{
    switch (call->number) {
    case SYS_clock_gettime:
    case SYS_gettimeofday:
    case SYS_time:
        tell_time(task, call);
        return true;
    case SYS_futex:
        translate_deadline(task, call, 3, 1);
        return true;
    case SYS_clock_nanosleep:
        translate_deadline(task, call, 2, 1);
        return true;
    case SYS_timer_settime:
    case SYS_timerfd_settime:
        translate_deadline(task, call, 2, 2);
        return true;
    default:
        return false;
    }
}
