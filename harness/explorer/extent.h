/* How far a search has gone. It is the `explored` of docs/results.md. */
#ifndef IDEMRIG_EXPLORER_EXTENT_H
#define IDEMRIG_EXPLORER_EXTENT_H

#include "harness/base/text.h"
#include "harness/search/plan.h"

struct tally_of_level {
    int64_t followed;
    int64_t unfollowed;
};

struct extent {
    struct tally_of_level levels[LEVELS];
    int levels_done; /* the later ones were played in part, or not at all */
};

/* The usual search, and the one that stops at every step and merges no states. */
enum { SEARCH_REDUCED, SEARCH_EXHAUSTIVE, SEARCHES };

struct explored {
    struct extent extents[SEARCHES];
    bool was_cut_short; /* of its own bound, or of that of a check */
};

/* Of all levels of both searches. */
struct tally_of_level explored_total(const struct explored *explored);

/* Such as "all 214 schedules with up to 2 faults and a switch". The caller frees. */
char *explored_describe(const struct explored *explored);

/* Adds it to a scenario's result. It is also the reason that a pass gives. */
void explored_put(const struct explored *explored, json_t *result);

/* The `explored` of a whole run, from those of all its shards. */
struct explored explored_merge(const json_t *shards);

#endif
