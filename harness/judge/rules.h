/* The safety rules, which hold over the whole history of every trial. */
#ifndef IDEMRIG_JUDGE_RULES_H
#define IDEMRIG_JUDGE_RULES_H

#include "harness/judge/history.h"
#include "harness/judge/rule.h"
#include "harness/judge/symptom.h"

/* What the subject promises. */
struct terms {
    const json_t *settings;
    int64_t live_ms;          /* a claim is surely live for this long */
    int64_t lapsed_ms;        /* and has surely lapsed after this long, unless `lease: none` */
    int64_t spares_living_ms; /* or after this long, if that is more and its holder is alive */
    /*
     * No lease is promised, and none was found. So the server may only bind a key to its request,
     * and let duplicates run side by side: refusing another request then shows no claim.
     */
    bool may_only_bind;
};

struct finding {
    enum rule rule;
    const char *about; /* the effect or the part of an answer that it concerns, or NULL */
    char *message;
    enum symptom symptom;
    size_t line;
    const struct attempt *attempt; /* whose outcome was wrong, if its line does not tell */
    json_t *wanted;                /* the words for what that should have been, or NULL */
    json_t *evidence;              /* see evidence.h; NULL until its trial is finished */
    char *log;                     /* of a server that crashed, hung or erred: its end. Or NULL */
    char *advice;        /* lines for the target file, if the server means to do this; or NULL */
    bool rests_on_clock; /* true only if the subject's time really moved */
    bool needs_no_count; /* it stands even if the effects could not be read */
};

/*
 * Adds to a list of findings, and returns the new one. But a rule is reported once for each thing
 * that it is `about`, so this gives NULL if the list says as much already.
 */
struct finding *findings_add(struct list *findings, enum rule rule, const char *about, size_t line,
                             enum symptom symptom, const char *format, ...) PRINTF_LIKE(6);

/* Moves `more` to the end of `findings`, on the same terms. */
void findings_append(struct list *findings, struct list *more);

/* Removes those that `is_doubted` picks, and says whether there were any. */
bool findings_drop(struct list *findings, bool (*is_doubted)(const struct finding *));
void findings_release(struct list *findings);

void rules_judge(const struct history *history, const struct terms *terms, struct list *findings);

/* A success with none of some effect, which the rules will hold against the subject; or NULL. */
const struct attempt *rules_find_unapplied(const struct history *history, const json_t *settings);

/* claim_rules.c: `recovers`, `exclusive` and `fenced`. */
void rules_judge_claims(const struct history *history, const struct terms *terms,
                        struct list *findings);

#endif
