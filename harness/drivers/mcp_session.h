/*
 * What one caller must have settled with a server over Streamable HTTP before it calls a tool. Up
 * to revision 2025-11-25 that is a handshake, which may give it an id. Under 2026-07-28 it is only
 * the revision and the list of tools.
 *
 * Nothing here waits, because a session may have to be opened again in the middle of a call, while
 * the server is held. Each answer rings the bell, and the owner then calls mcp_session_advance.
 */
#ifndef IDEMRIG_DRIVERS_MCP_SESSION_H
#define IDEMRIG_DRIVERS_MCP_SESSION_H

#include "harness/base/list.h"
#include "harness/drivers/driver.h"

enum session_stage {
    SESSION_CLOSED,
    SESSION_INITIALIZES,
    SESSION_CONFIRMS, /* with notifications/initialized */
    SESSION_DISCOVERS,
    SESSION_LISTS_TOOLS,
    SESSION_OPEN,
};

struct mcp_session {
    /* Set by the owner. */
    json_t *caller; /* the headers that say who is calling */
    const char *path;
    const int *bell;
    struct destination to;

    enum session_stage stage;
    struct answer refusal; /* why it could not be opened; zeroed if `sign` failed */
    int openings;
    int64_t clock_ahead_ms; /* at the last of them */

    char *id;      /* NULL if the server keeps no sessions */
    char *version; /* of the protocol; NULL if the server named none */
    bool is_stateless;
    json_t *tools; /* for the stateless revision */
    int pages;     /* of those, so far; 0 if they could not be listed */

    struct exchange *question; /* of the present stage */
    json_int_t question_id;
    struct list notices; /* exchanges whose answers nobody needs */
};

/* Starts to open it, unless that is under way. It ends up open, or closed with a refusal. */
void mcp_session_open(struct mcp_session *session);
void mcp_session_advance(struct mcp_session *session);
bool mcp_session_is_opening(const struct mcp_session *session);

/* Ends an opening that has taken too long. */
void mcp_session_give_up(struct mcp_session *session);

/* Adds what the revision needs to the message, signs it and sends it. NULL if `sign` failed. */
struct exchange *mcp_session_post(struct mcp_session *session, struct message *message);

/* Sends a notification or a response, which it steals. */
void mcp_session_notify(struct mcp_session *session, json_t *body);

void mcp_session_free(void *session);

#endif
