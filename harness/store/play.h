/* The interpreter of store scenarios. It knows a store only as the function table of store.h. */
#ifndef IDEMRIG_STORE_PLAY_H
#define IDEMRIG_STORE_PLAY_H

#include "harness/include/idemrig/check.h"
#include "harness/judge/journal.h"

/* A handle is one connection to the store. Actors get them in turn, as they first act. */
enum { STORE_HANDLES = 2 };

/*
 * Opens the handles, plays the actions up to the first that goes wrong, and closes the handles.
 * `lines` must be ones that store_read_actions accepts. `salt` goes into every key, so that keys
 * left by an earlier run do not matter.
 */
void store_play_case(const struct idemrig_subject *subject, const json_t *lines, uint64_t salt,
                     struct journal *journal);

#endif
