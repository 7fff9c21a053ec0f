/*
 * What happened in one case, and what was wrong with it. A case with a finding fails. Without one
 * it passes, unless it is in doubt or skipped.
 */
#ifndef IDEMRIG_JUDGE_JOURNAL_H
#define IDEMRIG_JUDGE_JOURNAL_H

#include "harness/judge/evidence.h"
#include "harness/judge/remark.h"
#include "harness/judge/rule.h"
#include "harness/judge/symptom.h"
#include "harness/judge/timeline.h"

struct journal_finding {
    enum rule rule;
    char *message;
    json_t *evidence;
};

struct journal {
    struct timeline timeline;
    struct list findings;
    json_t *circumstances; /* the evidence so far, which a finding takes a copy of */
    json_t *expectations;  /* see expectations.h */
    struct remark remark;  /* why the case does not apply, or is inconclusive */
};

void journal_init(struct journal *journal);
void journal_release(struct journal *journal);

/* Adds a line to the timeline. `actor` may be NULL. */
void journal_add(struct journal *journal, const char *actor, const char *format, ...)
    PRINTF_LIKE(3);

/* Fills in a column of the last line. */
void journal_set(struct journal *journal, enum column column, const char *format, ...)
    PRINTF_LIKE(3);

/*
 * These always return false. Of each rule's findings the first stands; for remarks, see remark_add.
 */
bool journal_find(struct journal *journal, enum rule rule, enum symptom symptom, const char *format,
                  ...) PRINTF_LIKE(4);
bool journal_remark(struct journal *journal, enum code code, const char *format, ...)
    PRINTF_LIKE(3);

#endif
