/* `init` for one write, from a curl command. */
#ifndef IDEMRIG_RUNNER_INIT_FROM_CURL_H
#define IDEMRIG_RUNNER_INIT_FROM_CURL_H

#include "runner/cli/invocation.h"

/* Completes a draft of the programs (draft_programs.h), tries it and writes the file. */
enum exit_status init_from_curl(const struct invocation *invocation, json_t *draft);

#endif
