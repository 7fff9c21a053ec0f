/* Sees a fault land on an attempt or on its job, and records where it did. */
#ifndef IDEMRIG_TRIAL_LANDING_H
#define IDEMRIG_TRIAL_LANDING_H

#include "harness/trial/trial.h"

/* Waits for the aimed fault to land on the attempt, and then kills if that was the aim. */
bool trial_land(struct trial *trial, struct attempt *attempt, struct program *instance,
                struct fault_point point);

/* The same for a fault that is aimed at the attempt's job. With FAULT_TRACE, the job is traced. */
bool trial_follow_job(struct trial *trial, struct attempt *attempt, struct fault_point point);

/* Records that a fault has landed on that step. */
void trial_tell_fault(struct trial *trial, const struct attempt *attempt, struct fault_point point,
                      const struct path_step *step);

/* Only waits for the injector's fault to land, and says whether it has. */
bool trial_await_landing(struct trial *trial, const struct attempt *attempt);

#endif
