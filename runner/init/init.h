/* idemrig init: drafts a target file, and improves the draft by trying it. */
#ifndef IDEMRIG_RUNNER_INIT_INIT_H
#define IDEMRIG_RUNNER_INIT_INIT_H

#include "runner/cli/invocation.h"

enum exit_status command_init(const struct invocation *invocation);

#endif
