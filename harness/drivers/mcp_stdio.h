/* MCP over a process's standard input and output: one JSON-RPC message a line. */
#ifndef IDEMRIG_DRIVERS_MCP_STDIO_H
#define IDEMRIG_DRIVERS_MCP_STDIO_H

#include "harness/drivers/exchange.h"
#include "harness/drivers/message.h"
#include "harness/process/loop.h"

struct mcp_stdio;

/* Gives the descriptors for the process, which mcp_stdio_attach closes once it has them. */
struct mcp_stdio *mcp_stdio_new(struct loop *loop, int *input, int *output);
void mcp_stdio_attach(struct mcp_stdio *stdio, struct process_tree *tree);

/* Ends its exchanges, which stay their callers' to free. */
void mcp_stdio_free(struct mcp_stdio *stdio);

/* The handshake, which is made only once. */
bool mcp_stdio_greet(struct mcp_stdio *stdio, int64_t limit_ms, struct error *error);

/* Hanging up on it cancels the call. */
struct exchange *mcp_stdio_send(struct mcp_stdio *stdio, const struct message *message);

/* True once the output is closed, or has broken the protocol. */
bool mcp_stdio_has_ended(const struct mcp_stdio *stdio);

/* How it broke the protocol, with the offending line; or NULL. */
const char *mcp_stdio_offence(const struct mcp_stdio *stdio);

#endif
