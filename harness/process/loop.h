/* A job runner's one event loop: descriptors, signals and the supervisor's stops. */
#ifndef IDEMRIG_PROCESS_LOOP_H
#define IDEMRIG_PROCESS_LOOP_H

#include "harness/supervisor/supervisor.h"

struct loop;

/* `events` are poll's. */
typedef void loop_handler(void *context, int fd, short events);

/* Blocks the signals that it handles, and makes the supervisor, which it owns. */
struct loop *loop_new(void);
void loop_free(struct loop *loop);
struct supervisor *loop_supervisor(const struct loop *loop);

/* Watching a descriptor again replaces its handler. Unwatch before closing. */
void loop_watch(struct loop *loop, int fd, short events, loop_handler *handler, void *context);
void loop_unwatch(struct loop *loop, int fd);

/*
 * Waits for something to happen, for at most `ms` or without limit at -1, and handles it. False if
 * nothing did.
 */
bool loop_turn(struct loop *loop, int ms);

/* Whether SIGINT, SIGTERM or SIGHUP has come. */
bool loop_is_stopping(const struct loop *loop);

enum waited {
    WAIT_DONE,
    WAIT_STALLED, /* every process slept for longer than our patience */
    WAIT_TIMED_OUT,
    WAIT_STOPPED,
};

struct wait {
    bool (*is_done)(void *context); /* NULL for never */
    void *context;
    int64_t limit_ms;
    /*
     * Only time during which every process sleeps counts against this, so a loaded machine does
     * not make a slow request look like a blocked one. 0 for no limit.
     */
    int64_t patience_ms;
    int64_t idle_ms; /* out: how much such time there was */
};

enum waited loop_wait(struct loop *loop, struct wait *wait);

/* How many waits for something have timed out so far. */
int loop_count_timeouts(const struct loop *loop);

/* Runs until every process has done all that it can do at once. False if it gave up on that. */
bool loop_settle(struct loop *loop);

/* Real time, for limits and measurements. */
int64_t monotonic_ms(void);

#endif
