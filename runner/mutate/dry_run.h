/*
 * What the unmutated copies show before any generated mutant is tried: that they pass, which tests
 * reach what, and how long they take.
 */
#ifndef IDEMRIG_RUNNER_MUTATE_DRY_RUN_H
#define IDEMRIG_RUNNER_MUTATE_DRY_RUN_H

#include "mutants/coverage.h"
#include "runner/mutate/builds.h"

struct dry_run {
    struct coverage coverage;
    json_t *replies; /* to the first jobs, up to the last study; by name, in running order */
    json_t *unbuilt; /* the compiler's errors, by the id of the mutant */
    size_t jobs;     /* how many copies may run side by side */
};

/*
 * Also builds the switched copy, and fills in the context's unmutated results and the builds's
 * limits. On false, `result` has a "problem" or else `error` is set. Release the dry_run in any
 * case.
 */
bool dry_run_execute(struct dry_run *dry_run, struct builds *builds, json_t *result,
                     struct error *error);
void dry_run_release(struct dry_run *dry_run);

/*
 * The replies that were given before anything had reached the mutant, as a new object. With the
 * mutant switched on those jobs would run the very same code, so they need not run again.
 */
json_t *dry_run_lend_replies(const struct dry_run *dry_run, const struct generated *mutant);

#endif
