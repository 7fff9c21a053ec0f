/*
 * The editors that the harness plays. Each holds a stream on which the server sends it patches. It
 * applies a patch id once, however often that comes, and acknowledges or keeps silent as told.
 */
#ifndef IDEMRIG_TRIAL_EDITORS_H
#define IDEMRIG_TRIAL_EDITORS_H

#include "harness/trial/trial.h"

/* What a scenario can have an editor do. Each is false if the trial cannot go on. */
bool editor_connect(struct trial *trial, const char *name, bool is_silent);
bool editor_end_silence(struct trial *trial, const char *name);
bool editor_acknowledge_late(struct trial *trial, const char *name);
bool editor_disconnect(struct trial *trial, const char *name);

/* Lets the time for an acknowledgement pass, and waits for the attempt's answer. */
bool editors_time_out(struct trial *trial, struct attempt *attempt);

/* Takes in the patches that have come, and sends the acknowledgements that are due. */
void editors_serve(struct trial *trial);

/* Adds every patch that any editor has applied, a line each. */
void editors_list_applied(struct trial *trial, struct buffer *data);

/* Whether the answer says, with all that the target asks for, that the outcome is not known. */
bool editors_say_unknown(const json_t *settings, const struct answer *answer);

void editors_release(struct trial *trial);

#endif
