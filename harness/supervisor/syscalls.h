/*
 * The system calls that can change a file or a socket, and how to read their arguments. One table
 * makes the seccomp filter and decodes each stop, so a call cannot be in one and not in the other.
 */
#ifndef IDEMRIG_SUPERVISOR_SYSCALLS_H
#define IDEMRIG_SUPERVISOR_SYSCALLS_H

#include "harness/supervisor/tracee.h"

#include <limits.h>
#include <seccomp.h>
#include <sys/uio.h>

enum syscall_verb {
    OPENS,
    WRITES, /* bytes from memory */
    COPIES, /* bytes from another descriptor */
    RESIZES,
    MAKES,
    LINKS,
    RENAMES,
    REMOVES,
    SETS_MODE,
    SETS_OWNER,
    SETS_TIMES,
    SETS_XATTR,
    MAPS, /* shared and writable */
    SYNCS,
    LOCKS,
    CONNECTS,
    SHUTS_DOWN,
};

/* Which arguments name a file: a descriptor, a path, or a path below a descriptor. -1 for none. */
struct operand {
    int descriptor;
    int path;
};

/* The masked bits of one argument have a value. Zeroed, it always holds. */
struct condition {
    unsigned argument;
    uint32_t mask;
    uint32_t value;
};

struct syscall_spec {
    long number;
    enum syscall_verb verb;
    struct operand object;
    struct operand source; /* of a rename or a hard link */
    struct condition stops_if[2];
};

/* Makes the table's calls stop, and refuses those that cannot be seen. False if that fails. */
bool syscalls_add_rules(scmp_filter_ctx rules);

/* NULL for a call that is not in the table. */
const struct syscall_spec *syscalls_find(long number);

/* The absolute path as the call spells it, or something like "socket:[1234]", or "". */
void syscall_name(pid_t thread, const struct syscall *call, struct operand operand,
                  char name[PATH_MAX]);

/* The argument after the object's: a mode, an owner, or the flags of an open. */
const uint64_t *syscall_values(const struct syscall_spec *spec, const struct syscall *call);

/* For a call that OPENS. */
int syscall_open_flags(pid_t thread, const struct syscall_spec *spec, const struct syscall *call);

/* For a call that WRITES: where its bytes lie in the thread's memory. Returns how many parts. */
size_t syscall_find_bytes(pid_t thread, const struct syscall *call, struct iovec parts[IOV_MAX]);

/* False for a pipe, a socket, a device, and the kernel's own files. */
bool path_is_stored(const char *path);

/* Whether it is the name that /proc gives to an open file that no folder holds. */
bool path_is_nameless(const char *path);

#endif
