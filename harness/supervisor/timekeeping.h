/* The clock's part of each task and of the supervisor, and where the supervisor calls on it. */
#ifndef IDEMRIG_SUPERVISOR_TIMEKEEPING_H
#define IDEMRIG_SUPERVISOR_TIMEKEEPING_H

#include "harness/base/list.h"
#include "harness/supervisor/tracee.h"
#include "harness/supervisor/vdso/page.h"

#include <seccomp.h>

struct supervisor;
struct task;

struct task_time {
    uint64_t clock_page;  /* 0 if the process has no vDSO of ours */
    uint64_t kernel_vdso; /* where the kernel's own lies, hidden */
    int64_t overslept_ns; /* jumps that it has not yet felt */
    bool is_bystander;    /* it feels them even while another thread of its process is held */
    int64_t waking_ns;    /* the jump for which its sleep is being interrupted */
    int64_t owed_ns;      /* jumps that were each too short to end its present sleep */
    long owed_at_switch;  /* tells that sleep from a later one */
};

struct supervisor_time {
    struct clock_page page;
    struct list jumps; /* for file_times.c */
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
bool timekeeping_serve(struct task *task, struct call *call);

/*
 * Whether the thread was interrupted for a jump. If so, timekeeping_serve_interrupt must see its
 * registers, after any return hook has, and what it leaves in `call` is written back.
 */
bool timekeeping_has_interrupted(const struct task *task);
void timekeeping_serve_interrupt(struct task *task, struct call *call);

void timekeeping_release(struct supervisor *supervisor);

/* The rest is shared by the clock's own files. */

/* clock_image.c: at an exec, swaps the kernel's vDSO for ours. */
void clock_image_install(struct task *task);

/* clock.c, file_times.c: the first two are false for a call that is not theirs. */
bool clock_serve(struct task *task, struct call *call);
bool file_times_serve(struct task *task, struct call *call);
void clock_tell(const struct task *task);
void file_times_note_jump(struct supervisor *supervisor);

/* sleepers.c: shortens the sleep that was interrupted for a jump, if `call` is one. */
void sleepers_shorten(struct task *task, struct call *call);

/* sleepers.c: the call in which a thread sleeps. One that is running has no number. */
struct call sleepers_find_call(const struct task *task);

/* sleepers.c: how much of the thread's present sleep has been jumped over without ending it. */
int64_t sleepers_owed_ns(const struct task *task);

#endif
