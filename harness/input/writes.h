/* The keyed write, its variations, and the marker and effects by which it is counted. */
#ifndef IDEMRIG_INPUT_WRITES_H
#define IDEMRIG_INPUT_WRITES_H

#include "harness/input/node.h"

/* Adds "marker", "effects", "write" and its overlays to `settings`, which has the profile's. */
void writes_read(struct node target, json_t *settings);

/* A whole request, as a new object. One that `applies` must be countable. */
json_t *overlay_read(struct node node, const json_t *settings, bool applies);

#endif
