/* The headers in which MCP's stateless revision repeats parts of a request, for proxies to read. */
#ifndef IDEMRIG_DRIVERS_MCP_HEADERS_H
#define IDEMRIG_DRIVERS_MCP_HEADERS_H

#include "harness/drivers/message.h"

/*
 * Adds them for the request in the message's body. `tools` is an array as `tools/list` gives it,
 * in which a tool may ask for some of its arguments to be repeated too.
 */
void mcp_add_headers(struct message *message, const json_t *tools);

#endif
