/* The page through which the supervisor tells a process the time. It lies just below the vDSO. */
#ifndef IDEMRIG_SUPERVISOR_VDSO_PAGE_H
#define IDEMRIG_SUPERVISOR_VDSO_PAGE_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* Neither it nor the vDSO has to start a page of memory, so those may be larger. */
enum { CLOCK_PAGE_SIZE = 4096 };

#define NS_PER_SECOND INT64_C(1000000000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_US INT64_C(1000)

struct clock_setting {
    int64_t ahead_ns;  /* added to wall and monotonic time alike */
    int64_t pinned_ns; /* unless zero, the wall clock stands still at this time */
};

struct clock_page {
    struct clock_setting settings[2]; /* written in turn, so that no reader sees half of one */
    uint64_t kernel_clock_gettime;    /* addresses in the kernel's own vDSO */
    uint64_t kernel_getcpu;
    uint32_t system_call;      /* the instruction, for a thread that the supervisor borrows */
    struct itimerspec scratch; /* and the argument of its call */
    uint8_t current;
    uint8_t was_read;
};

static inline int64_t timespec_to_ns(struct timespec time)
{
    return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static inline struct timespec timespec_from_ns(int64_t ns)
{
    return (struct timespec){ns / NS_PER_SECOND, ns % NS_PER_SECOND};
}

/* Clocks that count processor time are not moved. */
static inline bool clock_is_moved(clockid_t clock)
{
    return clock >= 0 && clock != CLOCK_PROCESS_CPUTIME_ID && clock != CLOCK_THREAD_CPUTIME_ID;
}

static inline struct timespec clock_setting_apply(struct clock_setting setting, clockid_t clock,
                                                  struct timespec real)
{
    if (setting.pinned_ns && (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE))
        return timespec_from_ns(setting.pinned_ns);
    if (!clock_is_moved(clock))
        return real;
    return timespec_from_ns(timespec_to_ns(real) + setting.ahead_ns);
}

#endif
