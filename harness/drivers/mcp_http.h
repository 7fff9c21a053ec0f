/* MCP over Streamable HTTP: sessions, and answers as JSON or as an event stream. */
#ifndef IDEMRIG_DRIVERS_MCP_HTTP_H
#define IDEMRIG_DRIVERS_MCP_HTTP_H

#include "harness/drivers/exchange.h"
#include "harness/drivers/message.h"
#include "harness/process/loop.h"

struct mcp_http {
    struct loop *loop;
    const json_t *settings; /* the target's, which declare the headers that a caller sends */
    json_t *sessions;       /* the instance's own, empty at first: one for each caller */
    int64_t era; /* when this changes the clock has jumped, and sessions may have expired */
    int64_t timeout_ms;

    /* Signs one request and starts it, or returns NULL. */
    struct exchange *(*send)(void *context, struct message *message);
    void *context;
};

/*
 * Sends a tool call, after a handshake if one is due. A failed handshake is the call's answer.
 * NULL if `send` gave NULL.
 */
struct exchange *mcp_http_send(const struct mcp_http *server, struct message *message);

#endif
