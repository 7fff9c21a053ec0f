/*
 * What MCP's two transports share: JSON-RPC messages, the choice of a revision, and responses.
 *
 * Revisions up to 2025-11-25 begin with `initialize`. Revision 2026-07-28 has no handshake, and
 * each request says in its `_meta` who sends it. idemrig asks with `initialize` first, because an
 * older server may ignore anything else, or exit. If that is refused it asks `server/discover`.
 */
#ifndef IDEMRIG_DRIVERS_MCP_RPC_H
#define IDEMRIG_DRIVERS_MCP_RPC_H

#include "harness/drivers/exchange.h"

#define STATELESS_REVISION "2026-07-28"

/* New messages. A notification has the id 0. `params` is stolen, and may be NULL. */
json_t *rpc_message(json_int_t id, const char *method, json_t *params);
json_t *rpc_initialize(json_int_t id);
json_t *rpc_cancellation(json_int_t call_id);

/* What to send back for a server's message, as a new value; NULL unless that is a request. */
json_t *rpc_reply_to(const json_t *message);

/* Gives the request in `body` the `_meta` of the stateless revision. The rest keeps its form. */
void rpc_make_stateless(struct buffer *body);

/* Whether this answer to `server/discover` offers the stateless revision. */
bool rpc_offers_stateless(const struct answer *discovery);

/*
 * If that answer lists other revisions only, a sentence that says so; else NULL. The caller frees.
 */
char *rpc_describe_other_revisions(const struct answer *discovery);

/* NULL unless the text is one JSON-RPC message. A new reference. */
json_t *rpc_parse(const char *text, size_t size);

bool rpc_is_response(const json_t *message);

/* Replaces the answer with this response, from which "jsonrpc" and "id" are removed. */
void rpc_set_answer(struct answer *answer, json_t *response);

/* The same for an HTTP answer, whose body is the response or an event stream that holds it. */
void rpc_read_http_answer(struct answer *answer, json_int_t call_id);

/* The sentence for a subject that sent `text` where it should not have. The caller frees. */
char *rpc_describe_offence(const char *what, const char *text, size_t size);

#endif
