/* What an editor has applied, read by the target's `effects`. */
#ifndef IDEMRIG_EDITOR_EFFECTS_H
#define IDEMRIG_EDITOR_EFFECTS_H

#include "harness/editor/settings.h"
#include "harness/world/world.h"

/* Replaces what `text` holds. A file that is not there yet is empty. */
bool editor_effects_read(struct world *world, const struct editor_effects *effects,
                         struct buffer *text, struct error *error);

/* How many times a patch with this marker shows as applied. Part of one counts as one. */
int editor_effects_count(const struct editor_effects *effects, const struct buffer *text,
                         const char *marker);

#endif
