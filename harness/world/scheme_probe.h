/* Finds out whether a server fails because it is spoken to in the wrong scheme. */
#ifndef IDEMRIG_WORLD_SCHEME_PROBE_H
#define IDEMRIG_WORLD_SCHEME_PROBE_H

#include "harness/world/program.h"

/*
 * Sends `OPTIONS /` in the target's scheme, and if that gets no proper answer, in the others. If
 * the server speaks one of those, this sets its `wrong_scheme` and returns that. Otherwise NULL.
 * A healthy server should not be sent bytes that it cannot read, so ask only after a failure.
 */
const char *scheme_probe(struct program *instance);

/* The same for an instance that has been sent a request, if there is one. */
const char *scheme_probe_any(const struct world *world);

#endif
