/*
 * Sets up the supervisor's guard for a world, and reports what it has refused. The queries take the
 * loop and not the world, so they work after world_start has failed or the world is freed.
 */
#ifndef IDEMRIG_WORLD_GUARD_H
#define IDEMRIG_WORLD_GUARD_H

#include "harness/supervisor/guard.h"
#include "harness/world/world.h"

/*
 * Why the run must end undecided, or NULL. Either the user's data would have been changed, or a
 * start failed after a connection was refused. world_start, world_fill and world_is_whole fail
 * while there is such a verdict. A refused change to data is final. A refused address is forgotten
 * by the next world_start.
 */
const struct refusal *guard_verdict(const struct loop *loop);

/*
 * A struct refusal for each address that any world of this loop was refused. The list is valid as
 * long as the loop is.
 */
const struct list *guard_refused_addresses(const struct loop *loop);

/*
 * The refusal of `address`, which is the `object` of a STEP_CONNECT, or NULL. It is recorded before
 * a watcher is told of that step.
 */
const struct refusal *guard_find_address(const struct loop *loop, const char *address);

/*
 * Without ptrace, the kernel denies writes and connections in the guard's place, and idemrig does
 * not learn of it. This then gives a paragraph to show when a server fails its first write. With
 * ptrace it gives NULL.
 */
const char *guard_blind_note(const struct loop *loop);

/* The rest is for the world's own files. An attached server's world is not guarded. */
void world_arm_guard(const struct world *world, const char *scratch);

/* False, with the error set, if there is a verdict. */
bool world_is_harmless(const struct world *world, struct error *error);

/*
 * Tells the guard how a start went. True if it succeeded and the guard has no verdict; otherwise
 * the error includes what the guard knows.
 */
bool world_conclude_start(const struct world *world, bool has_succeeded, struct error *error);

/*
 * The whole run's scratch folder, which lies directly in $TMPDIR, from a folder somewhere inside
 * it. The caller frees.
 */
char *world_runs_scratch(const char *scratch);

#endif
