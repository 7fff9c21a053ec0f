#include "harness/process/loop.h"

#include "harness/base/list.h"
#include "harness/base/memory.h"

#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <time.h>
#include <unistd.h>

enum {
    SAMPLE_US = 1000,
    SETTLE_SAMPLE_US = 100,
    TURNS_PER_LOOK = 8,
    DOZES_FOR_SLEEP = 6, /* a runtime that polls, as Go's does, is never quite asleep */
    SPIN_SLOWDOWN = 40,  /* a rival may wait by spinning, so work tries our patience a little */
    /*
     * A subject that works on for this long has other business than our request. It is processor
     * time, so that a loaded machine changes nothing.
     */
    SETTLE_WORK_MS = 300,
    SETTLE_LIMIT_MS = 5000,
    /* One with a thread that spins never settles. It is then given real time instead. */
    RESTLESS_AFTER = 3,
    RESTLESS_WORK_MS = 10,
    RESTLESS_SLOWDOWN = 10,
};

struct watch {
    int fd;
    short events;
    loop_handler *handler;
    void *context;
};

struct loop {
    struct supervisor *supervisor;
    struct list watches;
    int signals;
    bool stopping;
    bool more_stops;
    int unsettled; /* times in a row */
    int timeouts;
};

static int64_t monotonic_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t monotonic_ms(void)
{
    return monotonic_us() / 1000;
}

static void on_signal(void *context, int fd, short events)
{
    (void)events;
    struct loop *loop = context;
    struct signalfd_siginfo signals[4];
    ssize_t size = read(fd, signals, sizeof signals);
    for (ssize_t i = 0; i < size / (ssize_t)sizeof signals[0]; i++)
        *(signals[i].ssi_signo == SIGCHLD ? &loop->more_stops : &loop->stopping) = true;
}

struct loop *loop_new(void)
{
    static const int handled[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(handled); i++)
        sigaddset(&set, handled[i]);
    sigprocmask(SIG_BLOCK, &set, NULL);
    signal(SIGCHLD, SIG_DFL);
    signal(SIGPIPE, SIG_IGN);

    struct loop *loop = allocate(sizeof *loop);
    loop->supervisor = supervisor_new();
    loop->signals = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
    loop_watch(loop, loop->signals, POLLIN, on_signal, loop);
    return loop;
}

void loop_free(struct loop *loop)
{
    supervisor_free(loop->supervisor);
    close(loop->signals);
    list_release(&loop->watches, free);
    free(loop);
}

struct supervisor *loop_supervisor(const struct loop *loop)
{
    return loop->supervisor;
}

bool loop_is_stopping(const struct loop *loop)
{
    return loop->stopping;
}

static struct watch *find_watch(const struct loop *loop, int fd)
{
    list_foreach (struct watch, watch, &loop->watches)
        if (watch->fd == fd)
            return watch;
    return NULL;
}

void loop_watch(struct loop *loop, int fd, short events, loop_handler *handler, void *context)
{
    struct watch *watch = find_watch(loop, fd);
    if (!watch)
        list_append(&loop->watches, watch = allocate(sizeof *watch));
    *watch = (struct watch){fd, events, handler, context};
}

void loop_unwatch(struct loop *loop, int fd)
{
    struct watch *watch = find_watch(loop, fd);
    list_remove(&loop->watches, watch);
    free(watch);
}

/* False if nothing happened. */
static bool turn(struct loop *loop, int64_t us)
{
    size_t count = loop->watches.count;
    struct pollfd *polled = allocate(count * sizeof *polled);
    for (size_t i = 0; i < count; i++) {
        const struct watch *watch = loop->watches.items[i];
        polled[i] = (struct pollfd){.fd = watch->fd, .events = watch->events};
    }
    us = loop->more_stops ? 0 : us;
    struct timespec limit = {us / 1000000, us % 1000000 * 1000};
    bool happened = ppoll(polled, count, us < 0 ? NULL : &limit, NULL) > 0 || loop->more_stops;
    for (size_t i = 0; i < count; i++) {
        const struct watch *watch = polled[i].revents ? find_watch(loop, polled[i].fd) : NULL;
        if (watch)
            watch->handler(watch->context, watch->fd, polled[i].revents);
    }
    free(polled);
    if (loop->more_stops)
        loop->more_stops = supervisor_serve(loop->supervisor);
    return happened;
}

bool loop_turn(struct loop *loop, int ms)
{
    return turn(loop, (int64_t)ms * 1000);
}

/* What a sample of the last `us` microseconds adds to the time that everything has slept. */
static int64_t idle_share(struct loop *loop, int64_t us)
{
    if (loop->unsettled >= RESTLESS_AFTER)
        return us / RESTLESS_SLOWDOWN;
    if (!supervisor_traces(loop->supervisor))
        return us;
    if (supervisor_activity(loop->supervisor) == AT_WORK)
        return 0;
    return us < 2L * SAMPLE_US ? us : 2L * SAMPLE_US; /* we may have been kept waiting ourselves */
}

enum waited loop_wait(struct loop *loop, struct wait *wait)
{
    int64_t deadline = monotonic_ms() + wait->limit_ms;
    int64_t sampled = monotonic_us();
    int64_t idle_us = 0;
    int64_t worked_ms = wait->patience_ms ? supervisor_work_ms(loop->supervisor) : 0;
    while (!wait->is_done || !wait->is_done(wait->context)) {
        if (loop->stopping)
            return WAIT_STOPPED;
        if (monotonic_ms() >= deadline) {
            loop->timeouts += wait->is_done != NULL;
            return WAIT_TIMED_OUT;
        }
        if (wait->patience_ms && wait->idle_ms >= wait->patience_ms && !turn(loop, 0))
            return WAIT_STALLED;
        turn(loop, wait->patience_ms ? SAMPLE_US : 2 * SAMPLE_US);
        int64_t since = monotonic_us() - sampled;
        if (wait->patience_ms && since >= SAMPLE_US) {
            idle_us += idle_share(loop, since);
            wait->idle_ms =
                idle_us / 1000 + (supervisor_work_ms(loop->supervisor) - worked_ms) / SPIN_SLOWDOWN;
            sampled = monotonic_us();
        }
    }
    return WAIT_DONE;
}

int loop_count_timeouts(const struct loop *loop)
{
    return loop->timeouts;
}

bool loop_settle(struct loop *loop)
{
    bool restless = loop->unsettled >= RESTLESS_AFTER;
    int64_t deadline = monotonic_ms() + SETTLE_LIMIT_MS;
    int64_t enough_ms =
        supervisor_work_ms(loop->supervisor) + (restless ? RESTLESS_WORK_MS : SETTLE_WORK_MS);
    int dozes = 0;
    for (int64_t pause_us = 0, turns = 1; !loop->stopping && monotonic_ms() < deadline; turns++) {
        if (turns % TURNS_PER_LOOK == 0 && supervisor_work_ms(loop->supervisor) >= enough_ms)
            break;
        if (turn(loop, pause_us))
            continue;
        enum activity activity = supervisor_activity(loop->supervisor);
        dozes = activity == DOZING ? dozes + 1 : 0;
        /* The second turn catches what a thread sent us just before it fell asleep. */
        if ((activity == ASLEEP || dozes >= DOZES_FOR_SLEEP) && !turn(loop, 0)) {
            loop->unsettled = 0;
            return true;
        }
        /* On our own core, a thread that is about to fall asleep only needs its turn. */
        if (activity == AT_WORK && turns < TURNS_PER_LOOK)
            sched_yield();
        else
            pause_us += pause_us < SAMPLE_US ? SETTLE_SAMPLE_US : 0;
    }
    loop->unsettled++;
    return false;
}
