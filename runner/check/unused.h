/* Settings that did nothing in a check. Their owner may believe that they were checked. */
#ifndef IDEMRIG_RUNNER_CHECK_UNUSED_H
#define IDEMRIG_RUNNER_CHECK_UNUSED_H

#include "harness/input/target.h"

/*
 * Adds "unused" to what the result has learned of each write, and of the whole target. `scenarios`
 * are all of the target's. One that was not selected, or not decided, counts as using what it
 * names.
 */
void unused_note(json_t *result, const struct target *target, const json_t *scenarios);

#endif
