#include "harness/supervisor/sleep_calls.h"

#include "harness/base/memory.h"
#include "harness/supervisor/task.h"

#include <linux/futex.h>
#include <sys/syscall.h>

/* Newer than the headers of some supported systems. */
enum { CALL_FUTEX_WAITV = 449, CALL_FUTEX_WAIT = 455, OPERATION_LOCK_PI2 = 13 };

#define FUTEX_OPERATION(operation) .only_if = {1, (uint32_t)FUTEX_CMD_MASK, operation}
#define ALWAYS .only_if = {0}

/* The first row that fits counts. io_getevents has none, since io_setup is refused. */
static const struct sleep_call sleep_calls[] = {
    {SYS_futex, LONGEST, TIMESPEC, 3, FUTEX_OPERATION(FUTEX_WAIT)},
    {SYS_futex, DEADLINE, TIMESPEC, 3, FUTEX_OPERATION(FUTEX_WAIT_BITSET)},
    {SYS_futex, DEADLINE, TIMESPEC, 3, FUTEX_OPERATION(FUTEX_WAIT_REQUEUE_PI)},
    {SYS_futex, DEADLINE, TIMESPEC, 3, FUTEX_OPERATION(FUTEX_LOCK_PI)},
    {SYS_futex, DEADLINE, TIMESPEC, 3, FUTEX_OPERATION(OPERATION_LOCK_PI2)},
    {CALL_FUTEX_WAITV, DEADLINE, TIMESPEC, 3, ALWAYS},
    {CALL_FUTEX_WAIT, DEADLINE, TIMESPEC, 4, ALWAYS},
    {SYS_mq_timedsend, DEADLINE, TIMESPEC, 4, ALWAYS},
    {SYS_mq_timedreceive, DEADLINE, TIMESPEC, 4, ALWAYS},
    {SYS_clock_nanosleep, DEADLINE, TIMESPEC, 2, {1, TIMER_ABSTIME, TIMER_ABSTIME}},
    {SYS_clock_nanosleep, LENGTH, TIMESPEC, 2, {1, TIMER_ABSTIME, 0}},
    {SYS_nanosleep, LENGTH, TIMESPEC, 0, ALWAYS},
    {SYS_poll, LENGTH, MILLISECONDS, 2, ALWAYS},
    {SYS_rt_sigtimedwait, LENGTH, TIMESPEC, 2, ALWAYS},
    {SYS_semtimedop, LENGTH, TIMESPEC, 3, ALWAYS},
    {SYS_epoll_wait, LONGEST, MILLISECONDS, 3, ALWAYS},
    {SYS_epoll_pwait, LONGEST, MILLISECONDS, 3, ALWAYS},
    {SYS_epoll_pwait2, LONGEST, TIMESPEC, 3, ALWAYS},
    {SYS_select, COUNTED_DOWN, TIMEVAL, 4, ALWAYS},
    {SYS_pselect6, COUNTED_DOWN, TIMESPEC, 4, ALWAYS},
    {SYS_ppoll, COUNTED_DOWN, TIMESPEC, 2, ALWAYS},
    {SYS_read, SOCKET_TIMEOUT, ALWAYS},
    {SYS_readv, SOCKET_TIMEOUT, ALWAYS},
    {SYS_recvfrom, SOCKET_TIMEOUT, ALWAYS},
    {SYS_recvmsg, SOCKET_TIMEOUT, ALWAYS},
    {SYS_accept, SOCKET_TIMEOUT, ALWAYS},
    {SYS_accept4, SOCKET_TIMEOUT, ALWAYS},
    {SYS_accept, NO_LIMIT, ALWAYS},
    {SYS_accept4, NO_LIMIT, ALWAYS},
    {SYS_rt_sigsuspend, NO_LIMIT, ALWAYS},
    {SYS_pause, NO_LIMIT, ALWAYS},
    {SYS_wait4, NO_LIMIT, ALWAYS},
    {SYS_waitid, NO_LIMIT, ALWAYS},
};

/*
 * Short sleeps are too frequent to stop, and little is lost by not knowing when they began. So a
 * poll stops only from 1024 ms up, and a bare nanosleep only if its caller asks what is left of it,
 * which Go's scheduler does not.
 */
static int add_rule(scmp_filter_ctx rules, const struct sleep_call *kind)
{
    const uint32_t sign = UINT32_C(1) << 31;
    if (kind->number == SYS_poll) {
        int failures = 0;
        for (uint32_t bit = 1024; bit < sign; bit <<= 1)
            failures |= seccomp_rule_add(rules, SCMP_ACT_TRACE(0), SYS_poll, 1,
                                         SCMP_A2(SCMP_CMP_MASKED_EQ, sign | bit, bit));
        return failures;
    }
    const struct condition *only_if = &kind->only_if;
    struct scmp_arg_cmp tests[] = {
        SCMP_CMP(kind->number == SYS_nanosleep ? 1 : kind->argument, SCMP_CMP_NE, 0),
        SCMP_CMP(only_if->argument, SCMP_CMP_MASKED_EQ, only_if->mask, only_if->value)};
    return seccomp_rule_add_array(rules, SCMP_ACT_TRACE(0), kind->number, only_if->mask ? 2 : 1,
                                  tests);
}

bool sleep_calls_add_rules(scmp_filter_ctx rules)
{
    int failures = seccomp_rule_add(rules, SCMP_ACT_TRACE(0), SYS_restart_syscall, 0);
    for (size_t i = 0; i < COUNT_OF(sleep_calls); i++)
        if (sleep_calls[i].limit == DEADLINE || sleep_calls[i].limit == LENGTH)
            failures |= add_rule(rules, &sleep_calls[i]);
    return !failures;
}

const struct sleep_call *sleep_call_find(const struct task *task, const struct syscall *call)
{
    for (size_t i = 0; i < COUNT_OF(sleep_calls); i++) {
        const struct sleep_call *kind = &sleep_calls[i];
        if (kind->number == call->number &&
            (call->arguments[kind->only_if.argument] & kind->only_if.mask) == kind->only_if.value &&
            (kind->limit != SOCKET_TIMEOUT || sleep_call_read_limit(kind, task, call) != NEVER))
            return kind;
    }
    return NULL;
}

int64_t sleep_call_read_limit(const struct sleep_call *kind, const struct task *task,
                              const struct syscall *call)
{
    uint64_t argument = call->arguments[kind->argument];
    struct timespec time;
    if (kind->limit == NO_LIMIT)
        return NEVER;
    if (kind->limit == SOCKET_TIMEOUT)
        return socket_timeouts_find(task, (int)argument);
    if (kind->format == MILLISECONDS)
        return (int)argument < 0 ? NEVER : (int)argument * NS_PER_MS;
    if (!argument || !clock_is_moved(sleep_call_clock(call)))
        return NEVER;
    if (!tracee_read(task->thread, argument, &time, sizeof time))
        return -1;
    return clock_parse(time, kind->format == TIMEVAL ? NS_PER_US : 1);
}

void sleep_call_write_limit(const struct sleep_call *kind, const struct task *task,
                            struct syscall *call, uint64_t address, int64_t ns)
{
    ns = ns > 0 ? ns : 0;
    struct timespec time = timespec_from_ns(ns);
    time.tv_nsec /= kind->format == TIMEVAL ? NS_PER_US : 1;
    if (kind->format == MILLISECONDS)
        call->arguments[kind->argument] = (ns + NS_PER_MS - 1) / NS_PER_MS;
    else if (tracee_write(task->thread, address, &time, sizeof time))
        call->arguments[kind->argument] = address;
}

clockid_t sleep_call_clock(const struct syscall *call)
{
    int option = (int)call->arguments[1];
    switch (call->number) {
    case SYS_clock_nanosleep:
        return (clockid_t)call->arguments[0];
    case CALL_FUTEX_WAITV:
        return (clockid_t)call->arguments[4];
    case CALL_FUTEX_WAIT:
        return (clockid_t)call->arguments[5];
    case SYS_futex:
        return option & FUTEX_CLOCK_REALTIME || (option & FUTEX_CMD_MASK) == FUTEX_LOCK_PI
                   ? CLOCK_REALTIME
                   : CLOCK_MONOTONIC;
    default:
        return CLOCK_REALTIME;
    }
}

uint64_t sleep_call_remainder(const struct syscall *call)
{
    if (call->number == SYS_nanosleep)
        return call->arguments[1];
    return call->number == SYS_clock_nanosleep ? call->arguments[3] : 0;
}
