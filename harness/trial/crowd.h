/* Many writes under keys of their own, which must not push an older key out of its store. */
#ifndef IDEMRIG_TRIAL_CROWD_H
#define IDEMRIG_TRIAL_CROWD_H

#include "harness/trial/trial.h"

enum { USUAL_CROWD = 2000 };

/* They are no part of the trial's history, and their effects are not counted. */
bool crowd_send(struct trial *trial, int64_t size);

/*
 * Before a job that sends a crowd. It may follow those of other writes in one world, which spares a
 * start and finds the server's code hot, unless that would lengthen its own listing or slow it
 * down.
 */
void crowd_prepare(struct executor *executor);

#endif
