/* What the guard's own files share, and where the supervisor calls on them. */
#ifndef IDEMRIG_SUPERVISOR_GUARDING_H
#define IDEMRIG_SUPERVISOR_GUARDING_H

#include "harness/supervisor/guard.h"
#include "harness/supervisor/ledger.h"
#include "harness/supervisor/syscalls.h"
#include "harness/supervisor/task.h"

struct service_address {
    char *host;
    int port;
};

/* Each json_t is a set: an object whose members are named by path or port. */
struct guard {
    bool is_armed;
    bool is_preparing;
    bool clock_has_moved;
    char *project;
    char *scratch;
    struct list may_change;
    struct list services; /* of struct service_address */
    json_t *ports;

    struct ledger ledger;
    bool has_met_users_file;   /* until then no descriptor can lead to one, and writes go unread */
    json_t *read;              /* by the world, at any time */
    json_t *updated;           /* the user's files that were opened for reading and writing */
    json_t *dropped;           /* the user's files to which a change was dropped */
    int watcher;               /* an inotify descriptor for reads of `updated` files, or -1 */
    json_t *watched;           /* paths by the number of their watch */
    json_t *certificate_files; /* see guard_list_certificate_files */

    struct refusal *refused_data;
    struct refusal *fatal_address; /* one of the following */
    struct list refused_addresses;
};

/* guard.c */
struct guard *guard_new(void);
void guard_free(struct guard *guard);
struct guard *guard_of(const struct task *task);
void set_add(json_t *set, const char *member);
bool set_has(const json_t *set, const char *member);

/* guard.c: `who` is a process tree's name. Only the first refusal of data is kept. */
void guard_refuse_data(struct guard *guard, const char *who, pid_t process, const char *path);
void guard_refuse_address(struct guard *guard, const char *who, const char *address);

/* guard_files.c: false, with the thread still stopped, if the call may go on as it is. */
bool guard_serve_file_call(struct task *task, const struct syscall_spec *spec,
                           struct syscall *call);

/* reads.c. Reading a file to which a change was dropped ends the run. */
void reads_note(struct guard *guard, const char *path);
void reads_watch(struct guard *guard, const char *path);
void reads_collect(struct guard *guard);

/* certificate_files.c: the task opens this file to read it. */
void certificate_files_note(const struct task *task, const char *path);

/* ownership.c */
enum use {
    TO_FILL,  /* it is opened or written, so an empty file is as good as a new one */
    TO_MAKE,  /* it is created, or replaced by another */
    TO_ALTER, /* anything else: a file that is not there is nobody's */
};

/* Whose the file is, or will be. `thread` is the one that is about to change it. */
enum owner ownership_find(struct guard *guard, pid_t thread, const char *path, enum use use);
bool owner_is_user(enum owner owner);

/* For "app.db-wal", cuts the path to "app.db" if that is one of the `updated` files. */
bool ownership_find_main_file(const struct guard *guard, char *path);

/* guard_connections.c */
enum admission {
    ADMITTED,
    SYSTEM_SERVICE, /* a name look-up or a log: admitted, and no step */
    NOBODY_LISTENS, /* answered as the kernel would, and not held against anybody */
    NOT_ADMITTED,
};

enum admission guard_admit(const struct task *task, const char *address);

/* Whether it is the TCP address of a service that the target declares `external`. */
bool guard_knows_as_external(const struct guard *guard, const char *address);

/* confinement.c: in a new process, before its exec. False, with errno set, if it fails. */
bool confinement_enter(const struct guard *guard);

#endif
