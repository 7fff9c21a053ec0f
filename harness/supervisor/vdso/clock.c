/*
 * The vDSO that supervised programs get in place of the kernel's. Every runtime, static Go
 * included, looks its clock up here, so the fake time costs no stop. No libc, no relocations.
 */
#include "harness/supervisor/vdso/clock.h"

typedef int clock_function(clockid_t, struct timespec *);

int read_clock(clockid_t clock, struct timespec *time)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the supervisor wrote the address. */
    int failure = ((clock_function *)clock_page.kernel_clock_gettime)(clock, time);
    if (failure)
        return failure;
    *time = clock_setting_apply(clock_page.settings[clock_page.current], clock, *time);
    if (!clock_page.was_read && clock_is_moved(clock))
        clock_page.was_read = true;
    return 0;
}

int read_time_of_day(struct timeval *time, struct timezone *zone)
{
    struct timespec now;
    read_clock(CLOCK_REALTIME, &now);
    if (time)
        *time = (struct timeval){now.tv_sec, now.tv_nsec / NS_PER_US};
    if (zone)
        *zone = (struct timezone){0};
    return 0;
}
