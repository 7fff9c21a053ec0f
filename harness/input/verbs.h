/* The verbs of a server's scenario. docs/scenario-language.md says what each does. */
#ifndef IDEMRIG_INPUT_VERBS_H
#define IDEMRIG_INPUT_VERBS_H

#include <jansson.h>
#include <stdbool.h>

enum verb {
    VERB_SEND,
    VERB_BURST,
    VERB_RELEASE,
    VERB_FAIL_STEP,
    VERB_LOSE_REPLY,
    VERB_CRASH,
    VERB_ANSWER,
    VERB_HANG_UP,
    VERB_VISIBLE,
    VERB_CLOCK,
    VERB_PIN,
    VERB_EFFECTS,
    VERB_CALL,
    VERB_RESTART,
    VERB_START,
    VERB_TERMINATE,
    VERB_OUTAGE,
    VERB_LAG,
    VERB_CROWD,
    VERB_DISTINCT,
    VERB_EXPLORE,

    VERB_EDITOR,
    VERB_TIME_OUT,
    VERB_PROVIDER,
    VERBS,
};

/* The verb that is a key of this line of a scenario, or VERBS. */
enum verb verb_of(const json_t *line);

const char *verb_name(enum verb verb);

/* Whether a line with this verb may have that key beside it. */
bool verb_takes(enum verb verb, const char *option);

/* Whether the option says what is expected of an answer. */
bool option_is_expectation(const char *option);

#endif
