#include "harness/drivers/mcp_rpc.h"

#include "harness/base/json.h"
#include "harness/base/json_exact.h"

#include <stdlib.h>

#define PROTOCOL_VERSION "2025-06-18"

enum { QUOTED_BYTES = 200 };

json_t *rpc_message(json_int_t id, const char *method, json_t *params)
{
    return json_pack("{ssso*ssso*}", "jsonrpc", "2.0", "id", id ? json_integer(id) : NULL, "method",
                     method, "params", params);
}

json_t *rpc_initialize(json_int_t id)
{
    return rpc_message(id, "initialize",
                       json_pack("{sss{}s{ssss}}", "protocolVersion", PROTOCOL_VERSION,
                                 "capabilities", "clientInfo", "name", "idemrig", "version", "1"));
}

bool rpc_is_response(const json_t *message)
{
    return json_object_get(message, "result") || json_object_get(message, "error");
}

json_t *rpc_parse(const char *text, size_t size)
{
    json_t *message = json_load_exact(text, size);
    if (member_is(message, "jsonrpc", "2.0") &&
        (rpc_is_response(message) || member_text(message, "method")))
        return message;
    json_decref(message);
    return NULL;
}

void rpc_set_answer(struct answer *answer, json_t *response)
{
    json_object_del(response, "jsonrpc");
    json_object_del(response, "id");
    char *text = json_to_text(response);
    buffer_release(&answer->body);
    buffer_printf(&answer->body, "%s", text);
    free(text);
    free(answer->failure);
    answer->failure = NULL;
    answer->status = 200;
    answer->is_rpc = true;
    answer->is_failed_call =
        json_object_get(response, "error") || json_is_true(json_at(response, "/result/isError"));
}

char *rpc_describe_offence(const char *what, const char *text, size_t size)
{
    return text_format("the server %s: %.*s%s", what,
                       (int)(size < QUOTED_BYTES ? size : QUOTED_BYTES), text,
                       size > QUOTED_BYTES ? "…" : "");
}
