/*
 * Makes sleeps feel a jump of the clock, so that sweepers and reapers run.
 *
 * A sleep that a jump has shortened is interrupted. The kernel then resumes it by the call
 * restart_syscall, which stops, and there it is turned back into the call that it was, with the
 * limit that is left on the fake clock. So the kernel itself times it out, in that call's own way.
 */
#include "harness/supervisor/task.h"

#include "harness/base/memory.h"
#include "harness/supervisor/sleep_calls.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

static bool has_arguments_of(const struct syscall *call, const struct sleep *sleep)
{
    return sleep->kind && memcmp(call->arguments, sleep->arguments, sizeof call->arguments) == 0;
}

static bool is_call_of(const struct syscall *call, const struct sleep *sleep)
{
    return has_arguments_of(call, sleep) && call->number == sleep->kind->number;
}

/* A length is counted from now, which is too late unless the call is only just being made. */
static void note_sleep(struct task *task, const struct sleep_call *kind, const struct syscall *call)
{
    struct sleep *sleep = &task->time.sleep;
    *sleep = (struct sleep){.kind = kind, .ahead_ns = clock_ahead_ns(task)};
    memcpy(sleep->arguments, call->arguments, sizeof sleep->arguments);
    if (kind->limit == DEADLINE)
        return;
    int64_t length_ns = sleep_call_read_limit(kind, task, call);
    sleep->due_ns = length_ns == NEVER || length_ns < 0
                        ? length_ns
                        : clock_fake_ns(task, CLOCK_MONOTONIC) + length_ns;
}

static int64_t left_ns(const struct task *task)
{
    const struct sleep *sleep = &task->time.sleep;
    int64_t end_ns = sleep->due_ns;
    clockid_t clock = CLOCK_MONOTONIC;
    if (sleep->kind->limit == DEADLINE) {
        struct syscall call = {.number = sleep->kind->number};
        memcpy(call.arguments, sleep->arguments, sizeof call.arguments);
        end_ns = sleep_call_read_limit(sleep->kind, task, &call);
        clock = sleep_call_clock(&call);
    }
    return end_ns == NEVER ? NEVER : end_ns - clock_fake_ns(task, clock);
}

static void restore_call(struct task *task, struct syscall *call)
{
    long result = call->result;
    *call = task->entered;
    call->result = result;
    task->time.sleep.is_resuming = result == RESTART_WHERE_LEFT;
}

static void go_with_limit(struct task *task, const struct syscall *call, int64_t limit_ns)
{
    struct syscall changed = *call;
    if (limit_ns != NEVER)
        sleep_call_write_limit(task->time.sleep.kind, task, &changed, call_scratch(call), limit_ns);
    task->time.sleep.ahead_ns = clock_ahead_ns(task);
    task_go_and_return(task, call, &changed, restore_call);
}

/* The kernel is given a deadline on its own clock. */
static int64_t real_deadline_ns(const struct task *task, const struct syscall *call)
{
    int64_t deadline_ns = sleep_call_read_limit(task->time.sleep.kind, task, call);
    return deadline_ns == NEVER || deadline_ns < 0 ? NEVER : deadline_ns - clock_ahead_ns(task);
}

static void resume(struct task *task, struct syscall *call)
{
    struct sleep *sleep = &task->time.sleep;
    if (!has_arguments_of(call, sleep) || !(sleep->has_stopped || sleep->is_resuming) ||
        sleep->due_ns < 0) {
        task_go(task);
        return;
    }
    call->number = sleep->kind->number;
    go_with_limit(task, call,
                  sleep->kind->limit == DEADLINE ? real_deadline_ns(task, call) : left_ns(task));
}

bool sleepers_serve(struct task *task, struct syscall *call)
{
    if (call->number == SYS_restart_syscall) {
        resume(task, call);
        return true;
    }
    task->time.sleep.is_resuming = false;
    const struct sleep_call *kind = sleep_call_find(task, call);
    if (!kind || (kind->limit != DEADLINE && kind->limit != LENGTH))
        return false;
    note_sleep(task, kind, call);
    task->time.sleep.has_stopped = true;
    if (kind->limit == DEADLINE && clock_ahead_ns(task))
        go_with_limit(task, call, real_deadline_ns(task, call));
    else
        task_go(task);
    return true;
}

/* The call in which a thread sleeps. One that is running has no number. */
static struct syscall find_call(const struct task *task)
{
    char text[256];
    char *at = text;
    thread_read_file(task->thread, "syscall", text, sizeof text);
    struct syscall call = {.number = strtol(text, &at, 10)};
    if (at == text)
        call.number = -1;
    for (size_t i = 0; i < COUNT_OF(call.arguments); i++)
        call.arguments[i] = strtoull(at, &at, 16);
    return call;
}

bool sleepers_interrupt(struct task *task)
{
    task->time.interrupted_call = find_call(task);
    task->time.is_interrupted = true;
    return ptrace(PTRACE_INTERRUPT, task->thread, 0, 0) == 0;
}

static long count_switches(const struct task *task)
{
    return thread_status_number(task->thread, "voluntary_ctxt_switches");
}

enum sight { NO_SLEEP, KNOWN_SLEEP, RESUMED_SLEEP /* of a call that was never seen */ };

/* For a KNOWN_SLEEP, `task->time.sleep` then describes it. */
static enum sight look_at(struct task *task)
{
    struct sleep *sleep = &task->time.sleep;
    if (task->on_return == restore_call)
        return KNOWN_SLEEP;
    if (task->held || task->parking == PARKED || task->time.loan.is_open)
        return NO_SLEEP;
    struct syscall call = find_call(task);
    if (call.number == SYS_restart_syscall)
        return RESUMED_SLEEP;
    /* If this call stopped once it stops every time, so the note is of the latest. */
    if (is_call_of(&call, sleep) && (sleep->has_stopped || sleep->switches == count_switches(task)))
        return KNOWN_SLEEP;
    const struct sleep_call *kind = sleep_call_find(task, &call);
    if (!kind)
        return NO_SLEEP;
    note_sleep(task, kind, &call);
    sleep->switches = sleep->due_ns == NEVER ? -1 : count_switches(task);
    return KNOWN_SLEEP;
}

bool sleepers_look(struct task *task)
{
    return look_at(task) == KNOWN_SLEEP;
}

int64_t sleepers_left_ns(struct task *task)
{
    return sleepers_look(task) ? left_ns(task) : 0;
}

int64_t sleepers_real_left_ns(struct task *task)
{
    int64_t ns = sleepers_left_ns(task);
    return ns && ns != NEVER ? ns + clock_ahead_ns(task) - task->time.sleep.ahead_ns : ns;
}

bool sleepers_is_behind(struct task *task)
{
    const struct sleep *sleep = &task->time.sleep;
    enum sight sight = look_at(task);
    if (sight != KNOWN_SLEEP)
        return sight == RESUMED_SLEEP;
    if (sleep->due_ns == NEVER)
        return false;
    if (sleep->kind->limit == SOCKET_TIMEOUT)
        return left_ns(task) <= 0; /* it can only be ended as a whole */
    /* Even one that began after the jump may have been worked out from the time before it. */
    return sleep->kind->limit == LONGEST || sleep->ahead_ns != clock_ahead_ns(task);
}

static void cut_time_left(struct task *task, struct syscall *call)
{
    const struct sleep *sleep = &task->time.sleep;
    int64_t limit_ns = sleep_call_read_limit(sleep->kind, task, call);
    if (limit_ns != NEVER)
        sleep_call_write_limit(sleep->kind, task, call, call->arguments[sleep->kind->argument],
                               limit_ns - (clock_ahead_ns(task) - sleep->ahead_ns));
}

static void arrange_to_resume(struct task *task, struct syscall *call)
{
    /* If a signal's handler runs first there is no resuming, and the caller reads this instead. */
    uint64_t remainder = sleep_call_remainder(call);
    struct syscall unused = *call;
    if (remainder)
        sleep_call_write_limit(task->time.sleep.kind, task, &unused, remainder, left_ns(task));
    call->result = RESTART_WHERE_LEFT;
    task->time.sleep.is_resuming = true;
}

void sleepers_serve_interrupt(struct task *task, struct syscall *call)
{
    struct sleep *sleep = &task->time.sleep;
    if (call->number < 0 || (call->result != -EINTR && call->result != RESTART_WHERE_LEFT &&
                             call->result != RESTART_UNLESS_HANDLED))
        return;
    if (call->number == SYS_restart_syscall) {
        call->result = -EINTR; /* its caller is left to look at the clock */
        return;
    }
    bool is_timed = is_call_of(call, sleep) && sleep->due_ns != NEVER;
    enum sleep_limit limit = is_timed ? sleep->kind->limit : NO_LIMIT;
    if (limit == COUNTED_DOWN) {
        cut_time_left(task, call);
        sleep->kind = NULL;
    } else if (limit == LENGTH || (limit == LONGEST && left_ns(task) <= 0)) {
        arrange_to_resume(task, call);
    } else if (limit == LONGEST) {
        call->result = -EINTR;
    } else if (limit == SOCKET_TIMEOUT && left_ns(task) <= 0) {
        call->result = -EAGAIN;
    } else if (call->result == -EINTR) {
        call->result = RESTART_UNLESS_HANDLED; /* the kernel would not restart it by itself */
    }
}
