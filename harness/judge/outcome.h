/* Adds trials up to a scenario's result, in the form of docs/results.md. */
#ifndef IDEMRIG_JUDGE_OUTCOME_H
#define IDEMRIG_JUDGE_OUTCOME_H

#include "harness/base/error.h"

#include <jansson.h>

/* A verdict with its reason and advice. Zeroed, it is not given. */
struct remark {
    bool given;
    struct error reason;
    const char *advice;
};

/* Zeroed, nothing has been tried. */
struct outcome {
    json_t *findings;
    json_t *points;
    json_t *expectations; /* see expectations.h */
    const char *findings_advice;
    struct remark inconclusive;
    struct remark skip;
    int trials;
    int counted;
    int waited;
    int landed;
    int untried;
};

/* The first of a kind stands. */
void remark_give(struct remark *remark, const char *reason, const char *advice);

/*
 * Steals `finding`. The first of each rule stands and counts the trials that broke it, and those of
 * safety come before `dialect`. True if this one now leads the list.
 */
bool outcome_add_finding(struct outcome *outcome, json_t *finding);

/* Releases the outcome. A new object. */
json_t *outcome_conclude(struct outcome *outcome, const json_t *scenario);

/* A result that needed no trial. A new object. */
json_t *outcome_declare(const json_t *scenario, const char *verdict, const char *reason,
                        const char *advice);

#endif
