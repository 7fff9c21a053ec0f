/*
 * What the unmutated copies show before any generated mutant is tried: that they pass, which tests
 * reach what, and how long they take.
 */
#ifndef IDEMRIG_RUNNER_MUTATE_SURVEY_H
#define IDEMRIG_RUNNER_MUTATE_SURVEY_H

#include "mutants/coverage.h"
#include "runner/mutate/workshop.h"

struct survey {
    struct coverage coverage;
    json_t *replies; /* to the first jobs, up to the last study; by name, in running order */
    json_t *unbuilt; /* the compiler's errors, by the id of the mutant */
    size_t jobs;     /* how many copies may run side by side */
};

/*
 * Also builds the switched copy, and fills in the bench's baseline and the workshop's limits. On
 * false, `result` has a "problem" or else `error` is set. Release the survey in any case.
 */
bool survey_run(struct survey *survey, struct workshop *workshop, json_t *result,
                struct error *error);
void survey_release(struct survey *survey);

/*
 * The replies that were given before anything had reached the mutant, as a new object. With the
 * mutant switched on those jobs would run the very same code, so they need not run again.
 */
json_t *survey_lend_replies(const struct survey *survey, const struct generated *mutant);

#endif
