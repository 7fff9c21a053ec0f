/* Adds trials up to a scenario's result, in the form of docs/results.md. */
#ifndef IDEMRIG_JUDGE_OUTCOME_H
#define IDEMRIG_JUDGE_OUTCOME_H

#include "harness/judge/journal.h"
#include "harness/judge/remark.h"
#include "harness/judge/rule.h"

/* Zeroed, nothing has been tried. */
struct outcome {
    json_t *findings;
    json_t *points;
    json_t *expectations; /* see expectations.h */
    json_t *habits;       /* see habits.h */
    char findings_advice[sizeof((struct remark *)0)->advice];
    struct remark remark; /* on the first part that did not apply, or could not be tried */
    const char *caveat;   /* what a pass leaves unsaid apart from that, or NULL */
    int trials;
    int counted; /* those whose history shows the situation that the scenario is about */
    int waited;  /* those in which a rival waited for a held request, as it may */
    int landed;
    int untried;
};

/*
 * Steals `finding`. Those with the same "rule", "about" and "place" are one, which counts the
 * trials that showed it. Safety comes before `dialect`. True if this one now leads the list.
 */
bool outcome_add_finding(struct outcome *outcome, json_t *finding);

/* Adds one case of a subject that is not a server. `name` is the case's, or NULL. */
void outcome_add_journal(struct outcome *outcome, const struct journal *journal, const char *name);

/* Whether a scenario's result has a finding under that rule. */
bool result_breaks(const json_t *result, enum rule rule);

/* Releases the outcome. A new object. */
json_t *outcome_conclude(struct outcome *outcome, const json_t *scenario);

/* A result that needed no trial. A new object. */
json_t *outcome_declare(const json_t *scenario, const struct remark *remark);

/* The "place" of a finding in a case that has no name and injects nothing. */
#define NO_FAULT "with no fault"

#endif
