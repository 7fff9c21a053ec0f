/* Reads the subject's data by the route that the target gives. */
#ifndef IDEMRIG_TRIAL_EFFECTS_H
#define IDEMRIG_TRIAL_EFFECTS_H

#include "harness/trial/session.h"

/* Adds all pages of an effect's data to `data`. False as well if it cannot be read just now. */
bool effects_fetch(struct trial *trial, const json_t *effect, struct call_context context,
                   struct buffer *data);

#endif
