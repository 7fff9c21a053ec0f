/*
 * Findings on their way from a job runner before their scenario has ended. They are only for
 * showing: the result is made of the replies alone.
 */
#ifndef IDEMRIG_RUNNER_JOBS_EARLY_FINDINGS_H
#define IDEMRIG_RUNNER_JOBS_EARLY_FINDINGS_H

#include <jansson.h>
#include <stdbool.h>

/* Is lent a scenario's result so far, which has only "id", "write", "verdict" and "findings". */
struct onlooker {
    void (*see)(void *owner, json_t *scenario); /* or NULL */
    void *owner;
    void (*mark)(void *owner, json_t *scenario); /* see struct progress */
    /* Optional. Is lent the result of a run that was stopped, with the scenarios that had ended. */
    void (*see_unfinished)(void *owner, json_t *result);
};

/* A job runner's finding_listener (executor.h). `socket` points to the int of its channel. */
void early_findings_send(void *socket, const json_t *findings);

/* Shows what any message about the job has found. True if the job's reply is yet to come. */
bool early_findings_take(const struct onlooker *onlooker, const json_t *job_message,
                         const json_t *message);

#endif
