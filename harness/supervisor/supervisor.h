/*
 * Runs unmodified programs under ptrace, shows each of their steps to a watcher that may hold or
 * fail it, and gives them all one clock. Where ptrace is not allowed it still starts and ends them.
 *
 * A process has at most one supervisor, which reaps all of that process's children.
 */
#ifndef IDEMRIG_SUPERVISOR_SUPERVISOR_H
#define IDEMRIG_SUPERVISOR_SUPERVISOR_H

#include "harness/base/error.h"
#include "harness/base/list.h"
#include "harness/supervisor/step.h"

#include <jansson.h>
#include <stdint.h>

struct supervisor;

/* Processes and threads at once, in one process tree. */
enum { DEFAULT_TASK_LIMIT = 2000 };

/* How far the guard trusts a process tree. */
enum role {
    ROLE_COMMAND,     /* a call that the target spells out */
    ROLE_PREPARATION, /* a `prepare` step */
    ROLE_PROGRAM,     /* a server, service, worker or other subject */
};

/* What a process last executed, in the terms of a struct launch. Zeroed, it is not known. */
struct last_exec {
    char *command;
    char *folder;
    json_t *env;
};

void last_exec_release(struct last_exec *exec);

/* A command with every thread and process that came of it, daemons included. */
struct process_tree {
    struct supervisor *supervisor;
    char *name;
    pid_t leader;
    bool leader_ended;
    int status;       /* the leader's wait status, once it has ended */
    int task_limit;   /* may be changed until the supervisor next serves */
    bool has_overrun; /* it went past that, and was killed */
    void (*on_leader_end)(void *owner, int status); /* optional; must not free any process tree */
    void *owner;
    bool is_starting; /* a program that is not yet ready may do to the user's files as it likes */

    bool is_slow;               /* while one of its threads is held, the others still feel jumps */
    bool notes_execs;           /* may be set until the supervisor next serves */
    struct last_exec last_exec; /* then, the leader's */

    int port;            /* a write to a connection accepted here is an answer; 0 for any port */
    ino_t answer_socket; /* and so is one to this socket, if it is not 0 */
    enum step_fate (*watcher)(void *context, struct process_tree *tree, const struct step *step);
    /* Optional. Steps cost time to read, so none is shown while this says no. */
    bool (*attends)(const void *context, const struct process_tree *tree);
    /*
     * Optional. Whether the bytes of this socket are still kept back after a process_tree_release.
     */
    bool (*keeps_delay)(const void *context, ino_t socket);
    void *context;

    /* The supervisor's own. */
    enum role role;
    char *command;
    bool keeps_own_files;
    bool dying;
    json_t *sockets;         /* by inode: what is known of each */
    json_t *destinations;    /* by address: the name of the process tree that listens there */
    struct list connections; /* see conversations.c */
    struct list delays;      /* the sockets whose bytes are kept back */
    char *unreadable;        /* the sentence for supervisor_unreadable, once it is true */
};

struct launch {
    const char *name;
    const char *command; /* for sh -c */
    const char *folder;
    const json_t *env; /* added to our own environment */
    int input;         /* descriptors stay the caller's; -1 for no input */
    int output;
    int errors;
    bool unprivileged;    /* as nobody, if we are root */
    bool keeps_own_files; /* it is a store whose files no other program looks at */
    /*
     * Its calls are not stopped, so it has no steps and no guard. Only for idemrig's own commands.
     */
    bool is_unwatched;
    enum role role;
};

/* The caller blocks SIGCHLD, and calls supervisor_serve whenever it is pending. */
struct supervisor *supervisor_new(void);

/* Kills whatever is left, strays included. Free the process trees first. */
void supervisor_free(struct supervisor *supervisor);

/* False where ptrace is not allowed: there are then no steps, and the clock does not move. */
bool supervisor_traces(const struct supervisor *supervisor);

/* While set, a sync succeeds at once without being made. No program can tell, but by its speed. */
void supervisor_skip_syncs(struct supervisor *supervisor, bool skips);

/*
 * Names a loopback port on which the harness itself listens, so that calls to it are not foreign.
 */
void supervisor_name_port(struct supervisor *supervisor, int port, const char *name);

/*
 * Says which process tree last went past its task_limit; NULL if none has since it was forgotten.
 */
const char *supervisor_overrun(const struct supervisor *supervisor);
void supervisor_forget_overrun(struct supervisor *supervisor);

/*
 * A sentence that names a program with a process whose memory we may not read, so that its steps
 * cannot be seen and its clock cannot be moved; or NULL. Valid until that process tree is freed.
 */
const char *supervisor_unreadable(const struct supervisor *supervisor);

/* Deals with stopped and ended threads, without waiting. True if more may be ready. */
bool supervisor_serve(struct supervisor *supervisor);

enum activity {
    AT_WORK,
    DOZING, /* each thread slept when it was looked at, but some ran meanwhile */
    ASLEEP, /* there was just now an instant at which every thread was asleep or held */
};

enum activity supervisor_activity(const struct supervisor *supervisor);

/* The processor time that all living processes have used. */
int64_t supervisor_work_ms(const struct supervisor *supervisor);

/*
 * Keeps a sleeping thread from waking until supervisor_unpark, as a busy scheduler might. False if
 * it is not asleep, or is parked already. It may yet wake first, so ask again once all has settled.
 */
bool supervisor_park(struct supervisor *supervisor, pid_t thread);
void supervisor_unpark(struct supervisor *supervisor);

/* The caller frees the process tree with process_tree_free. */
struct process_tree *process_tree_start(struct supervisor *supervisor, const struct launch *launch,
                                        struct error *error);

/*
 * Starts one more command as part of the tree. Nobody is told when it ends. Without ptrace it is
 * only ended with the supervisor.
 */
bool process_tree_join(struct process_tree *tree, const struct launch *launch);

bool process_tree_is_alive(const struct process_tree *tree);
bool process_tree_is_held(const struct process_tree *tree);

/* Whether any of its sends is kept back. That alone does not make it held. */
bool process_tree_is_delayed(const struct process_tree *tree);

/* Delivers the delayed sends, and shows each held step to the watcher again. Not for a watcher. */
void process_tree_release(struct process_tree *tree);

/* Whether it has ever connected to this port of the machine. */
bool process_tree_has_called(const struct process_tree *tree, int port);

/* The process tree that has opened a TCP connection from this port, or NULL. */
struct process_tree *supervisor_find_caller(const struct supervisor *supervisor, int port);

/* Whether SIGTERM would do anything but end each of its processes on the spot. */
bool process_tree_handles_sigterm(const struct process_tree *tree);

/* Asks every process to end, with SIGTERM. */
void process_tree_terminate(struct process_tree *tree);

/* Each sends SIGKILL to every process. The second returns only when they are gone. */
void process_tree_doom(struct process_tree *tree);
void process_tree_kill(struct process_tree *tree);

/* Kills it first. */
void process_tree_free(struct process_tree *tree);

/* How many exclusive file locks the process holds, by the kernel's account. */
int process_count_locks(pid_t process);

bool process_is_alive(pid_t process);

/* The flags with which a descriptor was opened, or 0. */
int thread_descriptor_flags(pid_t thread, int descriptor);

#endif
