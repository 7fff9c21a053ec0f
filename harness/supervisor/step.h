/* A step is a system call by which a process changes something outside itself. */
#ifndef IDEMRIG_SUPERVISOR_STEP_H
#define IDEMRIG_SUPERVISOR_STEP_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

enum step_kind {
    STEP_WRITE,
    STEP_SYNC,
    STEP_CREATE,
    STEP_TRUNCATE,
    STEP_RENAME,
    STEP_LINK,
    STEP_REMOVE,
    STEP_ATTRIBUTE, /* a file's mode, owner, times or extended attributes */
    STEP_LOCK,
    STEP_UNLOCK,
    STEP_CONNECT,
    STEP_SEND,   /* on a connection that the process opened */
    STEP_ANSWER, /* on a connection that it accepted */
};

/* What a step makes safe against a power cut. */
enum sync_reach { SYNCS_NOTHING, SYNCS_OBJECT, SYNCS_EVERYTHING };

struct conversation;

/* A step that is about to happen. Valid only while the watcher runs. */
struct step {
    enum step_kind kind;
    pid_t process;
    pid_t thread;
    char object[PATH_MAX]; /* a file's path; or who is called: a process tree's name, else an
                              address */
    char detail[24];       /* which lock, attribute or command; the same for every request */
    char label[48];        /* how the command starts, for people */
    bool foreign;          /* it calls something that we did not start */
    int caller_port;       /* the same at both ends of one TCP connection */
    ino_t socket;          /* on which it sends */
    int descriptor;        /* of the file that it writes to */
    enum sync_reach syncs; /* by the call alone; the descriptor's flags may add to that */
    const struct conversation *conversation; /* by which a send can be read, or NULL */
    size_t payload_size;
    char payload[16384];   /* the start of what is written */
    char source[PATH_MAX]; /* only for a STEP_RENAME: the old name */
};

enum step_fate {
    STEP_GOES,
    STEP_IS_HELD,      /* until process_tree_release */
    STEP_FAILS,        /* as it really can: disk full, connection reset or refused */
    STEP_SEEMS_FAILED, /* it happens, and then reports an I/O error */
    STEP_IS_CUT_SHORT, /* for a STEP_WRITE with a payload: only its start is written, as it is told
                        */
    /*
     * On a socket. The call succeeds and the process runs on, but its bytes are kept back until
     * process_tree_release, and are lost if the process tree is killed. Later sends on that socket
     * are still shown, and queue behind it. A send whose bytes cannot be kept back is held instead.
     */
    STEP_IS_DELAYED,
};

/* "write", "fsync", "send" and so on. */
const char *step_kind_name(enum step_kind kind);

/* The inverse, for names that step_kind_name gave. */
enum step_kind step_kind_from_name(const char *name);

/* The error with which such a step can really fail, or 0 if failing it would be unfair. */
int step_kind_errno(enum step_kind kind);

bool step_kind_is_on_file(enum step_kind kind);

/* Whether it takes or drops a lock. */
bool step_kind_is_on_lock(enum step_kind kind);

/* Whether its payload holds the text, which may be NULL. */
bool step_carries(const struct step *step, const char *text);

#endif
