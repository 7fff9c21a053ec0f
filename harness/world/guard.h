/*
 * Sets the supervisor's guard up for a world, and says what it has refused. The questions go to the
 * loop, so they can be asked after world_start has failed, and their answers outlive a world.
 */
#ifndef IDEMRIG_WORLD_GUARD_H
#define IDEMRIG_WORLD_GUARD_H

#include "harness/supervisor/guard.h"
#include "harness/world/world.h"

/*
 * Why the run must end undecided, or NULL: the user's data would have been changed, or a start
 * failed after a connection was refused. world_start, world_fill and world_is_whole fail while
 * there is one. A refusal of data is final. One of an address is forgotten by the next world_start.
 */
const struct refusal *guard_verdict(const struct loop *loop);

/* Each a struct refusal, for all of this loop's worlds. Valid as long as the loop is. */
const struct list *guard_refused_addresses(const struct loop *loop);

/* The one for the `object` of a STEP_CONNECT, or NULL. It is there before the watcher is asked. */
const struct refusal *guard_find_address(const struct loop *loop, const char *address);

/*
 * Without ptrace the kernel denies writes and connections in the guard's place, and tells nobody.
 * This is then a paragraph to add when a server fails its first write; otherwise NULL.
 */
const char *guard_blind_note(const struct loop *loop);

/* The rest is for the world's own files. An attached server's world is not guarded. */
void world_arm_guard(const struct world *world, const char *scratch);

/* False, with the error set, if there is a verdict. */
bool world_is_harmless(const struct world *world, struct error *error);

/* Passes on how a start went, with what the guard has to say put into the error. */
bool world_conclude_start(const struct world *world, bool has_succeeded, struct error *error);

#endif
