/*
 * What happened in one case, and what was wrong with it. A case with a finding fails. Without one
 * it passes, unless it is in doubt or skipped.
 */
#ifndef IDEMRIG_JUDGE_JOURNAL_H
#define IDEMRIG_JUDGE_JOURNAL_H

#include "harness/base/text.h"

#include <jansson.h>

struct journal {
    json_t *timeline; /* both in the form of docs/results.md */
    json_t *findings;
    json_t *expectations; /* see expectations.h */
    char *doubt;          /* why the case is inconclusive; lines after the first are details */
    char *skip;           /* why it does not apply */
};

void journal_init(struct journal *journal);
void journal_release(struct journal *journal);

/* Adds a line to the timeline. `actor` may be NULL. */
void journal_add(struct journal *journal, const char *actor, const char *format, ...)
    PRINTF_LIKE(3);

/* Fills in the last line's "answer", "effects" or "note". */
void journal_set(struct journal *journal, const char *column, const char *format, ...)
    PRINTF_LIKE(3);

/* These three always return false. Of doubts, skips and each rule's findings, the first stands. */
bool journal_find(struct journal *journal, const char *rule, const char *format, ...)
    PRINTF_LIKE(3);
bool journal_doubt(struct journal *journal, const char *format, ...) PRINTF_LIKE(2);
bool journal_skip(struct journal *journal, const char *format, ...) PRINTF_LIKE(2);

#endif
