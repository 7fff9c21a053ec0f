#include "harness/drivers/mcp_rpc.h"

#include "harness/base/json.h"
#include "harness/base/json_exact.h"
#include "harness/drivers/event_stream.h"

#include <stdlib.h>
#include <string.h>

#define HANDSHAKE_REVISION "2025-06-18"
#define META "io.modelcontextprotocol/"

enum { QUOTED_BYTES = 200, METHOD_NOT_FOUND = -32601, UNSUPPORTED_REVISION = -32022 };

json_t *rpc_message(json_int_t id, const char *method, json_t *params)
{
    return json_pack("{ssso*ssso*}", "jsonrpc", "2.0", "id", id ? json_integer(id) : NULL, "method",
                     method, "params", params);
}

static json_t *client_info(void)
{
    return json_pack("{ssss}", "name", "idemrig", "version", "1");
}

json_t *rpc_initialize(json_int_t id)
{
    return rpc_message(id, "initialize",
                       json_pack("{sss{}so}", "protocolVersion", HANDSHAKE_REVISION, "capabilities",
                                 "clientInfo", client_info()));
}

json_t *rpc_cancellation(json_int_t call_id)
{
    return rpc_message(0, "notifications/cancelled", json_pack("{sI}", "requestId", call_id));
}

/* idemrig declares no capabilities, so "ping" is the only request that a server may make. */
json_t *rpc_reply_to(const json_t *message)
{
    json_t *id = json_object_get(message, "id");
    if (!id || rpc_is_response(message))
        return NULL;
    if (member_is(message, "method", "ping"))
        return json_pack("{sssOs{}}", "jsonrpc", "2.0", "id", id, "result");
    return json_pack("{sssOs{siss}}", "jsonrpc", "2.0", "id", id, "error", "code", METHOD_NOT_FOUND,
                     "message", "Method not found");
}

void rpc_make_stateless(struct buffer *body)
{
    json_t *request = json_load_exact(buffer_text(body), body->size);
    if (!json_at(request, "/params/_meta"))
        json_put_at(request, "/params/_meta", json_object());
    /* What the target has put there stays, such as a capability that its tool demands. */
    json_object_update_missing_new(json_at(request, "/params/_meta"),
                                   json_pack("{sss{}so}", META "protocolVersion",
                                             STATELESS_REVISION, META "clientCapabilities",
                                             META "clientInfo", client_info()));
    bool is_spaced = strchr(buffer_text(body), '\n');
    char *text = json_dump_exact(request, is_spaced ? JSON_INDENT(2) : JSON_COMPACT);
    buffer_release(body);
    buffer_printf(body, "%s", text);
    free(text);
    json_decref(request);
}

/* An array as a new reference, or NULL. A server names them in its refusal too. */
static json_t *revisions_in(const struct answer *discovery)
{
    json_t *body = answer_json(discovery);
    bool is_refusal = json_integer_value(json_at(body, "/error/code")) == UNSUPPORTED_REVISION;
    json_t *revisions = json_incref(
        json_at(body, is_refusal ? "/error/data/supported" : "/result/supportedVersions"));
    json_decref(body);
    return revisions;
}

bool rpc_offers_stateless(const struct answer *discovery)
{
    json_auto_t *revisions = revisions_in(discovery);
    return answer_is_ok(discovery) && json_has_text(revisions, STATELESS_REVISION);
}

char *rpc_describe_other_revisions(const struct answer *discovery)
{
    json_auto_t *revisions = revisions_in(discovery);
    if (!json_array_size(revisions) || json_has_text(revisions, STATELESS_REVISION))
        return NULL;
    char *listed = json_to_text(revisions);
    char *sentence = text_format("the server refused MCP's revisions " HANDSHAKE_REVISION
                                 " and " STATELESS_REVISION ", and offers %.*s",
                                 QUOTED_BYTES, listed);
    free(listed);
    return sentence;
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
    /* Such a result is neither a success nor a refusal: the call has not ended. */
    const char *type = json_string_value(json_at(response, "/result/resultType"));
    answer->breaks_protocol = type && !text_is(type, "complete");
    if (answer->breaks_protocol)
        answer->failure = text_format("the tool's result is of the type \"%.40s\", and idemrig "
                                      "checks only calls that complete in one round",
                                      type);
}

/*
 * Makes `data` the answer if it is the response to this call; notifications and requests may come
 * before that. The first message that breaks the protocol is described in `offence`.
 */
static bool take_message(struct answer *answer, json_int_t call_id, const struct buffer *data,
                         char **offence)
{
    json_t *message = rpc_parse(buffer_text(data), data->size);
    bool is_response = rpc_is_response(message);
    bool is_ours = is_response && member_integer(message, "id") == call_id;
    if (!*offence && (!message || (is_response && !is_ours)))
        *offence = rpc_describe_offence(message ? "answered with the wrong id"
                                                : "sent something that is not JSON-RPC",
                                        buffer_text(data), data->size);
    if (is_ours)
        rpc_set_answer(answer, message);
    json_decref(message);
    return is_ours;
}

static bool take_from_stream(struct answer *answer, json_int_t call_id, const struct buffer *stream,
                             char **offence)
{
    struct buffer data = {0};
    bool taken = false;
    for (size_t offset = 0; !taken && event_stream_next(stream, &offset, &data);)
        taken = take_message(answer, call_id, &data, offence);
    buffer_release(&data);
    return taken;
}

void rpc_read_http_answer(struct answer *answer, json_int_t call_id)
{
    if (answer->status / 100 != 2 || answer->breaks_protocol)
        return;
    struct buffer body = answer->body;
    char *offence = NULL;
    answer->body = (struct buffer){0};
    bool is_stream = text_starts(answer_header(answer, "Content-Type"), "text/event-stream");
    bool taken = is_stream ? take_from_stream(answer, call_id, &body, &offence)
                           : !answer->failure && take_message(answer, call_id, &body, &offence);
    buffer_release(&body);
    if (taken) {
        free(offence);
        return;
    }
    /* A stream's 200 is sent before the tool has run, so without a response it is no answer. */
    free(answer->failure);
    answer->status = 0;
    answer->breaks_protocol = offence;
    answer->failure = offence ? offence : text_copy("no answer (the stream ended without one)");
}

char *rpc_describe_offence(const char *what, const char *text, size_t size)
{
    return text_format("the server %s: %.*s%s", what,
                       (int)(size < QUOTED_BYTES ? size : QUOTED_BYTES), text,
                       size > QUOTED_BYTES ? "…" : "");
}
