/*
 * It has every function that old kernels have too, because some runtimes insist on finding them:
 * rustix panics without getcpu.
 */
#include "harness/supervisor/vdso/clock.h"

#include <sys/syscall.h>

typedef long getcpu_function(unsigned *, unsigned *, void *);

int vdso_clock_gettime(clockid_t clock, struct timespec *time) __asm__("__vdso_clock_gettime");
int vdso_gettimeofday(struct timeval *time, struct timezone *zone) __asm__("__vdso_gettimeofday");
time_t vdso_time(time_t *seconds) __asm__("__vdso_time");
int vdso_clock_getres(clockid_t clock, struct timespec *step) __asm__("__vdso_clock_getres");
long vdso_getcpu(unsigned *processor, unsigned *node, void *cache) __asm__("__vdso_getcpu");

/* The kernel offers each under its plain name as well. */
__asm__(".irp name, clock_gettime, gettimeofday, time, clock_getres, getcpu\n"
        ".weak \\name\n"
        ".set \\name, __vdso_\\name\n"
        ".endr");

static long ask_kernel(long number, long first, long second)
{
    __asm__ volatile("syscall" : "+a"(number) : "D"(first), "S"(second) : "rcx", "r11", "memory");
    return number;
}

int vdso_clock_gettime(clockid_t clock, struct timespec *time)
{
    return read_clock(clock, time);
}

int vdso_gettimeofday(struct timeval *time, struct timezone *zone)
{
    return read_time_of_day(time, zone);
}

time_t vdso_time(time_t *seconds)
{
    struct timespec now;
    read_clock(CLOCK_REALTIME, &now);
    if (seconds)
        *seconds = now.tv_sec;
    return now.tv_sec;
}

int vdso_clock_getres(clockid_t clock, struct timespec *step)
{
    return (int)ask_kernel(SYS_clock_getres, clock, (long)step);
}

long vdso_getcpu(unsigned *processor, unsigned *node, void *cache)
{
    if (!clock_page.kernel_getcpu)
        return ask_kernel(SYS_getcpu, (long)processor, (long)node);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the supervisor wrote the address. */
    return ((getcpu_function *)clock_page.kernel_getcpu)(processor, node, cache);
}
