/* What the supervisor's own files share. Nothing outside this folder includes it. */
#ifndef IDEMRIG_SUPERVISOR_TASK_H
#define IDEMRIG_SUPERVISOR_TASK_H

#include "harness/base/list.h"
#include "harness/supervisor/supervisor.h"
#include "harness/supervisor/tracee.h"
#include "harness/supervisor/vdso/page.h"

#include <linux/filter.h>

struct task;

/* Runs as a call returns, and may change `call`, which is then written back. */
typedef void return_hook(struct task *task, struct call *call);

/* One traced thread. */
struct task {
    pid_t thread;
    pid_t process;
    pid_t parent;   /* the process that forked its own; 0 for a leader */
    int generation; /* forks between the family's leader and this process */
    struct family *family;
    bool held;
    bool may_be_reaping; /* a child has died since it was last known to sleep */
    int stat;            /* its file of that name in /proc, or -1 */

    return_hook *on_return;
    struct call entered; /* the call as the thread made it, while on_return is set */
    int forced_errno;

    uint64_t clock_page;  /* 0 if the process has no vDSO of ours */
    uint64_t kernel_vdso; /* where the kernel's own lies, hidden */
    int64_t overslept_ns; /* jumps that it has not yet felt */
    bool is_bystander;    /* it feels them even while another thread of its process is held */
    int64_t waking_ns;    /* the jump for which its sleep is being interrupted */
    int64_t owed_ns;      /* jumps that were each too short to end its present sleep */
    long owed_at_switch;  /* tells that sleep from a later one */
};

struct supervisor {
    bool traces;
    struct sock_fprog filter;
    struct list families;
    struct list tasks;
    char own_address[32];
    const char *own_name;
    char *overrun;

    struct clock_page clock;
    struct list jumps; /* for file_times.c */
};

/* supervisor.c */
struct task *task_add(struct family *family, pid_t thread);
void task_go(struct task *task);

/* Lets the call that the task is stopped in go on as `changed`, then runs `hook`. */
void task_go_and_return(struct task *task, const struct call *entered, struct call *changed,
                        return_hook *hook);

/* Ends the call without making it. */
void task_answer(struct task *task, struct call *call, long result);

/* Waits for one event and deals with it. False when there are no children left. */
bool supervisor_serve_one(struct supervisor *supervisor);

/* family.c: kills a family that has grown past its limit. */
void family_enforce_limit(struct family *family);

/* filter.c: the calls that stop. The caller frees `filter->filter`. */
bool filter_build(struct sock_fprog *filter);

/* calls.c: a stop at a call that may be a step. */
void calls_serve(struct task *task, struct call *call);

/* sockets.c. While it is still asking the socket about itself, the call will stop again. */
enum finding { NO_STEP, IS_STEP, STILL_ASKING };
enum finding sockets_describe_connect(struct task *task, const struct call *call,
                                      struct step *step);
enum finding sockets_describe_write(struct task *task, const struct call *call, struct step *step);

/* sockets.c: whether the socket behind this link in /proc may hear from outside the world. */
bool sockets_may_lead_out(const struct task *task, const char *link);

/* commands.c: fills the step's detail and label from its payload. */
void commands_describe(struct step *step);

/* listeners.c: the family that listens at "127.0.0.1:6379" or at a socket's path, or NULL. */
struct family *listeners_find(const struct supervisor *supervisor, const char *address);

/* activity.c: the start of a thread's file in /proc, and a number from its status, or -1. */
void thread_read_file(pid_t thread, const char *name, char *text, size_t capacity);
long thread_status_number(pid_t thread, const char *field);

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
