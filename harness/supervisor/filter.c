/* The seccomp filter: only calls that may be a step, or that concern time, stop a thread. */
#include "harness/supervisor/task.h"

#include "harness/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define STOP SCMP_ACT_TRACE(0)

static const int always[] = {
    SYS_write,   SYS_writev,    SYS_pwrite64, SYS_pwritev,         SYS_pwritev2, SYS_sendto,
    SYS_sendmsg, SYS_sendfile,  SYS_connect,  SYS_copy_file_range, SYS_fsync,    SYS_fdatasync,
    SYS_msync,   SYS_ftruncate, SYS_flock,    SYS_rename,          SYS_renameat, SYS_renameat2,
    SYS_link,    SYS_linkat,    SYS_symlink,  SYS_symlinkat,       SYS_unlink,   SYS_unlinkat,
    SYS_mkdir,   SYS_mkdirat,   SYS_rmdir,
};

/* Calls that stop when the masked bits of one argument have a value. */
static const struct {
    int call;
    unsigned argument;
    uint32_t mask;
    uint32_t value;
} sometimes[] = {
    {SYS_open, 1, O_CREAT, O_CREAT},         {SYS_open, 1, O_TRUNC, O_TRUNC},
    {SYS_openat, 2, O_CREAT, O_CREAT},       {SYS_openat, 2, O_TRUNC, O_TRUNC},
    {SYS_fcntl, 1, UINT32_MAX, F_SETLK},     {SYS_fcntl, 1, UINT32_MAX, F_SETLKW},
    {SYS_fcntl, 1, UINT32_MAX, F_OFD_SETLK}, {SYS_fcntl, 1, UINT32_MAX, F_OFD_SETLKW},
};

static bool add_rules(scmp_filter_ctx rules)
{
    int failures = seccomp_attr_set(rules, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW);
    for (size_t i = 0; i < COUNT_OF(always); i++)
        failures |= seccomp_rule_add(rules, STOP, always[i], 0);
    for (size_t i = 0; i < COUNT_OF(sometimes); i++)
        failures |= seccomp_rule_add(rules, STOP, sometimes[i].call, 1,
                                     SCMP_CMP(sometimes[i].argument, SCMP_CMP_MASKED_EQ,
                                              sometimes[i].mask, sometimes[i].value));
    /* Work queued on a ring cannot be seen. Refused one, runtimes go back to plain calls. */
    failures |= seccomp_rule_add(rules, SCMP_ACT_ERRNO(ENOSYS), SYS_io_uring_setup, 0);
    return !failures && timekeeping_add_rules(rules);
}

/* Compiled once, since every command that a world runs gets the same filter. */
static bool compile(scmp_filter_ctx rules, struct sock_fprog *filter)
{
    int file = memfd_create("filter", MFD_CLOEXEC);
    if (file < 0)
        return false;
    off_t size = seccomp_export_bpf(rules, file) == 0 ? lseek(file, 0, SEEK_END) : 0;
    filter->len = size / sizeof(struct sock_filter);
    filter->filter = allocate(size);
    bool whole = size > 0 && pread(file, filter->filter, size, 0) == size;
    close(file);
    return whole;
}

bool filter_build(struct sock_fprog *filter)
{
    scmp_filter_ctx rules = must(seccomp_init(SCMP_ACT_ALLOW));
    bool built = add_rules(rules) && compile(rules, filter);
    seccomp_release(rules);
    return built;
}
