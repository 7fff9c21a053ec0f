/* An assay under way. Only the files that make up assay.h include this. */
#ifndef IDEMRIG_RUNNER_SITTING_H
#define IDEMRIG_RUNNER_SITTING_H

#include "mutants/coverage.h"
#include "runner/assay.h"

struct sitting {
    const struct assay *assay;
    char *folder; /* the copy of the target's folder */
    char *crash_mark;
    char *counters; /* NULL if coverage is not measured */
    struct coverage coverage;
    json_t *answer;
    struct buffer log;
};

/* assay.c */
void sitting_note_mishap(const struct sitting *sitting, const char *status, const char *reason);

/* assay.c: credits the tests `ids`, which it steals, with the code that has run since the last. */
void sitting_credit(struct sitting *sitting, json_t *ids);

/* assay_scenarios.c */
void sitting_run_scenarios(struct sitting *sitting);

/* assay_own_tests.c */
void sitting_run_own_tests(struct sitting *sitting, const char *command);

#endif
