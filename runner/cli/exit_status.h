/* Exit statuses. Outside scripts rely on these. */
#ifndef IDEMRIG_RUNNER_CLI_EXIT_STATUS_H
#define IDEMRIG_RUNNER_CLI_EXIT_STATUS_H

#include "harness/base/error.h"

enum exit_status { EXIT_CLEAN, EXIT_VIOLATION, EXIT_BAD_INPUT, EXIT_UNDECIDED };

/* Prints the error on standard error, and returns `status`. */
enum exit_status status_explained(enum exit_status status, const struct error *error);

#endif
