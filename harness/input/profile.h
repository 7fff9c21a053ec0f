/* What a server promises: its profile's settings, under the target's own. */
#ifndef IDEMRIG_INPUT_PROFILE_H
#define IDEMRIG_INPUT_PROFILE_H

#include "harness/input/node.h"

/*
 * Adds "profile", and every setting that a profile may hold, to `settings`. `write` is a member of
 * `writes`, whose own settings come first, or else has no value.
 */
void profile_read(struct node target, struct node write, json_t *settings);

#endif
