/*
 * What an answer means, and when two answers count as the same. Both depend on the target's
 * dialect: the settings that say how its server words a success, a reused key and so on.
 */
#ifndef IDEMRIG_JUDGE_MEANING_H
#define IDEMRIG_JUDGE_MEANING_H

#include "harness/drivers/difference.h"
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

/*
 * One way in which a target's dialect gives a class of answer. An answer fits if it meets every
 * condition that is not NULL. The pointers are borrowed from the settings.
 */
struct answer_matcher {
    const json_t *status; /* ranges, each as [lowest, highest] */
    const json_t *exit;   /* a command's exit status, or a list of them */
    const char *header;   /* the name of a header that must be there */
    const char *matches;  /* a pattern that the body must hold */
    const json_t *equals; /* values that the body must have, by JSON pointer */
    const char *present;  /* a JSON pointer that must lead to a value */
    const char *absent;   /* one that must not */
};

/* Compiles an item of a class in the `answers` setting. NULL gives a matcher that fits anything. */
struct answer_matcher answer_matcher_read(const json_t *item);

/* The start of its first range of statuses, or `usual` if it has none. */
int answer_matcher_first_status(const struct answer_matcher *matcher, int usual);

enum meaning answer_meaning(const json_t *settings, const struct answer *answer);

bool meaning_is_definite_refusal(enum meaning meaning);

/* Refused, or told that the key is in flight. */
bool meaning_is_turned_away(enum meaning meaning);

/* Compares status and body, as limited by `same` and `ignore`. JSON bodies compare as values. */
bool answers_are_same(const json_t *settings, const struct answer *one, const struct answer *other);

/* How their bodies differ, within the same limits. The caller releases it. */
struct difference answers_difference(const json_t *settings, const struct answer *one,
                                     const struct answer *other);

/*
 * For a message on two that are not the same: "201 twice, but /id was 1, then 2". The caller frees.
 */
char *answers_contrast(const json_t *settings, const struct answer *one,
                       const struct answer *other);

/* Whether a matcher of that class of `answers` lets an answer with this status through. */
bool dialect_names_status(const json_t *settings, const char *class, int status);

/* Describes the answers of a class for a message, as "422" for "reused". The caller frees. */
char *dialect_describe(const json_t *settings, const char *class);

/* Whether any matcher of that class of `answers` could fit what a command gives. */
bool dialect_speaks_of_commands(const json_t *settings, const char *class);

#endif
