/* What an editor has applied, read by the target's `effects`. */
#ifndef IDEMRIG_EDITOR_EFFECTS_H
#define IDEMRIG_EDITOR_EFFECTS_H

#include "harness/editor/settings.h"
#include "harness/world/world.h"

/* Reads the edited text into `text`, replacing its contents. A missing file counts as empty. */
bool editor_effects_read(struct world *world, const struct editor_effects *effects,
                         struct buffer *text, struct error *error);

/* How many times the patch with this marker was applied. A partly applied patch counts as one. */
int editor_effects_count(const struct editor_effects *effects, const struct buffer *text,
                         const char *marker);

#endif
