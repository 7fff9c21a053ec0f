/* The actions that move the clock, by amounts that follow from the lease and the retention. */
#ifndef IDEMRIG_INTERPRETER_CLOCK_ACTIONS_H
#define IDEMRIG_INTERPRETER_CLOCK_ACTIONS_H

#include "harness/interpreter/action.h"

/* Each plays the verb that it is named after, and is false if the trial cannot go on. */
bool play_clock(struct trial *trial, const struct action *action);
bool play_pin(struct trial *trial, const struct action *action);

/*
 * Sends the request again and again while it is in flight, for as long as a lease lasts. Returns
 * the last attempt, or NULL if the trial cannot go on. `attempt` is the first, and may be NULL.
 */
struct attempt *retry_throughout_lease(struct trial *trial, const struct send_options *options,
                                       struct attempt *attempt);

/* Whether every claim of the trial must have lapsed by now. */
bool lease_has_passed(const struct trial *trial);

#endif
