/* Asks a program on a loopback port one question in its own protocol, with no client library. */
#ifndef IDEMRIG_PROCESS_PROBE_H
#define IDEMRIG_PROCESS_PROBE_H

#include "harness/process/loop.h"

#include <jansson.h>

struct probe {
    const char *send;     /* percent-encoded bytes */
    const json_t *expect; /* an array of the same */
};

/*
 * Whether the first bytes that come back hold one of those expected. They are added to `heard`,
 * percent-encoded where they are not printable. The loop runs meanwhile, for at most `limit_ms`.
 */
bool probe_ask(struct loop *loop, int port, struct probe probe, int64_t limit_ms,
               struct buffer *heard);

#endif
