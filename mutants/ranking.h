/* Which tests to try on a generated mutant, and in what order. */
#ifndef IDEMRIG_MUTANTS_RANKING_H
#define IDEMRIG_MUTANTS_RANKING_H

#include "mutants/coverage.h"
#include "mutants/generate.h"

/* What is known before a mutant runs. All of it is borrowed. */
struct evidence {
    const struct coverage *coverage;
    const json_t *unmutated;  /* the unmutated results, by id */
    const struct list *named; /* the target's named mutants */
    const struct list *tried; /* the generated ones so far, to learn from; or NULL */
    const json_t *crowds;     /* the ids of the tests that send a crowd */
};

/*
 * The jobs or tests that ran the site's statement, with repeats, as a new array. If gcov does not
 * know the statement, those that ran its function. NULL if it knows neither.
 */
json_t *ranking_find_reaching(const struct coverage *coverage, const struct site *site);

/*
 * The ids that pass unmutated and reach the mutant, cheapest likely killer first, as a new array.
 * Nothing here is timed, so equal evidence gives equal order.
 */
json_t *ranking_choose(const struct evidence *evidence, const struct site *site);

/* Takes out of `ids` the tests that inject faults or send a crowd, which cost the most. */
void ranking_keep_cheap(const struct evidence *evidence, json_t *ids);

#endif
