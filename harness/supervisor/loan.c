/*
 * Borrows a thread to make system calls of ours, and gives it back as it was. Only a process itself
 * can set its timers. Nothing here waits for the thread, which may be killed at any point.
 */
#include "harness/supervisor/task.h"

#include <sys/ptrace.h>

static void open_loan(struct task *task, const struct syscall *registers)
{
    struct loan *loan = &task->time.loan;
    uint64_t everything = UINT64_MAX;
    *loan = (struct loan){.is_open = true, .registers = *registers};
    ptrace(PTRACE_GETSIGMASK, task->thread, sizeof loan->blocked_signals, &loan->blocked_signals);
    ptrace(PTRACE_SETSIGMASK, task->thread, sizeof everything, &everything);
}

void loan_open_at_interrupt(struct task *task, struct syscall *call, long number)
{
    open_loan(task, call);
    tracee_save_vectors(task->thread, &task->time.loan.vectors);
    call->number = number;
    call_make_at(call, task->time.clock_page + offsetof(struct clock_page, system_call));
}

void loan_open_at_entry(struct task *task, const struct syscall *call)
{
    struct syscall again = *call;
    call_rewind(&again);
    open_loan(task, &again);
}

uint64_t loan_scratch(const struct task *task, const struct syscall *call)
{
    /* A goroutine that was interrupted outside a system call may have no stack to spare. */
    uint64_t page = task->time.clock_page;
    return page ? page + offsetof(struct clock_page, scratch) : call_scratch(call);
}

void loan_continue(const struct task *task, struct syscall *call)
{
    *call = task->entered;
    call_rewind(call);
}

void loan_close(struct task *task, struct syscall *call)
{
    struct loan *loan = &task->time.loan;
    loan->is_open = false;
    *call = loan->registers;
    tracee_restore_vectors(task->thread, &loan->vectors);
    ptrace(PTRACE_SETSIGMASK, task->thread, sizeof loan->blocked_signals, &loan->blocked_signals);
    /* The kernel restarts an interrupted call only on its way out of a signal or such a stop. */
    ptrace(PTRACE_INTERRUPT, task->thread, 0, 0);
}

void loan_open_to_restart(struct task *task, struct syscall *call)
{
    open_loan(task, call);
    call->number = SYS_restart_syscall; /* it always stops, and no sandbox forbids it */
    call_rewind(call);
}

bool loan_serve(struct task *task, const struct syscall *call)
{
    if (!task->time.loan.is_open)
        return false;
    struct syscall harmless = *call;
    harmless.number = SYS_getpid;
    task_go_and_return(task, call, &harmless, loan_close);
    return true;
}
