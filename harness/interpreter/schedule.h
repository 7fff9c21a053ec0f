/* Plays a list of actions as one trial. */
#ifndef IDEMRIG_INTERPRETER_SCHEDULE_H
#define IDEMRIG_INTERPRETER_SCHEDULE_H

#include "harness/interpreter/action.h"

struct stand_in {
    bool is_set;
    struct until until;
    int listings; /* how often the steps that could stand in have been listed */
};

/* All that one trial does: a case's actions, with whatever the case left open filled in. */
struct schedule {
    const struct list *actions;
    const json_t *each;       /* the present item of the case's range (preconditions.h), or NULL */
    const char *route;        /* for the actions that name none; NULL for `write` */
    size_t loss;              /* which of those that a power cut can bring about */
    struct fault_point sweep; /* for the action that sweeps. One that traces ends the trial there */
    bool any_counts;          /* `counts` is passed over, since the fault is at its `otherwise` */
    bool may_feign_kills;     /* see trial/feigned_kills.h */
    /* NULL, or one for each action. One that is set replaces its `until`. */
    const struct stand_in *stand_ins;
};

/* Plays one action, and says whether the trial goes on. */
bool schedule_play_action(struct trial *trial, const struct schedule *schedule,
                          const struct action *action);

/* Begins the trial and plays the actions. Returns the last one played, or NULL. */
const struct action *schedule_play(struct trial *trial, struct executor *executor,
                                   const struct schedule *schedule);

/*
 * Plays and finishes the trial, and then checks what its actions expect of answers that came only
 * at its end. Returns what schedule_play does. The caller releases the trial.
 */
const struct action *schedule_run(struct trial *trial, struct executor *executor,
                                  const struct schedule *schedule);

#endif
