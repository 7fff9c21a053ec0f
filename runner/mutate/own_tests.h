/*
 * The target's own tests, `mutate.tests`, which judge generated mutants in place of the scenarios.
 */
#ifndef IDEMRIG_RUNNER_MUTATE_OWN_TESTS_H
#define IDEMRIG_RUNNER_MUTATE_OWN_TESTS_H

#include "runner/mutate/test_run.h"

/* The target's `mutate.tests`, or NULL. */
const char *own_tests_command(const struct target *target);

/*
 * Runs them once, and adds the end of what they print to `output`. They share one coverage, for
 * which the first that passed stands. Returns its id in a new array, which is empty if none passed.
 */
json_t *own_tests_run(const struct test_run *run, struct task_result *result,
                      struct buffer *output);

/* The ids of all that pass unmutated, as a new array. NULL if the target has no own tests. */
json_t *own_tests_passing(const struct context *context);

/*
 * Takes over a task that would test the switched copy (builds.h), if own tests judge it and the
 * switch alone turns its mutant on. Any other task is left as it is.
 */
void own_tests_adopt(const struct context *context, struct task *task);

#endif
