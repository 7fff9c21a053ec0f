/*
 * One wait for jobs to end. It asks `settle`, and pauses, in turn. A pause is a jump of the clock
 * if every process sleeps, so that polls and visibility time-outs come at once.
 *
 * Each pause is half as long again as the last, so a day passes in some forty. They start afresh
 * when a worker takes the job up, since it may need a few short timers to see it through.
 */
#ifndef IDEMRIG_TRIAL_JOB_WAIT_H
#define IDEMRIG_TRIAL_JOB_WAIT_H

#include "harness/trial/trial.h"

enum jobs_state {
    JOBS_SETTLED, /* or the target has no `settle` */
    JOBS_LEFT,
    JOBS_UNASKED, /* a hold is in the way, or the trial has stopped */
    JOBS_INTERRUPTED,
    JOBS_TIMED_OUT, /* in real time */
};

struct job_wait {
    int64_t limit_ms;      /* for moving the clock; with 0, only real time passes */
    int64_t real_limit_ms; /* for the time that cannot be skipped; 0 for the `timeout` */
    int64_t unhurried_ms;  /* so much is waited out first */
    bool (*interrupts)(void *context); /* optional */
    void *context;

    int64_t moved_ms, waited_ms; /* so far */
    struct error why;            /* `settle` last said no */
};

/* May be called again, with a higher limit. */
enum jobs_state job_wait_run(struct trial *trial, struct job_wait *wait);

/* Its two parts. */
enum jobs_state job_wait_ask(struct trial *trial, struct error *why);
void job_wait_jump(struct trial *trial, struct job_wait *wait, int64_t ms);

/* Adds a line to the timeline, if the clock has moved enough to matter. */
void job_wait_tell(struct trial *trial, const struct job_wait *wait, enum jobs_state state);

#endif
