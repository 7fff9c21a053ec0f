/* Makes a finding of the search fit to report: as short as it can be, and seen a second time. */
#ifndef IDEMRIG_EXPLORER_WITNESS_H
#define IDEMRIG_EXPLORER_WITNESS_H

#include "harness/explorer/moves.h"
#include "harness/judge/outcome.h"

/*
 * What a finding is known by: its rule, what it is about, and the kinds of deviation that led to
 * it. A new array.
 */
json_t *witness_mark(enum rule rule, const char *about, const struct moves *moves);

/* Whether `marks` has one for the same rule and thing that needs no other kinds of deviation. */
bool witness_is_known(const json_t *marks, const json_t *mark);

/*
 * Shrinks `moves`, in which `rule` was broken, and plays them again as their scenario file would
 * be. Returns the findings of that trial, each with the file, as a new array; or NULL if the rule
 * held each time.
 */
json_t *witness_confirm(struct executor *executor, struct moves *moves, enum rule rule);

#endif
