/* What an answer means under a target's dialect, and when two are the same answer. */
#ifndef IDEMRIG_JUDGE_MEANING_H
#define IDEMRIG_JUDGE_MEANING_H

#include "harness/drivers/exchange.h"

enum meaning {
    MEANS_PENDING, /* it has not come yet */
    MEANS_SUCCESS,
    MEANS_IN_FLIGHT,
    MEANS_REUSED,
    MEANS_REFUSED,   /* for any other definite reason */
    MEANS_RETRYABLE, /* as the target declares */
    MEANS_ERROR,     /* a 5xx, or an answer that is not whole */
    MEANS_NOTHING,   /* the connection ended without one */
    MEANS_UNCLEAR,   /* nothing in the target says what it means */
};

enum meaning answer_meaning(const json_t *settings, const struct answer *answer);

bool meaning_is_definite_refusal(enum meaning meaning);

/* Refused, or told that the key is in flight. */
bool meaning_is_turned_away(enum meaning meaning);

/* By status and body, as far as `same` and `ignore` say. JSON is compared as values. */
bool answers_are_same(const json_t *settings, const struct answer *one, const struct answer *other);

/* How the dialect gives an answer of a class such as "reused": "422". The caller frees. */
char *dialect_describe(const json_t *settings, const char *class);

#endif
