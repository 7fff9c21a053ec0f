/* The safety rules, which hold over the whole history of every trial. */
#ifndef IDEMRIG_JUDGE_RULES_H
#define IDEMRIG_JUDGE_RULES_H

#include "harness/judge/history.h"

/* What the subject promises. */
struct terms {
    const json_t *settings;
    int64_t live_ms;   /* a claim is surely live for this long */
    int64_t lapsed_ms; /* and has surely lapsed after this long, unless `lease: none` */
};

struct finding {
    const char *rule;
    char *message;
    const char *note; /* a few words for the timeline, or NULL */
    size_t line;
    const char *remedy;  /* names the advice for a server that means to do this, or NULL */
    bool rests_on_clock; /* true only if the subject's time really moved */
};

/* Adds to a list of findings, unless it has one under that rule. Returns the new one, or NULL. */
struct finding *findings_add(struct list *findings, const char *rule, size_t line, const char *note,
                             const char *format, ...) PRINTF_LIKE(5);
void findings_release(struct list *findings);

void rules_judge(const struct history *history, const struct terms *terms, struct list *findings);

/* A success with none of some effect, which the rules will hold against the subject; or NULL. */
const struct attempt *rules_find_unapplied(const struct history *history, const json_t *settings);

/* claim_rules.c: `recovers`, `exclusive` and `fenced`. */
void rules_judge_claims(const struct history *history, const struct terms *terms,
                        struct list *findings);

#endif
