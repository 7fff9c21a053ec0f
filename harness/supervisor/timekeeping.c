/* Hands each event of the supervisor to the parts of the clock that it concerns. */
#include "harness/supervisor/timekeeping.h"

#include "harness/base/memory.h"
#include "harness/supervisor/sleep_calls.h"
#include "harness/supervisor/task.h"

#include <stdlib.h>
#include <sys/syscall.h>

bool timekeeping_add_rules(scmp_filter_ctx rules)
{
    static const int readings[] = {SYS_clock_gettime, SYS_gettimeofday, SYS_time,         SYS_times,
                                   SYS_sysinfo,       SYS_adjtimex,     SYS_clock_adjtime};
    int failures = 0;
    for (size_t i = 0; i < COUNT_OF(readings); i++)
        failures |= seccomp_rule_add(rules, SCMP_ACT_TRACE(0), readings[i], 0);
    return !failures && sleep_calls_add_rules(rules) && timers_add_rules(rules) &&
           socket_timeouts_add_rules(rules);
}

void timekeeping_note_birth(const struct task *parent, struct task *task)
{
    task->time.clock_page = parent->time.clock_page;
    task->time.kernel_vdso = parent->time.kernel_vdso;
    if (task->process != parent->process) {
        clock_tell(task); /* it may have jumped since the fork */
        timers_note_fork(parent, task);
    }
}

void timekeeping_note_exec(struct task *task)
{
    task->time = (struct task_time){.is_bystander = task->time.is_bystander};
    timers_note_exec(task);
    clock_image_install(task);
}

void timekeeping_note_death(struct task *task)
{
    if (task->thread == task->process) {
        timers_note_exit(task);
        socket_timeouts_note_exit(task);
    }
}

bool timekeeping_serve(struct task *task, struct syscall *call)
{
    task->time.is_interrupted = false;
    /* Timers come first, as they may borrow the thread at any call. */
    return timers_serve(task, call) || loan_serve(task, call) || sleepers_serve(task, call) ||
           clock_serve(task, call) || file_times_serve(task, call) ||
           socket_timeouts_serve(task, call);
}

bool timekeeping_has_interrupted(const struct task *task)
{
    return task->time.is_interrupted;
}

void timekeeping_serve_interrupt(struct task *task, struct syscall *call)
{
    task->time.is_interrupted = false;
    sleepers_serve_interrupt(task, call);
    if (task->time.sets_timers)
        timers_serve_interrupt(task, call);
}

void timekeeping_release(struct supervisor *supervisor)
{
    list_release(&supervisor->time.jumps, free);
    list_release(&supervisor->time.socket_timeouts, free);
    timers_release(supervisor);
}
