/* Moves the clock within a trial. */
#ifndef IDEMRIG_TRIAL_JUMPS_H
#define IDEMRIG_TRIAL_JUMPS_H

#include "harness/trial/trial.h"

bool trial_jump(struct trial *trial, int64_t ms, const char *meaning);
bool trial_jump_to_new_year(struct trial *trial, int64_t ms_before);
bool trial_pin(struct trial *trial, int64_t ms_after_second);

/* Whether a jump takes no time, and is felt by all that a write reaches. */
bool executor_can_jump(const struct executor *executor);

/* Lets `ms` pass for the server's timers, by a jump where that is possible. */
void executor_let_time_pass(struct executor *executor, int64_t ms);

#endif
