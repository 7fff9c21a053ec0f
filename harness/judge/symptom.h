/* How a rule was broken, finer than the rule itself. Causes are inferred from these. */
#ifndef IDEMRIG_JUDGE_SYMPTOM_H
#define IDEMRIG_JUDGE_SYMPTOM_H

enum symptom {
    /* Of effects and answers. */
    SYMPTOM_APPLIED_TWICE,
    SYMPTOM_CREATED_AGAIN,
    SYMPTOM_LOST,
    SYMPTOM_NEVER_APPLIED,
    SYMPTOM_REFUSED_YET_APPLIED,
    SYMPTOM_ANOTHERS_ANSWER,
    SYMPTOM_CHANGED_ANSWER,
    SYMPTOM_KEY_EXPORTED,
    SYMPTOM_CHANGED_REQUEST, /* under a key that was sent before */

    /* Of claims and jobs. */
    SYMPTOM_STUCK,
    SYMPTOM_DUPLICATE_RAN,
    SYMPTOM_STALE_COMMIT,
    SYMPTOM_JOB_STUCK,

    /* Of the server's health. */
    SYMPTOM_CRASH,
    SYMPTOM_HANG,
    SYMPTOM_NO_START,

    /* Of a scenario's expectations. */
    SYMPTOM_WRONG_OUTCOME,
    SYMPTOM_WRONG_TOTAL,
    SYMPTOM_WRONG_WORDS,
    SYMPTOM_WRONG_VALUE,
    SYMPTOM_WORDING,
    SYMPTOM_UNMARKED,
    SYMPTOM_MARKED,
    SYMPTOM_HEADER_LOST,
    SYMPTOM_HEADER_STALE,
    SYMPTOM_NOT_ADVERTISED,

    /* Of key stores, clients and editors alone. */
    SYMPTOM_TOKEN_REPEATED,
    SYMPTOM_NO_KEY,
    SYMPTOM_MALFORMED_KEY,
    SYMPTOM_GIVEN_KEY_DROPPED,
    SYMPTOM_SHARED_KEY,
    SYMPTOM_NEW_KEY,
    SYMPTOM_NEEDLESS_RETRY,
    SYMPTOM_ENDLESS_RETRIES,
    SYMPTOM_GAVE_UP,
    SYMPTOM_WRONG_EXIT,
    SYMPTOM_UNACKNOWLEDGED,
    SYMPTOMS,
};

/* As results and the catalogue of causes spell it, such as "applied-twice". */
const char *symptom_name(enum symptom symptom);

/* A few words for the line of a server's timeline on which it shows. */
const char *symptom_note(enum symptom symptom);

#endif
