/*
 * The tests, run once on a built copy: our scenarios, or the target's own `mutate.tests`. It sets
 * the environment and supervises processes, so it needs a child process (child.h) to itself.
 */
#ifndef IDEMRIG_RUNNER_ASSAY_H
#define IDEMRIG_RUNNER_ASSAY_H

#include "runner/specimen.h"

struct assay {
    const struct bench *bench;
    const char *copy;    /* see mutants/tree.h */
    const char *scratch; /* an existing folder for this assay alone */
    const char *logs;    /* likewise, or NULL */
    int mutant;          /* the number to switch on; 0 for none */
    const json_t *ids;   /* the scenarios, in the order to try them; NULL for all */
    bool exhaustive;     /* go on after a detection */
    bool quiet;          /* as the unmutated copy's answer said */
    bool with_coverage;  /* save the counters after each test */
    int64_t limit_ms;    /* for one answer, or for all of `mutate.tests`; 0 for the usual */
};

/*
 * A new object:
 *   "scenarios"         results by id, in running order, with their symptoms (mutants/fate.h)
 *   "status", "reason"  only after a mishap that no one test accounts for
 *   "snapshots"         with coverage: the ids to credit with each saved folder, in order
 *   "log", "many_worlds", "quiet"
 */
json_t *assay_run(const struct assay *assay);

/* The target's `mutate.tests`, or NULL. */
const char *assay_own_tests(const struct target *target);

#endif
