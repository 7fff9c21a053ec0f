/* idemrig check: runs the scenarios against a subject. */
#ifndef IDEMRIG_RUNNER_CHECK_CHECK_H
#define IDEMRIG_RUNNER_CHECK_CHECK_H

#include "runner/cli/invocation.h"

enum exit_status command_check(const struct invocation *invocation);

/* A check of the scenario `explore` alone, with no bound but what the options set. */
enum exit_status command_explore(const struct invocation *invocation);

#endif
