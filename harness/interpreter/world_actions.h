/* The actions that work on the world around the server, or call something other than a write. */
#ifndef IDEMRIG_INTERPRETER_WORLD_ACTIONS_H
#define IDEMRIG_INTERPRETER_WORLD_ACTIONS_H

#include "harness/interpreter/schedule.h"

/* Each plays the verb that it is named after, and is false if the trial cannot go on. */
bool play_call(struct trial *trial, const struct action *action);
bool play_restart(struct trial *trial, const struct schedule *schedule,
                  const struct action *action);
bool play_lag(struct trial *trial, const struct action *action);
bool play_crowd(struct trial *trial, const struct action *action);
bool play_outage(struct trial *trial, const struct schedule *schedule, const struct action *action);
bool play_provider(struct trial *trial, const struct action *action);
bool play_editor(struct trial *trial, const struct action *action);
bool play_time_out(struct trial *trial, const struct schedule *schedule,
                   const struct action *action);

#endif
