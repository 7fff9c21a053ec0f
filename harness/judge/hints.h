/*
 * Lines for the target file that are made from an answer that was seen. Each function gives a text
 * that the caller frees, or NULL if no setting would help.
 */
#ifndef IDEMRIG_JUDGE_HINTS_H
#define IDEMRIG_JUDGE_HINTS_H

#include "harness/judge/meaning.h"

#define RATE_LIMIT_HINT "before_each: COMMAND   # if it is a rate limit: what lifts it"

/* Declares the answer to be of a class of `answers`: "reused", "in_flight" or "retryable". */
char *hint_to_declare(const char *class, const struct answer *answer);

/* Lets a replay differ from the first answer in the way that this one does. */
char *hint_to_ignore(const json_t *settings, const struct answer *first,
                     const struct answer *replay);

/* Lets a retry change this field of the request, which may be NULL. */
char *hint_to_ignore_field(const char *field);

/* For a plain write under a fresh key that got this answer, which is no success. */
char *hint_for_failed_write(const json_t *settings, const struct answer *answer);

#endif
