/* Keeps every process's clock page current, and serves the calls that bypass the vDSO. */
#include "harness/supervisor/clock.h"

#include "harness/supervisor/task.h"

#include <errno.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/timex.h>
#include <unistd.h>

enum { KERNEL_VDSO_SIZE = 4 * CLOCK_PAGE_SIZE };

/* About 190 years. In nanoseconds, any nearer time can have the clock's offset added to it. */
#define FARTHEST_SECOND INT64_C(6000000000)

static struct clock_setting setting_of(const struct supervisor *supervisor)
{
    return supervisor->time.page.settings[supervisor->time.page.current];
}

int64_t clock_ahead_ns(const struct task *task)
{
    return setting_of(task->tree->supervisor).ahead_ns;
}

int64_t clock_real_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return timespec_to_ns(now);
}

int64_t clock_fake_ns(const struct task *task, clockid_t clock)
{
    return clock_real_ns(clock) + clock_ahead_ns(task);
}

int64_t clock_parse(struct timespec time, int64_t unit_ns)
{
    if (time.tv_sec < 0 || time.tv_nsec < 0 || time.tv_nsec >= NS_PER_SECOND / unit_ns)
        return -1;
    return time.tv_sec > FARTHEST_SECOND ? NEVER
                                         : time.tv_sec * NS_PER_SECOND + time.tv_nsec * unit_ns;
}

void clock_tell(const struct task *task)
{
    const struct clock_page *page = &task->tree->supervisor->time.page;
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
    /* Sleeps that did not stop as they began are noted now, to tell them from any that follow. */
    list_foreach (struct task, task, &supervisor->tasks)
        sleepers_look(task);
    page->current = !page->current;
    page->settings[page->current] = next;
    page->was_read = false;
    list_foreach (struct task, task, &supervisor->tasks) {
        clock_tell(task);
        task->time.has_overslept |= ms > 0;
    }
    file_times_note_jump(supervisor);
}

void supervisor_reset_clock(struct supervisor *supervisor)
{
    timekeeping_release(supervisor);
    supervisor->time = (struct supervisor_time){0};
    timed_files_begin_world(supervisor);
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

static void tell_time(struct task *task, struct syscall *call)
{
    struct supervisor *supervisor = task->tree->supervisor;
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
    struct timeval coarse = {now.tv_sec, now.tv_nsec / NS_PER_US};
    if (call->number == SYS_clock_gettime)
        task_answer(task, call, put(task, arguments[1], &now, sizeof now));
    else if (call->number == SYS_gettimeofday)
        task_answer(task, call, put(task, arguments[0], &coarse, sizeof coarse));
    else
        task_answer(task, call,
                    put(task, arguments[0], &now.tv_sec, sizeof now.tv_sec) ? -EFAULT : now.tv_sec);
}

static void move_ticks(struct task *task, struct syscall *call)
{
    if (call->result != -EFAULT)
        call->result += clock_ahead_ns(task) / (NS_PER_SECOND / sysconf(_SC_CLK_TCK));
}

static void move_uptime(struct task *task, struct syscall *call)
{
    long uptime =
        clock_fake_ns(task, CLOCK_BOOTTIME) / NS_PER_SECOND + 1; /* the kernel rounds up */
    if (call->result == 0)
        put(task, call->arguments[0] + offsetof(struct sysinfo, uptime), &uptime, sizeof uptime);
}

static void move_ntp_time(struct task *task, struct syscall *call)
{
    bool names_clock = call->number == SYS_clock_adjtime;
    uint64_t address = call->arguments[names_clock];
    struct timex state;
    if (call->result < 0 || (names_clock && (clockid_t)call->arguments[0] != CLOCK_REALTIME) ||
        !tracee_read(task->thread, address, &state, sizeof state))
        return;
    struct timespec now = clock_setting_apply(setting_of(task->tree->supervisor), CLOCK_REALTIME,
                                              timespec_from_ns(clock_real_ns(CLOCK_REALTIME)));
    state.time =
        (struct timeval){now.tv_sec, now.tv_nsec / (state.status & STA_NANO ? 1 : NS_PER_US)};
    put(task, address, &state, sizeof state);
}

/* For calls that give the time among other things, so that the kernel has to make them. */
static void correct_on_return(struct task *task, const struct syscall *call, return_hook *correct)
{
    if (task->tree->supervisor->time.jumps.count)
        task_go_and_return(task, call, NULL, correct);
    else
        task_go(task);
}

bool clock_serve(struct task *task, struct syscall *call)
{
    switch (call->number) {
    case SYS_clock_gettime:
    case SYS_gettimeofday:
    case SYS_time:
        tell_time(task, call);
        return true;
    case SYS_times:
        correct_on_return(task, call, move_ticks);
        return true;
    case SYS_sysinfo:
        correct_on_return(task, call, move_uptime);
        return true;
    case SYS_adjtimex:
    case SYS_clock_adjtime:
        correct_on_return(task, call, move_ntp_time);
        return true;
    default:
        return false;
    }
}
