/* Sends children (child.h) on the builds's tasks, and reads their answers. */
#ifndef IDEMRIG_RUNNER_MUTATE_TASKS_H
#define IDEMRIG_RUNNER_MUTATE_TASKS_H

#include "runner/jobs/child.h"
#include "runner/mutate/builds.h"

/*
 * Runs them, `at_once` at a time. Their answers, in the same order, as a new array; NULL if told
 * to stop or a child could not start.
 */
json_t *tasks_run(const struct task *tasks, size_t count, size_t at_once, struct error *error);

/* Ends the child. The answer is a new reference. */
json_t *task_take_answer(struct list *children, struct child *child);

/* Gives the run's `result` the "problem" that keeps mutants from being tried. Returns false. */
bool task_note_problem(json_t *result, const char *what, const char *details);

/* Whether there is an answer, and it tells of no failure. One that does is noted as `problem`. */
bool task_succeeded(const json_t *answer, json_t *result, const char *problem);

#endif
