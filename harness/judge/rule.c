#include "harness/judge/rule.h"

#include "harness/base/text.h"

static const char *const names[RULES] = {
    [RULE_AT_MOST_ONCE] = "at-most-once",
    [RULE_SUCCESS_APPLIED] = "success-applied",
    [RULE_REFUSAL_UNAPPLIED] = "refusal-unapplied",
    [RULE_SAME_ANSWER] = "same-answer",
    [RULE_ISOLATED] = "isolated",
    [RULE_RECOVERS] = "recovers",
    [RULE_EXCLUSIVE] = "exclusive",
    [RULE_FENCED] = "fenced",
    [RULE_AVAILABLE] = "available",
    [RULE_SAME_REQUEST] = "same-request",
    [RULE_BOUNDED] = "bounded",
    [RULE_DIALECT] = "dialect",
};

const char *rule_name(enum rule rule)
{
    return names[rule];
}

enum rule rule_named(const char *name)
{
    for (enum rule rule = RULE_NONE + 1; rule < RULES; rule++)
        if (text_is(names[rule], name))
            return rule;
    return RULE_NONE;
}
