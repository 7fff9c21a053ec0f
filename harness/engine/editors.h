/*
 * The editors that the harness plays. Each holds a stream on which the server sends it patches. It
 * applies a patch id once, however often that comes, and acknowledges or keeps silent as told.
 */
#ifndef IDEMRIG_ENGINE_EDITORS_H
#define IDEMRIG_ENGINE_EDITORS_H

#include "harness/engine/script.h"

/* The verbs `editor` and `time_out`. */
bool script_editor(struct trial *trial, const struct script *script, const json_t *step);
bool script_time_out(struct trial *trial, const struct script *script, const json_t *step);

/* Takes in the patches that have come, and sends the acknowledgements that are due. */
void editors_serve(struct trial *trial);

/* Adds every patch that any editor has applied, a line each. */
void editors_list_applied(struct trial *trial, struct buffer *data);

/* Whether the answer says, with all that the target asks for, that the outcome is not known. */
bool editors_say_unknown(const json_t *settings, const struct answer *answer);

void editors_release(struct trial *trial);

#endif
