/*
 * What a history shows of a server's design, whether or not it broke a rule: what becomes of a
 * duplicate, of a refusal and so on. The habits of all trials add up to the design in a report.
 */
#ifndef IDEMRIG_JUDGE_HABITS_H
#define IDEMRIG_JUDGE_HABITS_H

#include "harness/judge/history.h"

/* The sets of words in `habits`. docs/causes.md lists the words. */
#define HABIT_CLAIM "claim"
#define HABIT_CONTESTED_CLAIM "contested-claim"
#define HABIT_DUPLICATE "duplicate"
#define HABIT_DEAD_CLAIM "dead-claim"
#define HABIT_STALE_WRITER "stale-writer"
#define HABIT_KILLED_AFTER_WRITE "killed-after-write"
#define HABIT_REUSE "reuse"
#define HABIT_REFUSAL "refusal"
#define HABIT_ERROR "error"

/* A new object. */
json_t *habits_observe(const struct history *history, const json_t *settings);

/* Adds the words of `more` to `*habits`. Either may be NULL, which stands for none. */
void habits_merge(json_t **habits, const json_t *more);

#endif
