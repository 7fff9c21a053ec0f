/*
 * Removes credentials from whatever a person will read. Two kinds are masked: values that this
 * process knows to be secret, wherever they stand, and whatever credential_find recognises.
 *
 * There is one set of known values for the whole process: a job runner inherits its parent's and
 * adds what it captures. Until secrets_guard has been called, nothing is masked.
 */
#ifndef IDEMRIG_PROCESS_SECRETS_H
#define IDEMRIG_PROCESS_SECRETS_H

#include "harness/base/error.h"

#include <jansson.h>

/* Starts masking afresh, with what the environment and a target's settings, if any, hold. */
void secrets_guard(const json_t *settings);

/* A value that turned up in the run, kept if its capture's or header's name marks a credential. */
void secrets_notice(const char *name, const char *value);

/* Keeps the tokens that a text such as an answer names, in case they are printed without a name. */
void secrets_notice_text(const struct buffer *text);

/* The labels of an earlier masking stay as they are. */
void secrets_mask(struct buffer *text);
void secrets_mask_error(struct error *error);

/*
 * Masks every string in a result or in a job runner's reply, except the ids, verdicts, rules and
 * codes that programs compare.
 */
void secrets_mask_result(json_t *result);

#endif
