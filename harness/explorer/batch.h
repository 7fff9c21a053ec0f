/* Some plans of a search, which a job runner plays. They and their reports travel as JSON. */
#ifndef IDEMRIG_EXPLORER_BATCH_H
#define IDEMRIG_EXPLORER_BATCH_H

#include "harness/search/branches.h"
#include "harness/trial/executor.h"

struct batch {
    int64_t serial; /* of its first plan in the whole exploration */
    int64_t levels; /* as in struct reach */
    bool is_exhaustive;
    const json_t *plans;
    const json_t *marks; /* of the findings so far (witness.h), which need not be confirmed again */
};

/* What came of one plan. With neither branches nor a mark, it was not followed. */
struct plan_report {
    const json_t *branches; /* if it was followed, and broke no rule */
    const json_t *mark;     /* if it broke one */
    const json_t *findings; /* if that was news */
    const json_t *proof;    /* for the first plan of all, if one was asked for */
    const json_t *remark;   /* why it was not followed */
    bool is_doubt;          /* and that this leaves the whole scenario undecided */
};

extern const struct field batch_fields[];
extern const struct field plan_report_fields[];

/* A report for each plan, as a new array. `seed` is the run's, with any salt. */
json_t *batch_run(struct executor *executor, const json_t *message, uint64_t seed, bool prove);

#endif
