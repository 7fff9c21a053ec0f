#include "harness/judge/symptom.h"

#include <stddef.h>

static const struct {
    const char *name;
    const char *note;
} symptoms[SYMPTOMS] = {
    [SYMPTOM_APPLIED_TWICE] = {"applied-twice", "applied twice"},
    [SYMPTOM_CREATED_AGAIN] = {"created-again", "created again"},
    [SYMPTOM_LOST] = {"lost", "lost"},
    [SYMPTOM_NEVER_APPLIED] = {"never-applied", "never applied"},
    [SYMPTOM_REFUSED_YET_APPLIED] = {"refused-yet-applied", "applied all the same"},
    [SYMPTOM_ANOTHERS_ANSWER] = {"anothers-answer", "not its own answer"},
    [SYMPTOM_CHANGED_ANSWER] = {"changed-answer", "not the first answer"},
    [SYMPTOM_KEY_EXPORTED] = {"key-exported", "holds the key"},
    [SYMPTOM_CHANGED_REQUEST] = {"changed-request", "another request"},
    [SYMPTOM_STUCK] = {"stuck", "stuck"},
    [SYMPTOM_DUPLICATE_RAN] = {"duplicate-ran", "ran"},
    [SYMPTOM_STALE_COMMIT] = {"stale-commit", "the stale writer committed"},
    [SYMPTOM_JOB_STUCK] = {"job-stuck", "stuck"},
    [SYMPTOM_CRASH] = {"crash", "crash"},
    [SYMPTOM_HANG] = {"hang", "hang"},
    [SYMPTOM_NO_START] = {"start", "start"},
    [SYMPTOM_WRONG_OUTCOME] = {"wrong-outcome", NULL},
    [SYMPTOM_WRONG_TOTAL] = {"wrong-total", NULL},
    [SYMPTOM_WRONG_WORDS] = {"wrong-words", NULL},
    [SYMPTOM_WRONG_VALUE] = {"wrong-value", NULL},
    [SYMPTOM_WORDING] = {"wording", "not the profile's answer"},
    [SYMPTOM_UNMARKED] = {"unmarked", "not marked"},
    [SYMPTOM_MARKED] = {"marked", "marked"},
    [SYMPTOM_HEADER_LOST] = {"header-lost", "not the first answer's headers"},
    [SYMPTOM_HEADER_STALE] = {"header-stale", "stale"},
    [SYMPTOM_NOT_ADVERTISED] = {"not-advertised", NULL},
    [SYMPTOM_TOKEN_REPEATED] = {"token-repeated", NULL},
    [SYMPTOM_NO_KEY] = {"no-key", NULL},
    [SYMPTOM_MALFORMED_KEY] = {"malformed-key", NULL},
    [SYMPTOM_GIVEN_KEY_DROPPED] = {"given-key-dropped", NULL},
    [SYMPTOM_SHARED_KEY] = {"shared-key", NULL},
    [SYMPTOM_NEW_KEY] = {"new-key", NULL},
    [SYMPTOM_NEEDLESS_RETRY] = {"needless-retry", NULL},
    [SYMPTOM_ENDLESS_RETRIES] = {"endless-retries", NULL},
    [SYMPTOM_GAVE_UP] = {"gave-up", NULL},
    [SYMPTOM_WRONG_EXIT] = {"wrong-exit", NULL},
    [SYMPTOM_UNACKNOWLEDGED] = {"unacknowledged", NULL},
};

const char *symptom_name(enum symptom symptom)
{
    return symptoms[symptom].name;
}

const char *symptom_note(enum symptom symptom)
{
    return symptoms[symptom].note ? symptoms[symptom].note : "wrong";
}
