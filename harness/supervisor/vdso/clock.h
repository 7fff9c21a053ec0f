/* What each processor's vdso.c builds its functions from. */
#ifndef IDEMRIG_SUPERVISOR_VDSO_CLOCK_H
#define IDEMRIG_SUPERVISOR_VDSO_CLOCK_H

#include "harness/supervisor/vdso/page.h"

#include <sys/time.h>

#pragma GCC visibility push(hidden)
extern volatile struct clock_page clock_page;

/* As clock_gettime and gettimeofday, on the fake clock. */
int read_clock(clockid_t clock, struct timespec *time);
int read_time_of_day(struct timeval *time, struct timezone *zone);
#pragma GCC visibility pop

#endif
