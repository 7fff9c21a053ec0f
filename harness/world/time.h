/* A world's clock: reading it, moving it and waiting on it, whichever mechanism it has. */
#ifndef IDEMRIG_WORLD_TIME_H
#define IDEMRIG_WORLD_TIME_H

#include "harness/process/loop.h"

struct world;

enum clock_kind {
    CLOCK_BY_SUPERVISOR,
    CLOCK_BY_FAKETIME,
    CLOCK_IS_REAL, /* an attached server, say, keeps real time, so time is waited out */
};

/* The Unix time that the world's processes see. */
int64_t world_now_ms(const struct world *world);

/* Whether `ms` is too long to let pass, because the clock cannot be moved. */
bool world_cannot_wait(const struct world *world, int64_t ms);

/*
 * Lets `ms` pass, and wakes the threads whose sleep ends in that time. Fails if the clock cannot be
 * moved and `ms` is more than the target's `longest_wait`.
 */
bool world_jump(struct world *world, int64_t ms, struct error *error);

/*
 * Jumps to a Unix time, at which the wall clock then stands still until the next jump. Needs
 * CLOCK_BY_SUPERVISOR.
 */
void world_pin(struct world *world, int64_t unix_ms);

/*
 * Like loop_wait. If the clock can be moved, time that every process is sure to sleep through is
 * skipped, and counts against the limit and the patience.
 */
enum waited world_wait_briskly(struct world *world, struct wait wait);

/*
 * Runs the world until every process is idle. A process that was held during a jump catches up with
 * the clock here. False if one is still at work after a fair amount of processor time.
 */
bool world_settle(struct world *world);

/* Whether the subject has read the clock since the last jump. */
bool world_clock_was_read(const struct world *world);

#endif
