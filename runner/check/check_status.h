/* The exit status that a check's result earns. */
#ifndef IDEMRIG_RUNNER_CHECK_CHECK_STATUS_H
#define IDEMRIG_RUNNER_CHECK_CHECK_STATUS_H

#include "runner/cli/exit_status.h"

#include <jansson.h>

/* `chosen` are the ids that the user selected, of which at least one has to be judged. */
enum exit_status status_of_check(const json_t *result, const json_t *chosen, bool strict);

#endif
