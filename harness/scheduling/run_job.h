/* Runs the jobs that a scheduler hands out. */
#ifndef IDEMRIG_SCHEDULING_RUN_JOB_H
#define IDEMRIG_SCHEDULING_RUN_JOB_H

#include "harness/trial/executor.h"

/*
 * Runs a job from scheduler_take_job. The reply is a new reference; NULL if told to stop meanwhile.
 */
json_t *executor_run(struct executor *executor, const json_t *message);

/* Starts the world as that job would, and no more. */
void executor_prepare(struct executor *executor, const json_t *message);

/*
 * The reply that another executor gave to a job, as a new reference that can stand in for running
 * that job here. The subject must not differ in anything that the job did. Each `borrower` gets
 * keys of its own, in case the store is shared; 0 gets the lender's.
 */
json_t *executor_borrow_reply(const json_t *reply, int borrower);

#endif
