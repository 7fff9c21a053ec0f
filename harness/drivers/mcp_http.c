#include "harness/drivers/mcp_http.h"

#include "harness/base/json.h"
#include "harness/drivers/event_stream.h"
#include "harness/drivers/rpc.h"
#include "harness/input/template.h"

#include <stdlib.h>
#include <strings.h>

/* Takes the message if it is the response. Notifications and requests may come before it. */
static bool take_message(struct exchange *exchange, const struct buffer *data, char **offence)
{
    json_t *message = rpc_parse(buffer_text(data), data->size);
    bool is_response = rpc_is_response(message);
    bool is_ours = is_response && member_integer(message, "id") == exchange->call_id;
    if (!*offence && (!message || (is_response && !is_ours)))
        *offence = rpc_describe_offence(message ? "answered with the wrong id"
                                                : "sent something that is not JSON-RPC",
                                        buffer_text(data), data->size);
    if (is_ours)
        rpc_set_answer(&exchange->answer, message);
    json_decref(message);
    return is_ours;
}

static bool take_from_stream(struct exchange *exchange, const struct buffer *stream, char **offence)
{
    struct buffer data = {0};
    bool taken = false;
    for (size_t offset = 0; !taken && event_stream_next(stream, &offset, &data);)
        taken = take_message(exchange, &data, offence);
    buffer_release(&data);
    return taken;
}

static void refine(struct exchange *exchange)
{
    struct answer *answer = &exchange->answer;
    if (answer->status / 100 != 2)
        return;
    struct buffer body = answer->body;
    char *offence = NULL;
    answer->body = (struct buffer){0};
    bool is_stream = text_starts(answer_header(answer, "Content-Type"), "text/event-stream");
    bool taken = is_stream ? take_from_stream(exchange, &body, &offence)
                           : !answer->failure && take_message(exchange, &body, &offence);
    buffer_release(&body);
    if (taken) {
        free(offence);
        return;
    }
    /* A stream's 200 comes before the tool has run, and so says nothing. */
    free(answer->failure);
    answer->status = 0;
    answer->breaks_protocol = offence;
    answer->failure = offence ? offence : text_copy("no answer (the stream ended without one)");
}

static struct exchange *post(const struct mcp_http *server, struct message *message,
                             const json_t *session)
{
    message_set_header(message, "Accept", json_string("application/json, text/event-stream"));
    if (member_text(session, "id"))
        message_set_header(message, "Mcp-Session-Id", json_string(member_text(session, "id")));
    if (member_text(session, "version"))
        message_set_header(message, "MCP-Protocol-Version",
                           json_string(member_text(session, "version")));
    struct exchange *exchange = server->send(server->context, message);
    if (exchange) {
        exchange->call_id = message->call_id;
        exchange->refine = message->call_id ? refine : NULL;
    }
    return exchange;
}

/* Whether some request in `settings` declares the header, with a value that outlasts one write. */
static bool is_lasting_header(json_t *settings, const char *header)
{
    const char *name;
    size_t index;
    json_t *part;
    json_object_foreach (json_object_get(settings, "headers"), name, part)
        if (strcasecmp(name, header) == 0 && !template_uses(part, "marker") &&
            !template_uses(part, "op"))
            return true;
    json_object_foreach (settings, name, part)
        if (is_lasting_header(part, header))
            return true;
    json_array_foreach (settings, index, part)
        if (is_lasting_header(part, header))
            return true;
    return false;
}

/*
 * The headers that say who is calling, as a new object. Any header of the target's may do so,
 * whatever its name. Those that idemrig adds, such as the key and trace headers, never do.
 */
static json_t *caller_of(const struct mcp_http *server, const struct message *call)
{
    json_t *caller = json_object();
    const char *name;
    json_t *value;
    json_object_foreach (call->headers, name, value)
        if (is_lasting_header((json_t *)server->settings, name))
            json_object_set(caller, name, value);
    return caller;
}

/* Steals `body`, and waits for the answer. */
static struct exchange *post_beside(const struct mcp_http *server, const struct message *call,
                                    const json_t *session, json_t *body)
{
    char *text = json_to_text(body);
    struct message message = {.method = text_copy("POST"),
                              .path = text_copy(call->path),
                              .headers = caller_of(server, call),
                              .call_id = member_integer(body, "id"),
                              .has_body = true};
    buffer_printf(&message.body, "%s", text);
    message_set_header(&message, "Content-Type", json_string("application/json"));
    struct exchange *exchange = post(server, &message, session);
    if (exchange) {
        loop_wait(server->loop,
                  &(struct wait){exchange_is_done, exchange, server->timeout_ms, 0, 0});
        exchange_finish(exchange, "no answer to the MCP handshake");
    }
    message_release(&message);
    free(text);
    json_decref(body);
    return exchange;
}

/* Fills the session in. Otherwise `failed` is the exchange that failed, if one was started. */
static bool shake_hands(const struct mcp_http *server, const struct message *call, json_t *session,
                        struct exchange **failed)
{
    struct exchange *exchange = post_beside(server, call, NULL, rpc_initialize(rpc_new_id()));
    if (!exchange || !answer_is_ok(&exchange->answer)) {
        *failed = exchange;
        return false;
    }
    json_t *body = answer_json(&exchange->answer);
    json_object_update_new(session, json_pack("{ss*sO*sI}", "id",
                                              answer_header(&exchange->answer, "Mcp-Session-Id"),
                                              "version", json_at(body, "/result/protocolVersion"),
                                              "era", (json_int_t)server->era));
    json_decref(body);
    exchange_free(exchange);
    exchange_free(
        post_beside(server, call, session, rpc_message(0, "notifications/initialized", NULL)));
    loop_settle(server->loop); /* so that none of its steps is taken for the call's */
    return true;
}

/* The caller's session, which is empty if a handshake is due. Borrowed. */
static json_t *find_session(const struct mcp_http *server, const struct message *call)
{
    json_t *caller = caller_of(server, call);
    struct buffer name = {0};
    const char *header;
    json_t *value;
    json_object_foreach (caller, header, value)
        buffer_printf(&name, "%s: %s\n", header, json_string_value(value));
    json_t *session = json_object_get(server->sessions, buffer_text(&name));
    if (!session || (member_text(session, "id") && member_integer(session, "era") != server->era))
        json_object_set_new_nocheck(server->sessions, buffer_text(&name), session = json_object());
    buffer_release(&name);
    json_decref(caller);
    return session;
}

struct exchange *mcp_http_send(const struct mcp_http *server, struct message *message)
{
    json_t *session = find_session(server, message);
    struct exchange *failed = NULL;
    if (!json_object_size(session) && !shake_hands(server, message, session, &failed))
        return failed;
    return post(server, message, session);
}
