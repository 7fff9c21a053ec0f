/* The faults that strike a world's services. */
#ifndef IDEMRIG_TRIAL_SERVICES_H
#define IDEMRIG_TRIAL_SERVICES_H

#include "harness/trial/trial.h"

/* Kills it unless it is dead, and starts it again on its data. */
bool trial_restart_service(struct trial *trial, struct program *service);

/* In between these, all that one service sends to another is kept back. */
void trial_begin_lag(struct trial *trial);
bool trial_end_lag(struct trial *trial);

#endif
