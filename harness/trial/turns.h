/*
 * Moves attempts on in turns. In its turn one attempt runs, until a named step or its end, while
 * all others stand still. So the order of their steps is ours to choose, on whatever path they
 * take.
 */
#ifndef IDEMRIG_TRIAL_TURNS_H
#define IDEMRIG_TRIAL_TURNS_H

#include "harness/trial/send.h"

struct turn {
    struct until until;
    bool is_brief; /* the next action kills it at that step, or fails the step */
};

/* An attempt that has had a turn. */
struct followed {
    struct attempt *attempt;
    struct program *instance;
    struct leash leash;
    enum footing footing;
    size_t
        counted; /* how many of its waypoints it had taken when effects were last counted for it */
};

/* NULL if it has had none. */
const struct followed *trial_find_followed(const struct trial *trial,
                                           const struct attempt *attempt);

/* Sends a request, and gives it its first turn. */
struct attempt *trial_send_until(struct trial *trial, const struct send_options *options,
                                 struct turn turn);

/*
 * Gives a turn to an attempt that is held or waits. With FAULT_FAIL or FAULT_LOSE, that strikes the
 * step at which it is held. Otherwise one that has ended is left as it is.
 */
bool trial_resume(struct trial *trial, struct attempt *attempt, enum fault fault, struct turn turn);

/* Kills the instance of a held attempt. */
bool trial_kill_held(struct trial *trial, struct attempt *attempt);

/* Stops following all attempts, so that those that are let go run to their end. */
void trial_unleash(struct trial *trial);
void turns_release(struct trial *trial);

#endif
