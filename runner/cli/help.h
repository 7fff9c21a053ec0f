/* What --help prints. */
#ifndef IDEMRIG_RUNNER_CLI_HELP_H
#define IDEMRIG_RUNNER_CLI_HELP_H

#include "runner/cli/syntax.h"

/* The list of commands for COMMAND_NONE. The caller frees. */
char *help_text(enum command command);

#endif
