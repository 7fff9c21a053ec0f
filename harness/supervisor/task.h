/* What the supervisor's own files share. Nothing outside this folder includes it. */
#ifndef IDEMRIG_SUPERVISOR_TASK_H
#define IDEMRIG_SUPERVISOR_TASK_H

#include "harness/base/list.h"
#include "harness/supervisor/supervisor.h"
#include "harness/supervisor/timekeeping.h"
#include "harness/supervisor/tracee.h"

#include <linux/filter.h>
#include <sched.h>
#include <sys/socket.h>

struct guard;
struct task;

/* Runs as a call returns, and may change `call`, which is then written back. */
typedef void return_hook(struct task *task, struct syscall *call);

/* One traced thread. */
struct task {
    pid_t thread;
    pid_t process;
    pid_t parent;   /* the process that forked its own; 0 for a leader */
    int generation; /* forks between the process tree's leader and this process */
    struct process_tree *tree;
    bool held;
    bool is_gathered; /* see placement.h */
    enum { NOT_PARKED, TO_BE_PARKED, PARKED } parking;
    bool may_be_reaping; /* a child has died since it was last known to sleep */
    int stat;            /* its file of that name in /proc, or -1 */

    return_hook *on_return;
    struct syscall entered;  /* the call as the thread made it, while on_return is set */
    uint64_t first_argument; /* of the call as we let it go on */
    int forced_errno;

    struct task_time time;
};

/* See timed_files.h. */
struct timed_files {
    json_t *changed; /* by path: whether the file has been judged */
    bool has_met;
    bool may_skip_stats;
    bool has_skipped; /* some program of this world does */
};

/* See placement.h. */
struct placement {
    size_t seat;
    cpu_set_t all;
    cpu_set_t own;
};

struct supervisor {
    bool traces;
    bool skips_syncs;
    struct sock_fprog filter;
    struct sock_fprog filter_without_stats;
    struct timed_files timed_files;
    struct placement placement;
    struct list trees;
    struct list tasks;
    char own_address[32];
    const char *own_name;
    char *overrun;
    struct guard *guard;
    struct list mapped_files; /* for shared_memory.c */

    struct supervisor_time time;
};

/* supervisor.c */
struct task *task_add(struct process_tree *tree, pid_t thread);
void task_go(struct task *task);

/* Lets the call that the task is stopped in go on as `changed`, then runs `hook`. */
void task_go_and_return(struct task *task, const struct syscall *entered, struct syscall *changed,
                        return_hook *hook);

/* Ends the call without making it. */
void task_answer(struct task *task, struct syscall *call, long result);

/* Waits for one event and deals with it. False when there are no children left. */
bool supervisor_serve_one(struct supervisor *supervisor);

struct task *task_find(const struct supervisor *supervisor, pid_t thread);

/* parking.c: at an interrupt. True if the thread is to stay stopped. */
bool parking_serve(struct task *task, const struct syscall *call);

/* process_tree.c: kills a process tree that has grown past its limit. */
void process_tree_enforce_limit(struct process_tree *tree);

/* process_tree.c: remembers it for supervisor_unreadable, for as long as the process tree lasts. */
void task_note_if_unreadable(const struct task *task);

/* process_tree.c: whether a hold keeps all of it from feeling jumps, but for its bystanders. */
bool process_tree_is_frozen(const struct process_tree *tree);

/* last_exec.c: the task has just executed a program. */
void last_exec_note(const struct task *task);

/* filter.c: the calls that stop. The caller frees `filter->filter`. */
bool filter_build(struct sock_fprog *filter, bool stops_at_stats);

/* timed_files.c. The second says whether that program's stat need not stop. */
struct syscall_spec;
void timed_files_note(const struct task *task, const struct syscall_spec *spec,
                      const struct syscall *call);
bool timed_files_let_skip(struct supervisor *supervisor, const struct launch *launch);
void timed_files_begin_world(struct supervisor *supervisor);

/* placement.c: for a child that is about to execute a program. */
void placement_leave_seat(const struct supervisor *supervisor);

/* calls.c: a stop at a call that may be a step. */
void calls_serve(struct task *task, struct syscall *call);

/* sockets.c. While it is still asking the socket about itself, the call will stop again. */
enum finding {
    NO_STEP,
    IS_STEP,
    IS_BARRED, /* a connection that must not be made, which is a step all the same */
    STILL_ASKING,
};
enum finding sockets_describe_connect(struct task *task, const struct syscall *call,
                                      struct step *step);
enum finding sockets_describe_write(struct task *task, int descriptor, const struct syscall *call,
                                    struct step *step);

/* sockets.c: "127.0.0.1:6379", "[::1]:80", a path, or "@name". False for any other family. */
bool sockets_format_address(const struct sockaddr *address, socklen_t size, char text[PATH_MAX]);
bool address_is_unix(const char *address);

/* sockets.c: whether the socket behind this link in /proc may hear from outside the world. */
bool sockets_may_lead_out(const struct task *task, const char *link);

/* shared_memory.c: the task is about to map this descriptor, shared and writable. */
void shared_memory_note_mapping(const struct task *task, int descriptor);

/* conversations.c: the task is about to connect the socket behind this descriptor and link. */
void conversations_begin(const struct task *task, int descriptor, const char *link);

/* conversations.c: each may give NULL. The first gives only one that is to note what is sent. */
struct conversation *conversations_listening_at(const struct task *task, int descriptor);
const struct conversation *conversations_find(const struct process_tree *tree, ino_t socket);
void conversations_release(struct process_tree *tree);

/* commands.c: fills the step's detail and label from its payload. */
void commands_describe(struct step *step);

struct listener {
    struct process_tree *tree; /* NULL unless it is one of ours */
    bool is_missing;           /* the address is of this machine, and nobody listens there */
};

/* listeners.c: who listens at "127.0.0.1:6379" or at a socket's path. */
struct listener listeners_find(const struct supervisor *supervisor, const char *address);

/* listeners.c: whether we, or a process that we supervise, have the socket open. */
bool socket_is_ours(const struct supervisor *supervisor, const char *inode);

/* listeners.c: whether the Unix socket with this inode is one for datagrams. */
bool unix_socket_is_for_datagrams(ino_t inode);

/* activity.c: the start of a thread's file in /proc, and a number from its status, or -1. */
void thread_read_file(pid_t thread, const char *name, char *text, size_t capacity);
long thread_status_number(pid_t thread, const char *field);

/* activity.c: whether the signal is in one of the sets in its status, such as "SigCgt". */
bool thread_has_signal_in(pid_t thread, const char *set, int signal);

/* activity.c: whether it catches, ignores or may be waiting for the signal. */
bool thread_may_handle(pid_t thread, int signal);

#endif
