/* It has every function that old kernels have too, since a runtime may insist on finding them. */
#include "harness/supervisor/vdso/clock.h"

#include <sys/syscall.h>

int vdso_clock_gettime(clockid_t clock, struct timespec *time) __asm__("__kernel_clock_gettime");
int vdso_gettimeofday(struct timeval *time, struct timezone *zone) __asm__("__kernel_gettimeofday");

int vdso_clock_gettime(clockid_t clock, struct timespec *time)
{
    return read_clock(clock, time);
}

int vdso_gettimeofday(struct timeval *time, struct timezone *zone)
{
    return read_time_of_day(time, zone);
}

/* The second macro is there so that SYS_... is expanded before it becomes text. */
#define BARE_CALL(name) NUMBERED_CALL(name, SYS_##name)
#define NUMBERED_CALL(name, number) __asm__(CALL_TEXT(name, number))
#define CALL_TEXT(name, number)                                         \
    ".pushsection .text\n.balign 4\n"                                   \
    ".global __kernel_" #name "\n.type __kernel_" #name ", %function\n" \
    "__kernel_" #name ": mov x8, " #number "\nsvc 0\nret\n.popsection"

BARE_CALL(clock_getres);

/* Signal handlers return through the kernel's own, which stays mapped. */
BARE_CALL(rt_sigreturn);
