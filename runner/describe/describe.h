/* idemrig list and idemrig explain: show the scenarios without running them. */
#ifndef IDEMRIG_RUNNER_DESCRIBE_DESCRIBE_H
#define IDEMRIG_RUNNER_DESCRIBE_DESCRIBE_H

#include "runner/cli/invocation.h"

enum exit_status command_list(const struct invocation *invocation);
enum exit_status command_explain(const struct invocation *invocation);

#endif
