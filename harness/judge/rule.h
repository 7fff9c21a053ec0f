/* The rules that a finding can break. docs/results.md and docs/clients.md state each. */
#ifndef IDEMRIG_JUDGE_RULE_H
#define IDEMRIG_JUDGE_RULE_H

enum rule {
    RULE_NONE,
    RULE_AT_MOST_ONCE,
    RULE_SUCCESS_APPLIED,
    RULE_REFUSAL_UNAPPLIED,
    RULE_SAME_ANSWER,
    RULE_ISOLATED,
    RULE_RECOVERS,
    RULE_EXCLUSIVE,
    RULE_FENCED,
    RULE_AVAILABLE,
    RULE_SAME_REQUEST,
    RULE_BOUNDED,
    RULE_DIALECT, /* the only one that is not about safety */
    RULES,
};

/* As scenarios and results spell it, such as "at-most-once". NULL for RULE_NONE. */
const char *rule_name(enum rule rule);

/* RULE_NONE for any other text, and for NULL. */
enum rule rule_named(const char *name);

#endif
