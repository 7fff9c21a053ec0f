/* The seccomp filter: only calls that concern files, sockets or time stop a thread. */
#include "harness/supervisor/task.h"

#include "harness/base/memory.h"
#include "harness/supervisor/syscalls.h"

#include <sys/mman.h>
#include <unistd.h>

static bool add_rules(scmp_filter_ctx rules)
{
    return seccomp_attr_set(rules, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW) == 0 &&
           syscalls_add_rules(rules) && timekeeping_add_rules(rules);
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

bool filter_build(struct sock_fprog *filter, bool stops_at_stats)
{
    scmp_filter_ctx rules = must(seccomp_init(SCMP_ACT_ALLOW));
    bool built = add_rules(rules) && (!stops_at_stats || file_times_add_rules(rules)) &&
                 compile(rules, filter);
    seccomp_release(rules);
    return built;
}
