/* A world's clock: reading it, moving it and waiting on it, whichever mechanism it has. */
#ifndef IDEMRIG_WORLD_TIME_H
#define IDEMRIG_WORLD_TIME_H

#include "harness/process/loop.h"

struct world;

enum clock_kind {
    CLOCK_BY_SUPERVISOR,
    CLOCK_BY_FAKETIME,
    CLOCK_IS_REAL, /* some part keeps real time, so ours can only be waited for */
};

/* The Unix time that the world's processes see. */
int64_t world_now_ms(const struct world *world);

/* A clock that cannot be moved is waited for, but for no longer than this. */
enum { LONGEST_REAL_WAIT_MS = 15000 };

/* Lets `ms` pass, and sleepers wake. Fails if the clock cannot be moved and the wait is too long.
 */
bool world_jump(struct world *world, int64_t ms, struct error *error);

/* Jumps to a Unix time, where the wall clock stays until the next jump. Needs the supervisor's. */
void world_pin(struct world *world, int64_t unix_ms);

/*
 * As loop_wait with no patience. But time that every process is sure to sleep through is skipped
 * where the clock can be moved, and counts against the limit as if it had been waited for.
 */
enum waited world_wait_briskly(struct world *world, struct wait wait);

/* Lets everything do what it can do at once, catching up on jumps that it was held through. */
void world_settle(struct world *world);

/* Whether the subject has read the clock since the last jump. */
bool world_clock_was_read(const struct world *world);

#endif
