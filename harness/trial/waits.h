/* How a trial waits, and takes in the answers that come meanwhile. */
#ifndef IDEMRIG_TRIAL_WAITS_H
#define IDEMRIG_TRIAL_WAITS_H

#include "harness/trial/trial.h"

/* Stalls only if something is held or `may_stall`. Stops the trial on a time-out. */
enum waited trial_wait(struct trial *trial, bool (*is_done)(void *), void *context, bool may_stall);

/* Waits for the whole `timeout`, even beside a hold, and leaves a time-out to the caller. */
enum waited trial_wait_in_full(struct trial *trial, bool (*is_done)(void *), void *context);

/* Lets the subject have this much time. */
void trial_pause(const struct trial *trial, int64_t ms);

/* Whether every attempt has its answer. Suits trial_wait. */
bool trial_is_answered(void *context);

/* Waits for every attempt's answer. */
bool trial_await_all(struct trial *trial);

/* Lets the subject finish what follows an answer, and records the answers that have come. */
void trial_settle(struct trial *trial);

/* The same for a request whose answer will not tell us that it has ended. */
void trial_let_finish(struct trial *trial);

#endif
