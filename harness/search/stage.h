/* What the search asks of a server, be it a real one in a trial or a model in a test. */
#ifndef IDEMRIG_SEARCH_STAGE_H
#define IDEMRIG_SEARCH_STAGE_H

#include "harness/faults/trail.h"
#include "harness/judge/meaning.h"

enum move_kind {
    /* Each of these gives an attempt a turn. */
    MOVE_SEND,
    MOVE_SEND_OTHER, /* another request under the key */
    MOVE_RELEASE,
    MOVE_FAIL, /* the step at which it is held */
    MOVE_LOSE,

    MOVE_KILL,
    MOVE_HANG_UP,
    MOVE_PASS_LEASE,
    MOVE_PASS_RETENTION,
    MOVE_RESTART,
    MOVE_END,
};

struct move {
    enum move_kind kind;
    int attempt; /* from 0, in the order in which they are sent */
    struct until until;
    bool is_brief; /* the next move kills the attempt at that step, or fails the step */
};

static inline bool move_is_turn(struct move move)
{
    return move.kind <= MOVE_LOSE;
}

static inline bool move_has_attempt(struct move move)
{
    return move.kind <= MOVE_HANG_UP;
}

/* How a move has left its attempt. */
struct sequel {
    enum footing footing;
    enum meaning meaning;
    const struct trail *trail; /* valid for as long as the stage */
    int effects;               /* of all attempts together, as last counted */
};

/* Which faults mean anything to this server. */
struct repertoire {
    bool kills;
    bool has_lease;
    bool has_retention;
    bool
        has_one_expiry; /* what a frozen attempt writes has expired already, so it must wake last */
    bool has_other_request;
    bool is_alone; /* one process serves every attempt */
};

struct stage {
    struct repertoire repertoire;

    /* False if the move could not be made as it says. */
    bool (*play)(struct stage *stage, struct move move, struct sequel *sequel);

    /* False where the jump could also end the key's retention, and so would prove nothing. */
    bool (*may_pass_lease)(struct stage *stage);
};

#endif
