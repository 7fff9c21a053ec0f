#include "harness/input/verbs.h"

#include "harness/base/text.h"

#define WHAT_IS_SENT " key request route tenant carrier style padding prefix field"
#define WHAT_IS_EXPECTED " expect given counts done says like because rule"
#define HOW_FAR " until nth after_writes"
#define WHAT_GOES_WRONG \
    " hold kill power fail lose short otherwise unlocked locked answered cleared slowly"

static const struct {
    const char *name;
    const char *options;
} verbs[VERBS] = {
    [VERB_SEND] = {"send", WHAT_IS_SENT WHAT_IS_EXPECTED WHAT_GOES_WRONG HOW_FAR
                   " on tries throughout marked keeps renews reads same_as more_than"},
    [VERB_BURST] = {"burst", WHAT_IS_SENT WHAT_IS_EXPECTED},
    [VERB_RELEASE] = {"release", WHAT_IS_EXPECTED HOW_FAR " failing"},
    [VERB_FAIL_STEP] = {"fail_step", WHAT_IS_EXPECTED HOW_FAR},
    [VERB_LOSE_REPLY] = {"lose_reply", WHAT_IS_EXPECTED HOW_FAR},
    [VERB_CRASH] = {"crash", ""},
    [VERB_ANSWER] = {"answer", WHAT_IS_EXPECTED},
    [VERB_HANG_UP] = {"hang_up", ""},
    [VERB_VISIBLE] = {"visible", ""},
    [VERB_CLOCK] = {"clock", ""},
    [VERB_PIN] = {"pin", "after"},
    [VERB_EFFECTS] = {"effects", "rule"},
    [VERB_CALL] = {"call", "says rule"},
    [VERB_RESTART] = {"restart", "env"},
    [VERB_START] = {"start", ""},
    [VERB_TERMINATE] = {"terminate", ""},
    [VERB_OUTAGE] = {"outage", ""},
    [VERB_LAG] = {"lag", ""},
    [VERB_CROWD] = {"crowd", ""},
    [VERB_DISTINCT] = {"distinct", ""},
    [VERB_EXPLORE] = {"explore", ""},

    [VERB_EDITOR] = {"editor", "does"},
    [VERB_TIME_OUT] = {"time_out", WHAT_IS_EXPECTED},
    [VERB_PROVIDER] = {"provider", ""},
};

enum verb verb_of(const json_t *line)
{
    enum verb verb = 0;
    while (verb < VERBS && !json_object_get(line, verbs[verb].name))
        verb++;
    return verb;
}

const char *verb_name(enum verb verb)
{
    return verbs[verb].name;
}

bool verb_takes(enum verb verb, const char *option)
{
    return text_has_word(verbs[verb].options, option) || text_has_word("when unless", option);
}

bool option_is_expectation(const char *option)
{
    return text_has_word(WHAT_IS_EXPECTED, option);
}
