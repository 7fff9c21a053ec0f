/* What --help prints. */
#ifndef IDEMRIG_RUNNER_HELP_H
#define IDEMRIG_RUNNER_HELP_H

#include "runner/options.h"

const char *help_text(enum command command);

#endif
