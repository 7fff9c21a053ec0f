/* The system calls in which a thread sleeps, and how each is told for how long. */
#ifndef IDEMRIG_SUPERVISOR_SLEEP_CALLS_H
#define IDEMRIG_SUPERVISOR_SLEEP_CALLS_H

#include "harness/supervisor/syscalls.h"

#include <time.h>

struct task;

enum sleep_limit {
    NO_LIMIT,
    DEADLINE,       /* a time on some clock */
    LENGTH,         /* a length of time, for all of which the caller expects to sleep */
    LONGEST,        /* a length, but the call often ends early, so its caller looks at the clock */
    COUNTED_DOWN,   /* a length that the kernel replaces by the time left, when interrupted */
    SOCKET_TIMEOUT, /* a length that was set on the socket beforehand */
};

enum time_format { MILLISECONDS, TIMESPEC, TIMEVAL };

struct sleep_call {
    int number;
    enum sleep_limit limit;
    enum time_format format;
    unsigned argument; /* the limit, its address, or the socket */
    struct condition only_if;
};

/* Makes those calls stop that have a deadline to translate, or whose start has to be known. */
bool sleep_calls_add_rules(scmp_filter_ctx rules);

/* NULL unless the call is a sleep whose limit, if it has one, can be read. */
const struct sleep_call *sleep_call_find(const struct task *task, const struct syscall *call);

/* The length, or the deadline on its own clock. NEVER if there is none, -1 if it is not valid. */
int64_t sleep_call_read_limit(const struct sleep_call *kind, const struct task *task,
                              const struct syscall *call);

/* Gives the call another limit. One that is passed by address is written at `address`. */
void sleep_call_write_limit(const struct sleep_call *kind, const struct task *task,
                            struct syscall *call, uint64_t address, int64_t ns);

/* The clock on which the call's deadline lies. */
clockid_t sleep_call_clock(const struct syscall *call);

/* Where the call reports how much of an interrupted sleep was left, or 0. */
uint64_t sleep_call_remainder(const struct syscall *call);

#endif
