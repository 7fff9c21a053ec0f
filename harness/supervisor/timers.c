/*
 * Makes timers feel a jump of the clock: alarm and setitimer, POSIX timers, and timerfd. Each is
 * noted as it is set, with its time on the fake clock. After a jump a thread of its process is
 * borrowed to set it again.
 */
#include "harness/supervisor/task.h"

#include "harness/base/memory.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

/* Each has the number of the call that sets it. */
enum timer_kind {
    ALARM = SYS_setitimer,
    POSIX_TIMER = SYS_timer_settime,
    TIMER_FILE = SYS_timerfd_settime,
};

struct timer {
    enum timer_kind kind;
    int id; /* or its descriptor */
    clockid_t clock;
    struct list holders; /* the main thread of each process that has it: a fork shares a timerfd */
    struct timer_setting setting;
    bool is_bystander; /* it was set before the request that is now held */
};

static struct list *all_timers(const struct task *task)
{
    return &task->tree->supervisor->time.timers;
}

static struct task *holder_for(const struct timer *timer, const struct task *task)
{
    list_foreach (struct task, holder, &timer->holders)
        if (holder->process == task->process)
            return holder;
    return NULL;
}

static struct timer *find(const struct task *task, enum timer_kind kind, int id)
{
    list_foreach (struct timer, timer, all_timers(task))
        if (timer->kind == kind && timer->id == id && holder_for(timer, task))
            return timer;
    return NULL;
}

static struct timer *add(const struct task *task, enum timer_kind kind, int id, clockid_t clock)
{
    struct timer *timer = allocate(sizeof *timer);
    *timer = (struct timer){.kind = kind, .id = id, .clock = clock, .setting.due_ns = NEVER};
    list_foreach (struct task, other, &task->tree->supervisor->tasks)
        if (other->thread == task->process)
            list_append(&timer->holders, other);
    list_append(all_timers(task), timer);
    return timer;
}

static void timer_free(void *item)
{
    struct timer *timer = item;
    list_release(&timer->holders, NULL);
    free(timer);
}

/* The task's process no longer has the timer, which may be NULL. */
static void let_go(const struct task *task, struct timer *timer)
{
    if (!timer)
        return;
    list_remove(&timer->holders, holder_for(timer, task));
    if (!timer->holders.count) {
        list_remove(all_timers(task), timer);
        timer_free(timer);
    }
}

void timers_note_fork(const struct task *parent, struct task *child)
{
    list_foreach (struct timer, timer, all_timers(parent))
        if (timer->kind == TIMER_FILE && holder_for(timer, parent))
            list_append(&timer->holders, child);
}

void timers_note_exec(const struct task *task)
{
    for (size_t i = all_timers(task)->count; i--;) {
        struct timer *timer = all_timers(task)->items[i];
        if (timer->kind == POSIX_TIMER)
            let_go(task, timer);
    }
}

void timers_note_exit(const struct task *task)
{
    for (size_t i = all_timers(task)->count; i--;)
        let_go(task, all_timers(task)->items[i]);
}

void timers_note_bystanders(const struct task *task)
{
    list_foreach (struct timer, timer, all_timers(task))
        timer->is_bystander |= holder_for(timer, task) != NULL;
}

void timers_release(struct supervisor *supervisor)
{
    list_release(&supervisor->time.timers, timer_free);
}

/* A number that /proc gives of a timerfd, or -1 if the descriptor is not one. */
static long read_file_fact(const struct task *task, int descriptor, const char *label)
{
    char name[32];
    char facts[512];
    snprintf(name, sizeof name, "fdinfo/%d", descriptor);
    thread_read_file(task->thread, name, facts, sizeof facts);
    const char *found = strstr(facts, label);
    return found ? strtol(found + strlen(label), NULL, 10) : -1;
}

/* NULL for a timer that counts processor time, or that does not exist. */
static struct timer *timer_set_by(const struct task *task, const struct syscall *call)
{
    if (call->number == SYS_setitimer && (int)call->arguments[0] != ITIMER_REAL)
        return NULL;
    enum timer_kind kind = call->number == SYS_alarm ? ALARM : (enum timer_kind)call->number;
    int id = kind == ALARM ? ITIMER_REAL : (int)call->arguments[0];
    struct timer *timer = find(task, kind, id);
    if (timer || kind == POSIX_TIMER)
        return timer;
    long clock = kind == ALARM ? CLOCK_MONOTONIC : read_file_fact(task, id, "\nclockid:");
    return clock < 0 ? NULL : add(task, kind, id, (clockid_t)clock);
}

static void note_setting(struct task *task, struct syscall *call)
{
    long result = call->result;
    *call = task->entered;
    call->result = result;
    struct timer *timer = result >= 0 ? timer_set_by(task, call) : NULL;
    if (timer) {
        timer->setting = task->time.setting;
        timer->is_bystander &= task->time.is_bystander;
    }
}

/* Zero would turn a timer off, so a time that is long past becomes the first instant. */
static struct timespec as_deadline(int64_t ns)
{
    return timespec_from_ns(ns > 0 ? ns : 1);
}

static void serve_setting(struct task *task, struct syscall *call)
{
    const struct timer *timer = timer_set_by(task, call);
    bool is_alarm = call->number == SYS_alarm || call->number == SYS_setitimer;
    struct itimerspec times = {0};
    uint64_t address = call->arguments[is_alarm ? 1 : 2];
    if (call->number == SYS_alarm) {
        times.it_value.tv_sec = (unsigned)call->arguments[0];
    } else if (!timer || (address && !tracee_read(task->thread, address, &times, sizeof times))) {
        task_go(task);
        return;
    }
    int64_t value_ns = clock_parse(times.it_value, is_alarm ? NS_PER_US : 1);
    int64_t interval_ns = clock_parse(times.it_interval, is_alarm ? NS_PER_US : 1);
    struct timer_setting *setting = &task->time.setting;
    *setting =
        (struct timer_setting){NEVER, interval_ns == NEVER ? 0 : interval_ns, clock_ahead_ns(task)};
    struct syscall changed = *call;
    if (value_ns > 0 && value_ns != NEVER) {
        setting->due_ns = clock_fake_ns(task, CLOCK_MONOTONIC) + value_ns;
        if (!is_alarm && call->arguments[1] & TIMER_ABSTIME) {
            setting->due_ns -= clock_fake_ns(task, timer->clock);
            times.it_value = as_deadline(value_ns - setting->ahead_ns);
            if (tracee_write(task->thread, call_scratch(call), &times, sizeof times))
                changed.arguments[2] = call_scratch(call);
        }
    }
    task_go_and_return(task, call, &changed, note_setting);
}

static void note_creation(struct task *task, struct syscall *call)
{
    clockid_t clock = (clockid_t)call->arguments[0];
    int id = (int)call->result;
    if (call->result < 0)
        return;
    if (call->number == SYS_timerfd_create) {
        let_go(task, find(task, TIMER_FILE, id)); /* the descriptor's last timer was closed */
        add(task, TIMER_FILE, id, clock);
    } else if (clock_is_moved(clock) &&
               tracee_read(task->thread, call->arguments[2], &id, sizeof id)) {
        add(task, POSIX_TIMER, id, clock);
    }
}

/* When it next rings after `ns`, both on the fake monotonic clock; or NEVER. */
static int64_t next_ring_ns(const struct timer_setting *setting, int64_t ns)
{
    if (setting->due_ns > ns)
        return setting->due_ns;
    if (!setting->interval_ns)
        return NEVER;
    return ns + setting->interval_ns - (ns - setting->due_ns) % setting->interval_ns;
}

/* The first ring that the kernel has not yet made, as it knows nothing of the latest jumps. */
static int64_t owed_ring_ns(const struct timer *timer)
{
    return next_ring_ns(&timer->setting, clock_real_ns(CLOCK_MONOTONIC) + timer->setting.ahead_ns);
}

static struct timer *find_behind(const struct task *task)
{
    list_foreach (struct timer, timer, all_timers(task))
        if (timer->setting.ahead_ns != clock_ahead_ns(task) && holder_for(timer, task) &&
            owed_ring_ns(timer) != NEVER &&
            (timer->is_bystander || !process_tree_is_frozen(task->tree)))
            return timer;
    return NULL;
}

bool timers_are_behind(const struct task *task)
{
    return find_behind(task) != NULL;
}

int64_t timers_left_ns(const struct task *task)
{
    int64_t first_ns = NEVER;
    list_foreach (struct timer, timer, all_timers(task))
        if (holder_for(timer, task) && owed_ring_ns(timer) < first_ns)
            first_ns = owed_ring_ns(timer);
    return first_ns == NEVER ? NEVER : first_ns - clock_fake_ns(task, CLOCK_MONOTONIC);
}

bool timers_know_file(const struct task *task, int descriptor)
{
    return find(task, TIMER_FILE, descriptor) != NULL;
}

/* An alarm cannot be set in the past. So it is set for its next ring, and we make the one owed. */
static struct itimerspec plan_alarm(struct task *task, const struct timer *timer)
{
    int64_t now_ns = clock_fake_ns(task, CLOCK_MONOTONIC);
    int64_t next_ns = next_ring_ns(&timer->setting, now_ns);
    task->time.owes_alarm |= owed_ring_ns(timer) <= now_ns;
    struct itimerspec times = {
        timespec_from_ns(timer->setting.interval_ns),
        timespec_from_ns(next_ns == NEVER ? 0 : next_ns - now_ns + NS_PER_US)};
    times.it_interval.tv_nsec /= NS_PER_US;
    times.it_value.tv_nsec /= NS_PER_US;
    return times;
}

/*
 * From a deadline in the past the kernel counts the rings that were missed. Setting a timerfd
 * forgets those that were not yet read, so the deadline goes back over them too.
 */
static struct itimerspec plan_deadline(const struct task *task, const struct timer *timer,
                                       long unread)
{
    int64_t interval_ns = timer->setting.interval_ns;
    int64_t ring_ns = owed_ring_ns(timer);
    int64_t now_ns = clock_real_ns(timer->clock);
    if (ring_ns == NEVER)
        return (struct itimerspec){.it_value = as_deadline(0)}; /* it has rung this very moment */
    int64_t ns = now_ns + (ring_ns - clock_fake_ns(task, CLOCK_MONOTONIC)) - unread * interval_ns;
    /* No deadline can precede the machine's boot. The rings from before then are not counted. */
    if (ns <= 0 && interval_ns && ns % interval_ns + interval_ns <= now_ns)
        ns = ns % interval_ns + interval_ns;
    return (struct itimerspec){timespec_from_ns(interval_ns), as_deadline(ns)};
}

/* Makes `call` the one that sets the timer right. False if the process has closed it. */
static bool plan_call(struct task *task, struct timer *timer, struct syscall *call)
{
    long unread = timer->kind == TIMER_FILE ? read_file_fact(task, timer->id, "\nticks:") : 0;
    if (unread < 0)
        return false;
    struct itimerspec times =
        timer->kind == ALARM ? plan_alarm(task, timer) : plan_deadline(task, timer, unread);
    uint64_t scratch = loan_scratch(task, call);
    timer->setting.ahead_ns = clock_ahead_ns(task);
    call->number = timer->kind;
    call->arguments[0] = timer->id;
    call->arguments[1] = timer->kind == ALARM ? scratch : TIMER_ABSTIME;
    call->arguments[2] = timer->kind == ALARM ? 0 : scratch;
    call->arguments[3] = 0;
    return tracee_write(task->thread, scratch, &times, sizeof times);
}

/*
 * The kernel gives a process's signal to its main thread where it can, and Python runs handlers
 * nowhere else. But it passes over a thread that is stopped, as the main one may be just now.
 */
static void ring_alarm(const struct task *task)
{
    if (!thread_has_signal_in(task->process, "SigBlk", SIGALRM) &&
        process_is_alive(task->process) && !process_tree_is_held(task->tree))
        tgkill(task->process, task->process, SIGALRM);
    else
        kill(task->process, SIGALRM);
}

static void go_to_next_timer(struct task *task, struct syscall *call)
{
    if (find_behind(task)) {
        loan_continue(task, call);
        return;
    }
    loan_close(task, call);
    if (task->time.owes_alarm)
        ring_alarm(task);
    task->time.owes_alarm = task->time.sets_timers = false;
}

/* The borrowed thread is stopped at the start of a call, which is replaced by ours. */
static void set_one_timer(struct task *task, const struct syscall *call)
{
    struct syscall ours = *call;
    struct timer *timer = find_behind(task);
    if (!timer || !plan_call(task, timer, &ours)) {
        let_go(task, timer);
        ours.number = SYS_getpid; /* any call will do to reach the return hook */
    }
    task_go_and_return(task, call, &ours, go_to_next_timer);
}

void timers_serve_interrupt(struct task *task, struct syscall *call)
{
    const struct timer *timer = find_behind(task);
    task->time.sets_timers = timer != NULL;
    /* With no page of ours the thread is borrowed at its next call that stops. */
    if (timer && task->time.clock_page)
        loan_open_at_interrupt(task, call, timer->kind);
}

bool timers_add_rules(scmp_filter_ctx rules)
{
    static const int calls[] = {SYS_alarm,          SYS_setitimer,    SYS_timer_create,
                                SYS_timer_settime,  SYS_timer_delete, SYS_timerfd_create,
                                SYS_timerfd_settime};
    int failures = 0;
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        failures |= seccomp_rule_add(rules, SCMP_ACT_TRACE(0), calls[i], 0);
    return !failures;
}

bool timers_serve(struct task *task, struct syscall *call)
{
    if (task->time.sets_timers) {
        if (!task->time.loan.is_open)
            loan_open_at_entry(task, call);
        set_one_timer(task, call);
        return true;
    }
    switch (call->number) {
    case SYS_alarm:
    case SYS_setitimer:
    case SYS_timer_settime:
    case SYS_timerfd_settime:
        serve_setting(task, call);
        return true;
    case SYS_timer_create:
    case SYS_timerfd_create:
        task_go_and_return(task, call, NULL, note_creation);
        return true;
    case SYS_timer_delete:
        let_go(task, find(task, POSIX_TIMER, (int)call->arguments[0]));
        task_go(task);
        return true;
    default:
        return false;
    }
}
