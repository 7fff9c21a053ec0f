/* The target's own tests, `mutate.tests`, which judge generated mutants in place of the scenarios.
 */
#ifndef IDEMRIG_RUNNER_MUTATE_OWN_TESTS_H
#define IDEMRIG_RUNNER_MUTATE_OWN_TESTS_H

#include "runner/mutate/test_run.h"

/* The target's `mutate.tests`, or NULL. */
const char *own_tests_command(const struct target *target);

/* Runs them once, and adds what they print to `output`. Returns the ids of those that passed. */
json_t *own_tests_run(const struct test_run *run, struct task_result *result,
                      struct buffer *output);

#endif
