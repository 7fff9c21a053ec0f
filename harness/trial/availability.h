/*
 * A server that crashes or hangs. That is a finding if the trial provoked it, with a duplicate or a
 * failure. Otherwise it has nothing to do with keys, and only leaves the trial undecided.
 */
#ifndef IDEMRIG_TRIAL_AVAILABILITY_H
#define IDEMRIG_TRIAL_AVAILABILITY_H

#include "harness/trial/trial.h"

/* Notes each instance that has died without our killing it: as a finding, if we provoked that. */
void trial_notice_crashes(struct trial *trial);

/*
 * Deals with a wait that has timed out. True if it has ended after all, once the server was given
 * its restart or more time. Otherwise the trial stops, with a finding if we provoked the hang.
 */
bool trial_outlast_hang(struct trial *trial, struct wait wait);

/* Gives up on a subject that has not answered in time, whose world is then started again. */
bool trial_stop_as_hung(struct trial *trial);

#endif
