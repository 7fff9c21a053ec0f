/* idemrig check --watch: checks again whenever the project changes. */
#ifndef IDEMRIG_RUNNER_WATCH_WATCH_H
#define IDEMRIG_RUNNER_WATCH_WATCH_H

#include "runner/cli/exit_status.h"
#include "runner/cli/options.h"

/* Returns only if it cannot watch. Otherwise the process ends by the signal that stops it. */
enum exit_status command_watch(const struct options *options);

#endif
