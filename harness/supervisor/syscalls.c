#include "harness/supervisor/syscalls.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NONE = -1 };

/* Newer than the headers that we build with. */
enum { FCHMODAT2 = 452, SETXATTRAT = 463, REMOVEXATTRAT = 466 };

/* clang-format off */
#define FD(n) .object = {n, NONE}
#define PATH(n) .object = {NONE, n}
#define AT(n) .object = {n, (n) + 1}
#define NO_OBJECT .object = {NONE, NONE}
#define FROM_PATH .source = {NONE, 0}
#define FROM_AT .source = {0, 1}
#define IF_COMMAND(command) .stops_if = {{1, UINT32_MAX, command}}
#define IF_FILE(n) .stops_if = {{n, O_DIRECTORY | O_PATH, 0}}
#define IF_TMPFILE(n) .stops_if = {{n, O_TMPFILE, O_TMPFILE}}
#define IF_SHARED_AND_WRITABLE \
    .stops_if = {{2, PROT_WRITE, PROT_WRITE}, {3, MAP_SHARED | MAP_ANONYMOUS, MAP_SHARED}}

/* An open that only reads stops too: being read is what tells a store from a log. */
static const struct syscall_spec table[] = {
    {SYS_write, WRITES, FD(0)},
    {SYS_writev, WRITES, FD(0)},
    {SYS_pwrite64, WRITES, FD(0)},
    {SYS_pwritev, WRITES, FD(0)},
    {SYS_pwritev2, WRITES, FD(0)},
    {SYS_sendto, WRITES, FD(0)},
    {SYS_sendmsg, WRITES, FD(0)},
    {SYS_sendmmsg, WRITES, FD(0)},
    {SYS_sendfile, COPIES, FD(0)},
    {SYS_splice, COPIES, FD(2)},
    {SYS_copy_file_range, COPIES, FD(2)},
    {SYS_ioctl, COPIES, FD(0), IF_COMMAND(FICLONE)},
    {SYS_ioctl, COPIES, FD(0), IF_COMMAND(FICLONERANGE)},
    {SYS_mmap, MAPS, FD(4), IF_SHARED_AND_WRITABLE},

    {SYS_openat, OPENS, AT(0), IF_FILE(2)},
    {SYS_openat, OPENS, AT(0), IF_TMPFILE(2)},
    {SYS_open, OPENS, PATH(0), IF_FILE(1)},
    {SYS_open, OPENS, PATH(0), IF_TMPFILE(1)},
    {SYS_openat2, OPENS, AT(0)},
    {SYS_creat, OPENS, PATH(0)},
    {SYS_truncate, RESIZES, PATH(0)},
    {SYS_ftruncate, RESIZES, FD(0)},
    {SYS_fallocate, RESIZES, FD(0)},

    {SYS_mkdir, MAKES, PATH(0)},
    {SYS_mkdirat, MAKES, AT(0)},
    {SYS_mknod, MAKES, PATH(0)},
    {SYS_mknodat, MAKES, AT(0)},
    {SYS_symlink, LINKS, PATH(1), .source = {NONE, NONE}},
    {SYS_symlinkat, LINKS, AT(1), .source = {NONE, NONE}},
    {SYS_link, LINKS, PATH(1), FROM_PATH},
    {SYS_linkat, LINKS, AT(2), FROM_AT},
    {SYS_rename, RENAMES, PATH(1), FROM_PATH},
    {SYS_renameat, RENAMES, AT(2), FROM_AT},
    {SYS_renameat2, RENAMES, AT(2), FROM_AT},
    {SYS_unlink, REMOVES, PATH(0)},
    {SYS_unlinkat, REMOVES, AT(0)},
    {SYS_rmdir, REMOVES, PATH(0)},

    {SYS_chmod, SETS_MODE, PATH(0)},
    {SYS_fchmod, SETS_MODE, FD(0)},
    {SYS_fchmodat, SETS_MODE, AT(0)},
    {FCHMODAT2, SETS_MODE, AT(0)},
    {SYS_chown, SETS_OWNER, PATH(0)},
    {SYS_lchown, SETS_OWNER, PATH(0)},
    {SYS_fchown, SETS_OWNER, FD(0)},
    {SYS_fchownat, SETS_OWNER, AT(0)},
    {SYS_utime, SETS_TIMES, PATH(0)},
    {SYS_utimes, SETS_TIMES, PATH(0)},
    {SYS_futimesat, SETS_TIMES, AT(0)},
    {SYS_utimensat, SETS_TIMES, AT(0)},
    {SYS_setxattr, SETS_XATTR, PATH(0)},
    {SYS_lsetxattr, SETS_XATTR, PATH(0)},
    {SYS_fsetxattr, SETS_XATTR, FD(0)},
    {SETXATTRAT, SETS_XATTR, AT(0)},
    {SYS_removexattr, SETS_XATTR, PATH(0)},
    {SYS_lremovexattr, SETS_XATTR, PATH(0)},
    {SYS_fremovexattr, SETS_XATTR, FD(0)},
    {REMOVEXATTRAT, SETS_XATTR, AT(0)},

    {SYS_fsync, SYNCS, FD(0)},
    {SYS_fdatasync, SYNCS, FD(0)},
    {SYS_sync_file_range, SYNCS, FD(0)},
    {SYS_syncfs, SYNCS, FD(0)},
    {SYS_sync, SYNCS, NO_OBJECT},
    {SYS_msync, SYNCS, NO_OBJECT},
    {SYS_flock, LOCKS, FD(0)},
    {SYS_fcntl, LOCKS, FD(0), IF_COMMAND(F_SETLK)},
    {SYS_fcntl, LOCKS, FD(0), IF_COMMAND(F_SETLKW)},
    {SYS_fcntl, LOCKS, FD(0), IF_COMMAND(F_OFD_SETLK)},
    {SYS_fcntl, LOCKS, FD(0), IF_COMMAND(F_OFD_SETLKW)},

    {SYS_connect, CONNECTS, FD(0)},
    {SYS_shutdown, SHUTS_DOWN, FD(0)},
};
/* clang-format on */

/* Work that is queued with the kernel cannot be seen. Refused a queue, runtimes use plain calls. */
static const int refused[] = {SYS_io_uring_setup, SYS_io_setup};

bool syscalls_add_rules(scmp_filter_ctx rules)
{
    int failures = 0;
    for (const struct syscall_spec *row = table; row < table + COUNT_OF(table); row++) {
        struct scmp_arg_cmp tests[COUNT_OF(row->stops_if)];
        unsigned count = 0;
        for (; count < COUNT_OF(tests) && row->stops_if[count].mask; count++) {
            struct condition when = row->stops_if[count];
            tests[count] = SCMP_CMP(when.argument, SCMP_CMP_MASKED_EQ, when.mask, when.value);
        }
        failures |=
            seccomp_rule_add_array(rules, SCMP_ACT_TRACE(0), (int)row->number, count, tests);
    }
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        failures |= seccomp_rule_add(rules, SCMP_ACT_ERRNO(ENOSYS), refused[i], 0);
    return !failures;
}

const struct syscall_spec *syscalls_find(long number)
{
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (table[i].number == number)
            return &table[i];
    return NULL;
}

static void name_descriptor(pid_t thread, int descriptor, char name[PATH_MAX])
{
    char link[64];
    if (descriptor == AT_FDCWD)
        snprintf(link, sizeof link, "/proc/%d/cwd", thread);
    else
        snprintf(link, sizeof link, "/proc/%d/fd/%d", thread, descriptor);
    ssize_t size = readlink(link, name, PATH_MAX - 1);
    name[size > 0 ? size : 0] = '\0';
}

void syscall_name(pid_t thread, const struct syscall *call, struct operand operand,
                  char name[PATH_MAX])
{
    char path[PATH_MAX];
    path[0] = name[0] = '\0';
    if (operand.path != NONE)
        tracee_read_text(thread, call->arguments[operand.path], path, sizeof path);
    if (path[0] != '/')
        name_descriptor(
            thread,
            operand.descriptor == NONE ? AT_FDCWD : (int)call->arguments[operand.descriptor], name);
    size_t used = strlen(name);
    snprintf(name + used, PATH_MAX - used, "%s%s", used && path[0] ? "/" : "", path);
}

const uint64_t *syscall_values(const struct syscall_spec *spec, const struct syscall *call)
{
    struct operand object = spec->object;
    return &call->arguments[(object.path == NONE ? object.descriptor : object.path) + 1];
}

int syscall_open_flags(pid_t thread, const struct syscall_spec *spec, const struct syscall *call)
{
    uint64_t flags = *syscall_values(spec, call);
    if (call->number == SYS_creat)
        return O_CREAT | O_WRONLY | O_TRUNC;
    /* There the argument points to a struct open_how, which starts with the flags. */
    if (call->number == SYS_openat2 && !tracee_read(thread, flags, &flags, sizeof flags))
        return O_PATH;
    return (int)flags;
}

size_t syscall_find_bytes(pid_t thread, const struct syscall *call, struct iovec parts[IOV_MAX])
{
    uint64_t address = call->arguments[1];
    size_t count = call->arguments[2];
    struct msghdr message; /* the first of sendmmsg's lies in the same place */
    switch (call->number) {
    case SYS_write:
    case SYS_pwrite64:
    case SYS_sendto:
        parts[0] = (struct iovec){(void *)address, count}; /* NOLINT(performance-no-int-to-ptr) */
        return 1;
    case SYS_sendmsg:
    case SYS_sendmmsg:
        if (!tracee_read(thread, address, &message, sizeof message))
            return 0;
        address = (uint64_t)message.msg_iov;
        count = message.msg_iovlen;
        break;
    default:
        break;
    }
    return count <= IOV_MAX && tracee_read(thread, address, parts, count * sizeof *parts) ? count
                                                                                          : 0;
}

bool path_is_stored(const char *path)
{
    return path[0] == '/' && !text_starts(path, "/proc/") && !text_starts(path, "/sys/") &&
           (!text_starts(path, "/dev/") || text_starts(path, "/dev/shm/"));
}

bool path_is_nameless(const char *path)
{
    return text_is(strrchr(path, ' '), " (deleted)");
}
