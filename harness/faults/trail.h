/*
 * A trail is the steps that one attempt has really taken, each with a name by which a later attempt
 * can be stopped there. Unlike a path, it is learned from nothing else, so a takeover or a clean-up
 * has one as good as a plain write's.
 *
 * Steps form stretches. A stretch is all that happens under one file lock or in one transaction,
 * or else a single step. Within a stretch, only the first of like steps on a file is kept.
 */
#ifndef IDEMRIG_FAULTS_TRAIL_H
#define IDEMRIG_FAULTS_TRAIL_H

#include "harness/faults/path.h"

/*
 * The `nth` step of that name since an attempt was last sent or let go. No name is its end.
 *
 * How often a server reads varies with its caches, and its reads look like the start of a write.
 * So the count may begin later, once so many stretches have written, where that cannot shift it.
 */
struct until {
    const char *name; /* interned */
    int nth;
    int after_writes;
};

/* Where a turn has left an attempt. One that waits has no answer, and its server sleeps. */
enum footing { STANDS_ENDED, STANDS_HELD, STANDS_WAITING };

/* What a step does to what other requests can see. A call that we cannot read may write. */
enum access { ACCESS_NONE, ACCESS_READS, ACCESS_WRITES };

struct waypoint {
    struct until until;
    const char *object;
    enum step_kind kind;
    enum access access;
    bool begins_stretch;
    bool is_enclosed; /* by a file lock or a transaction, so that it may yet be undone */
    bool is_locked;
    bool commits;
    bool foreign;
    bool is_in_job; /* a worker takes it */
};

/* Zeroed, it is empty. */
struct trail {
    struct waypoint *waypoints;
    size_t count;
    size_t turn; /* the first waypoint since the attempt was last sent or let go */

    /* Of the present stretch. */
    size_t stretch;
    const char *transaction; /* the store with which one is open, or NULL */
    int locks_taken;         /* less those dropped */
    int steps;
    bool was_locked;
    enum step_kind last_kind;
};

/* What only the stopped call can tell of a step. */
struct circumstances {
    bool is_locked;    /* its process holds an exclusive file lock */
    bool is_named;     /* its object has the same name for every request */
    bool holds_commit; /* its bytes hold the word COMMIT */
};

/* Returns the step's waypoint, valid until the next call; or NULL if it makes none. */
const struct waypoint *trail_add(struct trail *trail, const struct path_step *step,
                                 struct circumstances circumstances);

/* The attempt is let go, so `nth` counts afresh. A call that is failed ends its transaction. */
void trail_begin_turn(struct trail *trail, bool breaks_call);

void trail_release(struct trail *trail);

/* Whether its last waypoint is the one that `until` names. */
bool trail_has_reached(const struct trail *trail, struct until until);

/* What can be done to an attempt at a waypoint. */
enum upset { UPSET_HOLD, UPSET_KILL, UPSET_FAIL, UPSET_LOSE };

/* Whether it can really happen there. */
bool trail_allows(const struct trail *trail, size_t index, enum upset upset);

/* Whether, besides, it may lead to something that it does not lead to at a neighbour. */
bool trail_suggests(const struct trail *trail, size_t index, enum upset upset);

/* Whether any of the waypoints from `first` to just before `end` may write. */
bool trail_writes_in(const struct trail *trail, size_t first, size_t end);

/* Whether a stretch ends at this waypoint, and has written. */
bool trail_ends_write(const struct trail *trail, size_t index);

#endif
