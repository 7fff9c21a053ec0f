/* idemrig merge: joins the reports of a run in shards. */
#ifndef IDEMRIG_RUNNER_MERGE_MERGE_H
#define IDEMRIG_RUNNER_MERGE_MERGE_H

#include "runner/cli/invocation.h"

enum exit_status command_merge(const struct invocation *invocation);

#endif
