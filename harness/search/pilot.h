/*
 * Turns a plan into a schedule, move by move, as the server shows which steps it takes.
 *
 * Where the plan says nothing, the pilot is a patient client. After anything that may have changed
 * the server, it sends a retry. If that changes nothing, it lets the held attempts go on, oldest
 * first. If it has had no success by then, it waits out the lease and retries. Attempts that were
 * frozen wake last.
 */
#ifndef IDEMRIG_SEARCH_PILOT_H
#define IDEMRIG_SEARCH_PILOT_H

#include "harness/search/plan.h"
#include "harness/search/stage.h"

enum { MOST_ATTEMPTS = 26, MOST_MOVES = 96 };

/* One move that was made, and what else could have been. */
struct log_entry {
    struct move move;
    struct sequel sequel;
    size_t first, end; /* the waypoints of its attempt's trail at which it arrived */
    size_t named;      /* the first of those that it came to during this move */
    bool is_forced;    /* it completes a deviation */
    bool is_probe; /* a retry that was turned away or replayed, or the end of one that only read */
    bool was_served;  /* before it, the client had its success */
    unsigned wakeful; /* the attempts that could have had this turn, as a set */
    unsigned frozen;  /* those that were frozen before it */
};

/* A schedule as it was played. Its last entry is MOVE_END, unless it was cut short. */
struct logbook {
    struct log_entry entries[MOST_MOVES];
    size_t count;
};

/* False if a deviation could not be made, or the stage could not go on. */
bool pilot_follow(struct stage *stage, const struct plan *plan, struct logbook *logbook);

#endif
