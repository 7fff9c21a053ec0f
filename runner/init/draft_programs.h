/* The part of a draft that starts things: `services`, `prepare` and `server`. */
#ifndef IDEMRIG_RUNNER_INIT_DRAFT_PROGRAMS_H
#define IDEMRIG_RUNNER_INIT_DRAFT_PROGRAMS_H

#include "runner/cli/invocation.h"

/*
 * A new draft from --run, --prepare, --service and the Compose file. It says on the screen what it
 * took from that file. NULL on an unknown preset or a bad file.
 */
json_t *draft_programs(const struct invocation *invocation, struct error *error);

/*
 * Puts {{port}} where the server's command has `port`, which may be NULL. A command that is left
 * without one gets it as $PORT.
 */
void draft_add_port(json_t *draft, const char *port);

#endif
