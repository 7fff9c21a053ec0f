/* Makes a finding of the search fit to report: as short as it can be, and seen a second time. */
#ifndef IDEMRIG_EXPLORER_WITNESS_H
#define IDEMRIG_EXPLORER_WITNESS_H

#include "harness/explorer/moves.h"
#include "harness/judge/outcome.h"

/*
 * What a finding is known by: its rule, what it is about, and the kinds of deviation that led to
 * it. A new array.
 */
json_t *witness_mark(const struct finding *finding, const struct plan *plan);

/* Whether `marks` has one for the same rule and thing that needs no other kinds of deviation. */
bool witness_is_known(const json_t *marks, const json_t *mark);

/*
 * Shrinks the schedule in which `rule` was broken, and plays it again as its scenario file would
 * be. Returns the findings of that trial, each with the file, as a new array; or NULL if the rule
 * held each time.
 */
json_t *witness_confirm(struct executor *executor, const struct plan *plan, struct moves *moves,
                        enum rule rule);

#endif
