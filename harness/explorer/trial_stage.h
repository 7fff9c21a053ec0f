/* Lets the pilot play on a real server. Each move is an action of one trial. */
#ifndef IDEMRIG_EXPLORER_TRIAL_STAGE_H
#define IDEMRIG_EXPLORER_TRIAL_STAGE_H

#include "harness/explorer/moves.h"

struct trial_stage {
    struct stage stage;
    struct trial trial;
    json_t *lines;         /* from which its actions borrow */
    int64_t period_ms;     /* when the key's present retention can have begun, at the earliest */
    bool has_passed_lease; /* since then */
};

/* Plays the plan and finishes the trial. False if it could not be followed to its end. */
bool trial_stage_play(struct trial_stage *stage, struct executor *executor, const struct plan *plan,
                      bool may_feign_kills, struct logbook *logbook);

/* The logbook's trails end with it. */
void trial_stage_release(struct trial_stage *stage);

#endif
