/* What --help prints. */
#ifndef IDEMRIG_RUNNER_CLI_HELP_H
#define IDEMRIG_RUNNER_CLI_HELP_H

#include "runner/cli/options.h"

const char *help_text(enum command command);

#endif
