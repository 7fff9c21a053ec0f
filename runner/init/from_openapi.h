/* `init` for a whole API, from its OpenAPI file. */
#ifndef IDEMRIG_RUNNER_INIT_FROM_OPENAPI_H
#define IDEMRIG_RUNNER_INIT_FROM_OPENAPI_H

#include "runner/cli/invocation.h"

/* Completes a draft of the programs (draft_programs.h), tries it and writes the file. */
enum exit_status init_from_openapi(const struct invocation *invocation, json_t *draft);

#endif
