/*
 * Finds where a schedule that was played could have gone another way, and gives each such branch a
 * key. Branches with equal keys make the same deviation in the same state, so one is enough.
 *
 * A server's state cannot be read, so it is told by what can be seen:
 *
 * - While nobody is at work, by the writes and jumps that led to it, and by what the retries that
 *   followed did.
 * - While somebody is, also by the order of each attempt's reads and writes among the writes of the
 *   others. Nothing else counts: not the order of reads, not answers, and not which attempt is
 * which.
 */
#ifndef IDEMRIG_SEARCH_BRANCHES_H
#define IDEMRIG_SEARCH_BRANCHES_H

#include "harness/search/pilot.h"

struct branch {
    struct deviation deviation;
    uint64_t key;
    uint64_t origin;
};

/* Zeroed, it is empty. */
struct branches {
    struct branch *each;
    size_t count;

    /* What the first attempt did, and the state that it left. */
    uint64_t upshot;

    /*
     * States that a kill would have left, and in which the frozen attempt of this schedule has done
     * nothing since. What follows the kill is then covered with no boot.
     */
    uint64_t covers[MOST_MOVES];
    size_t cover_count;
};

struct reach {
    int levels;         /* no branch beyond these is wanted */
    bool is_exhaustive; /* every step is a place to deviate, and no two states are the same */
};

/* Only those after the plan's last deviation, since the others are branches of its ancestors. */
void branches_find(const struct logbook *logbook, const struct plan *plan,
                   struct repertoire repertoire, struct reach reach, struct branches *branches);

void branches_release(struct branches *branches);

/* For the way between processes. */
json_t *branches_to_json(const struct branches *branches);
void branches_add_json(struct branches *branches, const json_t *array);

#endif
