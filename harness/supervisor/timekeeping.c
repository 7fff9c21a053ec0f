/* Hands each event of the supervisor to the parts of the clock that it concerns. */
#include "harness/supervisor/timekeeping.h"

#include "harness/base/memory.h"
#include "harness/supervisor/task.h"

#include <linux/futex.h>
#include <stdlib.h>
#include <sys/syscall.h>

#define STOP SCMP_ACT_TRACE(0)

bool timekeeping_add_rules(scmp_filter_ctx rules)
{
    static const int always[] = {SYS_clock_gettime, SYS_gettimeofday, SYS_time,       SYS_stat,
                                 SYS_lstat,         SYS_fstat,        SYS_newfstatat, SYS_statx};
    static const int if_absolute[] = {SYS_clock_nanosleep, SYS_timer_settime, SYS_timerfd_settime};
    int failures = 0;
    for (size_t i = 0; i < COUNT_OF(always); i++)
        failures |= seccomp_rule_add(rules, STOP, always[i], 0);
    for (size_t i = 0; i < COUNT_OF(if_absolute); i++)
        failures |= seccomp_rule_add(rules, STOP, if_absolute[i], 1,
                                     SCMP_A1(SCMP_CMP_MASKED_EQ, TIMER_ABSTIME, TIMER_ABSTIME));
    failures |=
        seccomp_rule_add(rules, STOP, SYS_futex, 2,
                         SCMP_A1(SCMP_CMP_MASKED_EQ, (uint32_t)FUTEX_CMD_MASK, FUTEX_WAIT_BITSET),
                         SCMP_A3(SCMP_CMP_NE, 0));
    return !failures;
}

void timekeeping_note_birth(const struct task *parent, struct task *task)
{
    task->time.clock_page = parent->time.clock_page;
    task->time.kernel_vdso = parent->time.kernel_vdso;
    if (task->process != parent->process)
        clock_tell(task); /* it may have jumped since the fork */
}

void timekeeping_note_exec(struct task *task)
{
    clock_image_install(task);
}

void timekeeping_note_death(struct task *task)
{
    task->time = (struct task_time){0};
}

bool timekeeping_serve(struct task *task, struct call *call)
{
    task->time.waking_ns = 0;
    return clock_serve(task, call) || file_times_serve(task, call);
}

bool timekeeping_has_interrupted(const struct task *task)
{
    return task->time.waking_ns;
}

void timekeeping_serve_interrupt(struct task *task, struct call *call)
{
    sleepers_shorten(task, call);
    task->time.waking_ns = 0;
}

void timekeeping_release(struct supervisor *supervisor)
{
    list_release(&supervisor->time.jumps, free);
}
