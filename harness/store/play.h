/* The interpreter of store scenarios. It knows a store only as the function table of store.h. */
#ifndef IDEMRIG_STORE_PLAY_H
#define IDEMRIG_STORE_PLAY_H

#include "harness/include/idemrig/check.h"
#include "harness/judge/journal.h"

/* Actors take the handles in turn, in the order in which they first act. */
enum { STORE_HANDLES = 2 };

/*
 * Opens the handles, runs `steps` up to the first that goes wrong, and closes them. `salt` makes
 * the keys fresh. The steps are ones that store_steps_read accepts.
 */
void store_play_steps(const struct idemrig_subject *subject, const json_t *steps, uint64_t salt,
                      struct journal *journal);

#endif
