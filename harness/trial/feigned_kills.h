/*
 * A kill costs a boot. Where it only sets the scene for something else, it may be feigned: the
 * instance stays held to the end of the trial, and its caller is told that no answer came. Once the
 * trial has been judged the instance is let go, and serves again.
 *
 * That is tried only on a server that real kills have shown not to notice a death: a dead holder's
 * claim still turns a retry away, and is later taken over by the same steps as a living holder's.
 * It counts only if nothing in the trial could tell the two apart. Otherwise the trial is played
 * again with real kills, so a feigned one never leads to a finding.
 */
#ifndef IDEMRIG_TRIAL_FEIGNED_KILLS_H
#define IDEMRIG_TRIAL_FEIGNED_KILLS_H

#include "harness/trial/holds.h"

/* Frees `held`. Or does nothing and returns false, if this kill must be real. */
bool feigned_kills_add(struct trial *trial, struct held *held);

/* Stops a trial with a feigned kill, which is about to do what only a real one would allow. */
bool feigned_kills_are_absent(struct trial *trial);

/* Whether a trial that has been played would have gone the same way with real kills. */
bool feigned_kills_held_up(const struct trial *trial);

/* Awaits an attempt with no fault of its own, and learns from it if it follows a real kill. */
bool feigned_kills_study_retry(struct trial *trial, struct attempt *attempt,
                               const struct program *instance, bool may_wait);

/* Lets the instances go, and waits until their requests have ended. */
void feigned_kills_end(struct trial *trial);

#endif
