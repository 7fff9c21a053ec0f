/* Which tests run which places, by gcov. A place is a line, or one way out of a branch in it. */
#ifndef IDEMRIG_MUTANTS_COVERAGE_H
#define IDEMRIG_MUTANTS_COVERAGE_H

#include "harness/base/error.h"

#include <jansson.h>

struct coverage {
    const char *tools; /* see toolchain.h */
    const char *copy;  /* the copy that was built with coverage */
    json_t *counts;    /* by path, then place: how often it has run so far */
    json_t *tests;     /* by path, then place: the ids of those that ran it */
};

/* Copies the live counters (instrument/counters.c) to the new folder `snapshot`. */
bool coverage_snapshot(const char *counters, const char *snapshot, struct error *error);

/* Credits the tests `ids` with whatever has run since the snapshot that was added before. */
bool coverage_add(struct coverage *coverage, const char *snapshot, const json_t *ids,
                  struct error *error);
void coverage_release(struct coverage *coverage);

struct lines {
    long first, last;
};

/*
 * The ids of the tests that run any place in those lines that at most `most_tests` run, with
 * repeats, as a new array. NULL if gcov knows no place there.
 */
json_t *coverage_within(const struct coverage *coverage, const char *path, struct lines lines,
                        size_t most_tests);

#endif
