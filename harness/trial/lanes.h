/* Saying where the last event of a trial's timeline took place, for the lanes of its diagram. */
#ifndef IDEMRIG_TRIAL_LANES_H
#define IDEMRIG_TRIAL_LANES_H

#include "harness/trial/trial.h"

/* The event is a step that met `fault`; or with FAULT_NONE, one that was taken some time before. */
void trial_locate_step(struct trial *trial, const struct path_step *step, enum fault fault);

/* The event befell a worker or a service. */
void trial_locate_program(struct trial *trial, const struct program *program);

#endif
