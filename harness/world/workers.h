/* A world's workers, run as a process manager would run them. */
#ifndef IDEMRIG_WORLD_WORKERS_H
#define IDEMRIG_WORLD_WORKERS_H

#include "harness/world/world.h"

/*
 * A worker has no port to wait for. Each of these returns once it has gone to sleep, or has ended.
 */

/* Starts each of the target's workers once. */
bool workers_start(struct world *world, struct error *error);

/* Kills it if need be, and starts it again. */
bool worker_restart(struct world *world, struct program *worker, struct error *error);

/* Starts a second copy of it, unless there is one or the target allows none. */
bool worker_add_copy(struct world *world, const struct program *worker, struct error *error);

void workers_drop_copies(struct world *world);

#endif
