/* Adds trials up to a scenario's result, in the form of docs/results.md. */
#ifndef IDEMRIG_ENGINE_OUTCOME_H
#define IDEMRIG_ENGINE_OUTCOME_H

#include "harness/engine/trial.h"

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

/* `name` is the case's, or NULL. */
void outcome_add_findings(struct outcome *outcome, const struct trial *trial, const char *name);

/* Notes what came of a fault at one step of a plain write, for the map of its steps. */
void outcome_add_point(struct outcome *outcome, const struct trial *trial, struct aim aim);

/* Releases the outcome. A new object. */
json_t *outcome_conclude(struct outcome *outcome, const json_t *scenario);

/* A result that needed no trial. A new object. */
json_t *outcome_declare(const json_t *scenario, const char *verdict, const char *reason,
                        const char *advice);

#endif
