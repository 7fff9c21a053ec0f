/* See harness/supervisor/arch.h. */
#ifndef IDEMRIG_SUPERVISOR_ARCH_X86_64_DEFINITIONS_H
#define IDEMRIG_SUPERVISOR_ARCH_X86_64_DEFINITIONS_H

#include <sys/syscall.h>
#include <sys/user.h>

struct registers {
    struct user_regs_struct general;
};

struct vectors {
    char unused; /* a call leaves them all as they were */
};

/* clang-format off */
#define SYSCALL_INSTRUCTION {0x0f, 0x05}
/* clang-format on */
#define KERNEL_VDSO_PREFIX "__vdso_"
#define KERNEL_VDSO_VERSION "LINUX_2.6"
#define LIBRARY_FOLDER "/usr/lib/x86_64-linux-gnu"

enum { DWARF_REGISTERS = 17 };

#endif
