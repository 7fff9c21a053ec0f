/* MCP over Streamable HTTP: sessions, and answers as JSON or as an event stream. */
#ifndef IDEMRIG_DRIVERS_MCP_HTTP_H
#define IDEMRIG_DRIVERS_MCP_HTTP_H

#include "harness/drivers/http.h"

struct mcp_http {
    struct loop *loop;
    struct http *http;
    const char *origin;
    json_t *sessions; /* the instance's own, empty at first: one for each credential */
    int64_t era;      /* when this changes the clock has jumped, and sessions may have expired */
    int64_t timeout_ms;
};

/* Sends a tool call, after a handshake if one is due. A failed handshake is the call's answer. */
struct exchange *mcp_http_send(const struct mcp_http *server, struct message *message);

#endif
