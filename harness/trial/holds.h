/* Keeps account of the attempts and jobs that are held, and lets them go or ends them. */
#ifndef IDEMRIG_TRIAL_HOLDS_H
#define IDEMRIG_TRIAL_HOLDS_H

#include "harness/trial/trial.h"

/* An attempt that is held, or whose job is: then its `step` has a doer. */
struct held {
    struct attempt *attempt;
    struct program *instance; /* or the worker */
    struct hold *hold;
    struct path_step step;
    struct fault_point landed; /* with no path if a leash stopped it */
    bool has_lock;
};

/* Adds a hold to the trial and its history. */
void trial_add_hold(struct trial *trial, struct held held);

/* NULL if the attempt is not held. */
struct held *trial_find_held(const struct trial *trial, const struct attempt *attempt);

/* Lets the attempt go, without waiting, and frees `held`. */
void trial_end_hold(struct trial *trial, struct held *held);

/* Kills the held attempt's instance, and frees `held`. */
void trial_kill(struct trial *trial, struct held *held);

/* Releases a held attempt, failing its next write if asked, and waits for its answer. */
bool trial_let_go(struct trial *trial, struct attempt *attempt, bool fail_write);

/* Releases all that is held, without waiting. */
void trial_let_all_go(struct trial *trial);

/*
 * Whether a rival that waits would do so beside any slow request. If not, it only waits because we
 * hold a thread of the one process that could serve it, and the trial stops as untried.
 */
bool trial_wait_is_genuine(struct trial *trial);

/* Stops the trial because `who` is waiting for a held request. */
bool trial_yield_to(struct trial *trial, const char *who);

/* The latest hold of a job, or NULL. */
struct held *trial_held_job(const struct trial *trial);

/* Sends SIGTERM to the instance on which the attempt is held. */
bool trial_terminate(struct trial *trial, struct attempt *attempt);

/*
 * For when a duplicate has got past a slow request. Stops the trial if that is our doing: the hold
 * stalled its whole process, heartbeat and all, or the request gave up on the call that we delay.
 */
bool trial_slow_hold_was_fair(struct trial *trial);

/* Whether a held request is known to hold a file lock. */
bool trial_holds_lock(const struct trial *trial);

#endif
