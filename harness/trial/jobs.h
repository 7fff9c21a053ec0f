/*
 * A job is the work that a write leaves to be done after its request, mostly by a worker. This
 * says how long jobs are waited for: plainly, after a fault, and beside a hold.
 */
#ifndef IDEMRIG_TRIAL_JOBS_H
#define IDEMRIG_TRIAL_JOBS_H

#include "harness/trial/trial.h"

/*
 * Waits until `settle` says that no job is left. After a fault, time is then let pass for a job to
 * be delivered again. False as well if a hold keeps a job from ending.
 */
bool jobs_settle(struct trial *trial);

/* Whether `settle` says that a job is left just now. Without `settle`, one may be. */
bool jobs_are_left(struct trial *trial);

/* Whether jobs end by themselves within a few seconds. */
bool jobs_end_soon(struct trial *trial);

/*
 * Lets earlier jobs end, and then holds the doer's workers at their next step. So the first steps
 * that they take once the gate opens are for the next write's job, however they learn of it.
 */
bool jobs_close_gate(struct trial *trial, const char *doer, const char *route);

/* The same for all the workers that a turn can go on in, which may be none. */
bool jobs_close_gate_for_turn(struct trial *trial);

/*
 * Opens the gate, and runs the world until no job is left or `is_done`. False if there was no job
 * behind the gate.
 */
bool jobs_run(struct trial *trial, bool (*is_done)(void *), void *context);

/* A fault has struck a job, or the store that jobs are kept in. */
void jobs_note_fault(struct trial *trial);

/* Starts a second worker beside the job that is held, and gives it time to take the job over. */
bool jobs_outwait_hold(struct trial *trial);

#endif
