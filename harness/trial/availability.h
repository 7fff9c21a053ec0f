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

/*
 * Each gives the server the restart that it would get in production, once in a trial, and says
 * whether it did. The first replaces a dead instance, since a server may finish its work only as it
 * boots. The second replaces those that have shut their store down since a disk or a service
 * failed: they take no write at all, but are not deaf.
 */
bool trial_replace_dead(struct trial *trial);
bool trial_replace_disabled(struct trial *trial);

/* Stops with a finding on a server that would not start again after a fault. */
bool trial_stop_as_unbootable(struct trial *trial, const struct error *error);

/* Gives up on a subject that has not answered in time, whose world is then started again. */
bool trial_stop_as_hung(struct trial *trial);

#endif
