/* idemrig schema: the files that check a server's target, as one standard JSON Schema. */
#ifndef IDEMRIG_RUNNER_DESCRIBE_SCHEMA_H
#define IDEMRIG_RUNNER_DESCRIBE_SCHEMA_H

#include "runner/cli/invocation.h"

enum exit_status command_schema(const struct invocation *invocation);

#endif
