/*
 * What the scheduler asks of a job runner, and what it gets back. Both travel between processes as
 * JSON, from which these borrow.
 */
#ifndef IDEMRIG_SCHEDULING_JOB_H
#define IDEMRIG_SCHEDULING_JOB_H

#include "harness/base/record.h"

struct job {
    const char *name;       /* for a line of progress */
    const char *write;      /* its name in `writes`, or NULL */
    const json_t *scenario; /* or NULL for a discovery */
    int64_t discovery;      /* an enum discovery */
    const json_t *batch;    /* for a scenario that explores: the plans to play (batch.h) */
    int64_t seed;
    const json_t *facts; /* as facts_to_json gives them */
    int64_t cores;       /* that its world has to itself; 0 if that is not known */
    int64_t seat;        /* see supervisor/placement.h */
    bool has_deadline;
    int64_t allowed_ms;
    bool prove;
    bool fails_fast;
};

/* What the subject did wrong in a job, short of a finding. docs/results.md has the words. */
enum trouble { TROUBLE_NONE, TROUBLE_HANG, TROUBLE_DOWN, TROUBLE_ANSWER };

struct job_reply {
    const json_t *result;  /* a scenario's, as docs/results.md describes it */
    const json_t *reports; /* or those on the plans of a batch */
    const json_t *failure; /* a remark, if the job could not be done */
    enum trouble trouble;
    const json_t *facts; /* those that the job added */
    int64_t ms;
};

/* For record_read and record_write. */
extern const struct field job_fields[];
extern const struct field job_reply_fields[];

/* NULL for TROUBLE_NONE. */
const char *trouble_name(enum trouble trouble);

#endif
