/* Keeps the workers running through a trial, as a process manager would. */
#ifndef IDEMRIG_TRIAL_WORKERS_H
#define IDEMRIG_TRIAL_WORKERS_H

#include "harness/trial/trial.h"

/* Starts those again that we have killed, or that have ended over one of our faults. */
void trial_supervise_workers(struct trial *trial);

/* Kills it if need be, and starts it again. */
bool trial_restart_worker(struct trial *trial, struct program *worker);

/* For a job that is held: starts a second copy of its worker. */
bool trial_start_second_worker(struct trial *trial);

/* Whether a worker has come to a step behind the injector's gate. */
bool trial_has_gated_step(const struct trial *trial);

/* The end of each one's log, each after a line feed. The caller frees. */
char *trial_quote_workers(const struct trial *trial);

#endif
