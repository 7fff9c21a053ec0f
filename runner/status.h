/* Exit statuses. Outside scripts rely on these. */
#ifndef IDEMRIG_RUNNER_STATUS_H
#define IDEMRIG_RUNNER_STATUS_H

#include "harness/base/error.h"

#include <jansson.h>

enum exit_status { EXIT_CLEAN, EXIT_VIOLATION, EXIT_BAD_INPUT, EXIT_UNDECIDED };

/* `chosen` are the ids that the user selected, of which at least one has to be judged. */
enum exit_status status_of_check(const json_t *result, const json_t *chosen, bool strict);
enum exit_status status_of_mutation(const json_t *result);

/* Prints the error on standard error, and returns `status`. */
enum exit_status status_explained(enum exit_status status, const struct error *error);

#endif
