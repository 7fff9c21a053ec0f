/* Which tests run which places, by gcov or probes.h. A place is a line, or a branch in it. */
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

/*
 * Credits the tests `ids` with whatever the folder of `counters` (instrument/counters.c) has
 * counted since the last call. They should be at rest meanwhile.
 */
bool coverage_add(struct coverage *coverage, const char *counters, const json_t *ids,
                  struct error *error);

/* Credits the tests `ids`, which may be NULL, with one place. Its name starts with its line. */
void coverage_credit(struct coverage *coverage, const char *path, const char *place,
                     const json_t *ids);

/* Adds the `tests` of a coverage that was measured with other counters. */
void coverage_merge(struct coverage *coverage, const json_t *tests);
void coverage_release(struct coverage *coverage);

struct lines {
    long first, last;
};

/*
 * The ids of the tests that run any place in those lines, with repeats, as a new array. NULL if
 * gcov knows no place there.
 */
json_t *coverage_within(const struct coverage *coverage, const char *path, struct lines lines);

/* How many tests run the rarest place in those lines that the test `id` runs. 0 if it runs none. */
size_t coverage_rarest(const struct coverage *coverage, const char *path, struct lines lines,
                       const char *id);

#endif
