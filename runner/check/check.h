/* idemrig check: runs the scenarios against a subject. */
#ifndef IDEMRIG_RUNNER_CHECK_CHECK_H
#define IDEMRIG_RUNNER_CHECK_CHECK_H

#include "runner/cli/invocation.h"

enum exit_status command_check(const struct invocation *invocation);

#endif
