/*
 * One world and the engine that runs jobs in it. A process has at most one executor, and should
 * have no other children: the executor supervises and reaps them all. It blocks SIGINT, SIGTERM and
 * SIGHUP, and on any of them cuts its job short.
 */
#ifndef IDEMRIG_ENGINE_EXECUTOR_H
#define IDEMRIG_ENGINE_EXECUTOR_H

#include "harness/input/target.h"

struct executor;

/*
 * Starts nothing yet. `scratch` is an existing folder for this executor alone, which the caller
 * removes. Logs are kept in the existing folder `logs` unless that is NULL. The target outlives the
 * executor.
 */
struct executor *executor_new(const struct target *target, const char *scratch, const char *logs);

/* Keeps the world running until `fd` can be read. False if told to stop meanwhile. */
bool executor_wait_for(struct executor *executor, int fd);

/* Runs a job from scheduler_take_job. The reply is a new reference; NULL if told to stop meanwhile.
 */
json_t *executor_run(struct executor *executor, const json_t *job);

/*
 * The reply that another executor gave to a job, as a new reference that can stand in for running
 * that job here. The subject must not differ in anything that the job did. Each `borrower` gets
 * keys of its own, in case the store is shared; 0 gets the lender's.
 */
json_t *executor_borrow_reply(const json_t *reply, int borrower);

/* From now on, answers and pauses are waited for with world_wait_briskly. */
void executor_skip_sleeps(struct executor *executor);

/* Ends every process that the executor started, and all that those started. */
void executor_free(struct executor *executor);

#endif
