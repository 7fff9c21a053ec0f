/*
 * The vDSO that supervised programs get in place of the kernel's. Every runtime, static Go
 * included, looks its clock up here, so the fake time costs no stop. No libc, no relocations.
 */
#include "harness/supervisor/vdso/page.h"

#include <sys/time.h>

typedef int clock_function(clockid_t, struct timespec *);

extern volatile struct clock_page clock_page __attribute__((visibility("hidden")));

int vdso_clock_gettime(clockid_t clock, struct timespec *time) __asm__("__vdso_clock_gettime");
int vdso_gettimeofday(struct timeval *time, struct timezone *zone) __asm__("__vdso_gettimeofday");
time_t vdso_time(time_t *seconds) __asm__("__vdso_time");

static int read_clock(clockid_t clock, struct timespec *time)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the supervisor wrote the address. */
    int failure = ((clock_function *)clock_page.kernel_clock_gettime)(clock, time);
    if (failure)
        return failure;
    *time = clock_setting_apply(clock_page.settings[clock_page.current], clock, *time);
    if (!clock_page.was_read)
        clock_page.was_read = true;
    return 0;
}

int vdso_clock_gettime(clockid_t clock, struct timespec *time)
{
    return read_clock(clock, time);
}

int vdso_gettimeofday(struct timeval *time, struct timezone *zone)
{
    struct timespec now;
    read_clock(CLOCK_REALTIME, &now);
    if (time)
        *time = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    if (zone)
        *zone = (struct timezone){0};
    return 0;
}

time_t vdso_time(time_t *seconds)
{
    struct timespec now;
    read_clock(CLOCK_REALTIME, &now);
    if (seconds)
        *seconds = now.tv_sec;
    return now.tv_sec;
}
