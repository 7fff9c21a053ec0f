/* See harness/supervisor/arch.h. */
#ifndef IDEMRIG_SUPERVISOR_ARCH_AARCH64_DEFINITIONS_H
#define IDEMRIG_SUPERVISOR_ARCH_AARCH64_DEFINITIONS_H

#include <seccomp.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/user.h>

struct registers {
    struct user_regs_struct general;
    bool is_native;
    bool is_at_interrupt;
};

/* The scalable vector registers as ptrace gives them, with room for the longest there can be. */
struct vectors {
    long set; /* which of ptrace's sets they are, or 0 if they were not in use */
    struct {
        uint32_t size, most_size;
        uint16_t length, most_length, flags, reserved;
        uint8_t registers[9 * 1024];
    } saved;
};

/* clang-format off */
#define SYSCALL_INSTRUCTION {0x01, 0x00, 0x00, 0xd4} /* svc #0 */
/* clang-format on */
#define KERNEL_VDSO_PREFIX "__kernel_"
#define KERNEL_VDSO_VERSION "LINUX_2.6.39"
#define LIBRARY_FOLDER "/usr/lib/aarch64-linux-gnu"

enum { DWARF_REGISTERS = 32 };

/* arm64 has only the successors of these. libseccomp gives each a number that no call has. */
#define SYS_alarm SCMP_SYS(alarm)
#define SYS_chmod SCMP_SYS(chmod)
#define SYS_chown SCMP_SYS(chown)
#define SYS_creat SCMP_SYS(creat)
#define SYS_epoll_wait SCMP_SYS(epoll_wait)
#define SYS_futimesat SCMP_SYS(futimesat)
#define SYS_lchown SCMP_SYS(lchown)
#define SYS_link SCMP_SYS(link)
#define SYS_lstat SCMP_SYS(lstat)
#define SYS_mkdir SCMP_SYS(mkdir)
#define SYS_mknod SCMP_SYS(mknod)
#define SYS_open SCMP_SYS(open)
#define SYS_pause SCMP_SYS(pause)
#define SYS_poll SCMP_SYS(poll)
#define SYS_rename SCMP_SYS(rename)
#define SYS_rmdir SCMP_SYS(rmdir)
#define SYS_select SCMP_SYS(select)
#define SYS_stat SCMP_SYS(stat)
#define SYS_symlink SCMP_SYS(symlink)
#define SYS_time SCMP_SYS(time)
#define SYS_unlink SCMP_SYS(unlink)
#define SYS_utime SCMP_SYS(utime)
#define SYS_utimes SCMP_SYS(utimes)

#endif
