/* Where --json and --logs point, tried before the run so that no result is lost after it. */
#ifndef IDEMRIG_RUNNER_OUTPUTS_H
#define IDEMRIG_RUNNER_OUTPUTS_H

#include "runner/options.h"

/* Logs may hold credentials. */
enum { LOGS_MODE = 0700 };

/* Makes the log folder. `*logs` is its absolute path, for the caller to free, or NULL for none. */
bool outputs_prepare(const struct options *options, char **logs, struct error *error);

#endif
