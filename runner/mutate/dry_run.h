/*
 * The tests, run with no mutant before any generated one is tried. This shows that they pass, which
 * of them reach what, and how long they take.
 */
#ifndef IDEMRIG_RUNNER_MUTATE_DRY_RUN_H
#define IDEMRIG_RUNNER_MUTATE_DRY_RUN_H

#include "mutants/coverage.h"
#include "runner/mutate/builds.h"

struct dry_run {
    struct coverage coverage;
    json_t *replies; /* to the first jobs, up to the last discovery; by name, in running order */
    json_t *unbuilt; /* the compiler's errors, by the id of the mutant */
    json_t *crowds;  /* the ids of the scenarios that send one */
};

/*
 * Also builds the switched copy, and fills in the unmutated results, the context's `jobs` and the
 * limits of `builds`. For what false means, see context.h. Release the dry run in any case.
 */
bool dry_run_execute(struct dry_run *dry_run, struct context *context, struct builds *builds);
void dry_run_release(struct dry_run *dry_run);

/*
 * The longest that one answer can have taken among `results`, which are by id. A scenario's trials
 * are taken to be alike.
 */
double dry_run_slowest_s(json_t *results, const json_t *crowds);

/*
 * Runs own tests unmutated once more, after the mutants. One that was killed may have left
 * something outside the copy, which would have failed every test that came after it.
 */
bool dry_run_repeat(struct context *context, const struct builds *builds);

/* Gives a task that has its `builds` the `run` that tries a mutant, or none, on them. */
void dry_run_choose_way(const struct context *context, struct task *task);

/*
 * The replies that were given before anything had reached the site, as a new object. With its
 * mutant switched on those jobs would run the very same code, so they need not run again.
 */
json_t *dry_run_lend_replies(const struct dry_run *dry_run, const struct site *site);

#endif
