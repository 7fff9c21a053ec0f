/* Which tests run which lines, by gcov, and so which to try on a mutant and in what order. */
#ifndef IDEMRIG_MUTANTS_COVERAGE_H
#define IDEMRIG_MUTANTS_COVERAGE_H

#include "mutants/generate.h"

struct coverage {
    const char *tools; /* see toolchain.h */
    const char *copy;  /* the copy that was built with coverage */
    json_t *counts;    /* by path, then line: how often it has run so far */
    json_t *tests;     /* by path, then line: the ids of those that ran it */
};

/* Copies the live counters (instrument/counters.c) to the new folder `snapshot`. */
bool coverage_snapshot(const char *counters, const char *snapshot, struct error *error);

/* Credits the tests `ids` with whatever has run since the snapshot that was added before. */
bool coverage_add(struct coverage *coverage, const char *snapshot, const json_t *ids,
                  struct error *error);
void coverage_release(struct coverage *coverage);

/*
 * The ids that pass in `baseline` and reach the mutant, cheapest likely killer first, as a new
 * array. The killers of `named` mutants (catalogue.h) nearby are thought likely.
 */
json_t *coverage_choose(const struct coverage *coverage, const struct generated *mutant,
                        const json_t *baseline, const struct list *named);

#endif
