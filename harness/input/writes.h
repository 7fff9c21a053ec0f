/* The keyed write, its variations, and the marker and effects by which it is counted. */
#ifndef IDEMRIG_INPUT_WRITES_H
#define IDEMRIG_INPUT_WRITES_H

#include "harness/input/node.h"

/* The settings that vary one write, and so stand beside `write` or inside a member of `writes`. */
extern const char *const write_variations[];

/*
 * Adds the profile's settings, "marker", "effects", "write" and its variations to `settings`, which
 * has all the rest. With `writes` those are the first write's, and "writes" is an array with the
 * whole settings of each (target.h).
 */
void writes_read(struct node target, json_t *settings);

/* A whole request, as a new object. One that `applies` must be countable. */
json_t *overlay_read(struct node node, const json_t *settings, bool applies);

#endif
