/* What MCP's two transports share: JSON-RPC messages, the handshake, and responses. */
#ifndef IDEMRIG_DRIVERS_MCP_RPC_H
#define IDEMRIG_DRIVERS_MCP_RPC_H

#include "harness/drivers/exchange.h"

/* New messages. A notification has the id 0. `params` is stolen, and may be NULL. */
json_t *rpc_message(json_int_t id, const char *method, json_t *params);
json_t *rpc_initialize(json_int_t id);

/* NULL unless the text is one JSON-RPC message. A new reference. */
json_t *rpc_parse(const char *text, size_t size);

bool rpc_is_response(const json_t *message);

/* Replaces the answer with this response, from which "jsonrpc" and "id" are removed. */
void rpc_set_answer(struct answer *answer, json_t *response);

/* The sentence for a subject that sent `text` where it should not have. The caller frees. */
char *rpc_describe_offence(const char *what, const char *text, size_t size);

#endif
