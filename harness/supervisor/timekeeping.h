/* The clock's part of each task and of the supervisor, and where the supervisor calls on it. */
#ifndef IDEMRIG_SUPERVISOR_TIMEKEEPING_H
#define IDEMRIG_SUPERVISOR_TIMEKEEPING_H

#include "harness/base/list.h"
#include "harness/supervisor/tracee.h"
#include "harness/supervisor/vdso/page.h"

#include <seccomp.h>

struct sleep_call;
struct supervisor;
struct task;

/* A time that never comes, or a length that never ends. */
#define NEVER INT64_MAX

/* The latest sleep in which a thread was seen. */
struct sleep {
    const struct sleep_call *kind; /* NULL if there has been none */
    uint64_t arguments[6];
    int64_t due_ns;   /* on the fake monotonic clock; 0 beside a deadline, -1 if unreadable */
    int64_t ahead_ns; /* how far the clock was ahead when the kernel was given the limit */
    bool has_stopped; /* it stopped as it began, so that its start is known */
    long switches;    /* otherwise, the count of context switches tells it from a later one */
    bool is_resuming; /* the next restart_syscall belongs to it */
};

struct timer_setting {
    int64_t due_ns;      /* its first ring on the fake monotonic clock, or NEVER */
    int64_t interval_ns; /* 0 if it rings once */
    int64_t ahead_ns;    /* how far the clock was ahead when the kernel was last told */
};

/* What a borrowed thread is given back. */
struct loan {
    bool is_open;
    struct syscall registers;
    struct vectors vectors;
    uint64_t blocked_signals;
};

struct task_time {
    uint64_t clock_page;  /* 0 if the process has no vDSO of ours */
    uint64_t kernel_vdso; /* where the kernel's own lies, hidden */

    bool has_overslept;  /* there is a jump that it has not yet felt */
    bool is_bystander;   /* it feels jumps even while another thread of its process is held */
    bool is_interrupted; /* by us, and it has not yet stopped for that */
    struct syscall interrupted_call; /* as /proc showed it just before */
    struct sleep sleep;

    struct timer_setting setting; /* what its present call asks of a timer */
    bool sets_timers;             /* it was chosen to make its process's timers catch up */
    bool owes_alarm;              /* and a SIGALRM is due once it has */
    struct loan loan;
};

struct supervisor_time {
    struct clock_page page;
    struct list jumps; /* for file_times.c */
    struct list timers;
    struct list socket_timeouts;
};

/* Makes the calls that concern time stop. False if a rule was refused. */
bool timekeeping_add_rules(scmp_filter_ctx rules);

/* `task` is a new thread or process that `parent` made. */
void timekeeping_note_birth(const struct task *parent, struct task *task);

/* The task is stopped at its exec. */
void timekeeping_note_exec(struct task *task);

/* The task has been taken off the supervisor's list, and is about to be freed. */
void timekeeping_note_death(struct task *task);

/*
 * Serves a stop at the start of a call. False, with the thread still stopped, if the call does not
 * concern time. It must be asked before anything else looks at the call.
 */
bool timekeeping_serve(struct task *task, struct syscall *call);

/*
 * Whether the thread was interrupted for a jump. If so, timekeeping_serve_interrupt must see its
 * registers, after any return hook has, and what it leaves in `call` is written back.
 */
bool timekeeping_has_interrupted(const struct task *task);
void timekeeping_serve_interrupt(struct task *task, struct syscall *call);

void timekeeping_release(struct supervisor *supervisor);

/*
 * The rest is shared by the clock's own files. Each `_serve` is like timekeeping_serve, and each
 * `_add_rules` makes the calls stop that it serves.
 */

/* clock_image.c: at an exec, swaps the kernel's vDSO for ours. */
void clock_image_install(struct task *task);

/* clock.c */
bool clock_serve(struct task *task, struct syscall *call);
void clock_tell(const struct task *task);
int64_t clock_ahead_ns(const struct task *task);
int64_t clock_real_ns(clockid_t clock);

/* The running time, even while the wall clock is shown as standing still. */
int64_t clock_fake_ns(const struct task *task, clockid_t clock);

/* A program's timespec, or its timeval with NS_PER_US. NEVER if centuries away, -1 if not valid. */
int64_t clock_parse(struct timespec time, int64_t unit_ns);

/* file_times.c */
bool file_times_add_rules(scmp_filter_ctx rules);
bool file_times_serve(struct task *task, struct syscall *call);
void file_times_note_jump(struct supervisor *supervisor);

/* sleepers.c */
bool sleepers_serve(struct task *task, struct syscall *call);
void sleepers_serve_interrupt(struct task *task, struct syscall *call);

/* Stops the thread, in such a way that its sleep resumes rightly. False if it has died. */
bool sleepers_interrupt(struct task *task);

/* Notes the sleep that the thread is in. False if it is in none that we know. */
bool sleepers_look(struct task *task);

/* How long the thread's sleep lasts from now on the fake clock. NEVER, or 0 if it is not known. */
int64_t sleepers_left_ns(struct task *task);

/* sleepers.c: the same, if it is not told of the jumps that it has slept through. */
int64_t sleepers_real_left_ns(struct task *task);

/* waking.c: false while it, or its process, is held so that it feels no jump. */
bool task_may_wake(const struct task *task);

/* Whether the thread has to be interrupted for its sleep to feel the jumps so far. */
bool sleepers_is_behind(struct task *task);

/* timers.c. Each concerns the task's whole process. */
bool timers_add_rules(scmp_filter_ctx rules);
bool timers_serve(struct task *task, struct syscall *call);
void timers_serve_interrupt(struct task *task, struct syscall *call);
void timers_note_fork(const struct task *parent, struct task *child);
void timers_note_exec(const struct task *task);
void timers_note_exit(const struct task *task);
void timers_note_bystanders(const struct task *task);
void timers_release(struct supervisor *supervisor);
bool timers_know_file(const struct task *task, int descriptor);

/* Whether some timer has a jump to catch up on, and no hold keeps it from that. */
bool timers_are_behind(const struct task *task);

/* How long until the first rings, on the fake clock; or NEVER. */
int64_t timers_left_ns(const struct task *task);

/* socket_timeouts.c */
bool socket_timeouts_add_rules(scmp_filter_ctx rules);
bool socket_timeouts_serve(struct task *task, const struct syscall *call);
void socket_timeouts_note_exit(const struct task *task);

/* For how long a read of the descriptor waits, or NEVER if no limit is known. */
int64_t socket_timeouts_find(const struct task *task, int descriptor);

/*
 * loan.c. Once a loan is open, the thread stops at the start of a call, which the borrower replaces
 * by task_go_and_return. The return hook then either continues the loan or closes it.
 */
void loan_open_at_entry(struct task *task, const struct syscall *call);

/* Needs the clock page. `number` is any call that always stops, and `call` must be written back. */
void loan_open_at_interrupt(struct task *task, struct syscall *call, long number);
void loan_continue(const struct task *task, struct syscall *call);
void loan_close(struct task *task, struct syscall *call);

/*
 * Borrows a thread only to give it back at the return of a harmless call, from which the kernel can
 * restart `call`. loan_serve sees to the rest.
 */
void loan_open_to_restart(struct task *task, struct syscall *call);
bool loan_serve(struct task *task, const struct syscall *call);

/* Room for a struct itimerspec in the borrowed thread's memory. */
uint64_t loan_scratch(const struct task *task, const struct syscall *call);

#endif
