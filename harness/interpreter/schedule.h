/* Plays a list of actions as one trial. */
#ifndef IDEMRIG_INTERPRETER_SCHEDULE_H
#define IDEMRIG_INTERPRETER_SCHEDULE_H

#include "harness/interpreter/action.h"

/* All that one trial does: a case's actions, with whatever the case left open filled in. */
struct schedule {
    const struct list *actions;
    const json_t *each; /* the present tenant's number, shape's route or destination; or NULL */
    struct fault_point sweep; /* for the action that sweeps. One that traces ends the trial there */
    bool any_counts;          /* `counts` is passed over, since the fault is at its `otherwise` */
};

/* Begins the trial and plays the actions. Returns the last one played, or NULL. */
const struct action *schedule_play(struct trial *trial, struct executor *executor,
                                   const struct schedule *schedule);

/*
 * Plays and finishes the trial, and then checks what its actions expect of answers that came only
 * at its end. The caller releases it.
 */
void schedule_run(struct trial *trial, struct executor *executor, const struct schedule *schedule);

#endif
