/*
 * The credentials that this process knows of, and their removal from whatever a person will read.
 * There is one set for the whole process: a worker inherits its parent's and adds what it captures.
 * Until secrets_guard has been called, nothing is masked.
 */
#ifndef IDEMRIG_PROCESS_SECRETS_H
#define IDEMRIG_PROCESS_SECRETS_H

#include "harness/base/text.h"

#include <jansson.h>

/* Starts masking, with what a target's settings hold or read from the environment. */
void secrets_guard(const json_t *settings);

/* A value that turned up in the run, kept if its capture's or header's name marks a credential. */
void secrets_notice(const char *name, const char *value);

/* Whether a header or a setting of this name is taken to hold a credential. */
bool secrets_is_telling_name(const char *name);

void secrets_mask(struct buffer *text);

/* Masks the prose in a result. Ids, verdicts and rules, which programs compare, stay as they are.
 */
void secrets_mask_result(json_t *result);

#endif
