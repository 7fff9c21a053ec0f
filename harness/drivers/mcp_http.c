/*
 * The driver for `mcp: /path`: MCP over Streamable HTTP. Each caller gets a session of its own,
 * and an answer may come as JSON or as an event stream. Requests that are not tool calls go to the
 * same server as plain HTTP.
 */
#include "harness/drivers/driver.h"

#include "harness/base/json.h"
#include "harness/base/list.h"
#include "harness/base/memory.h"
#include "harness/drivers/event_stream.h"
#include "harness/drivers/mcp_rpc.h"
#include "harness/input/template.h"

#include <stdlib.h>
#include <strings.h>

struct session {
    char *caller;           /* the headers that identify the caller, one on each line */
    bool is_open;           /* the handshake has succeeded */
    char *id;               /* NULL if the server keeps no sessions */
    char *version;          /* of the protocol; NULL if the server named none */
    int64_t clock_ahead_ms; /* at the handshake */
};

struct mcp_http {
    struct driver_setup setup;
    const char *path;
    struct list sessions;
};

/*
 * Makes `data` the answer if it is the response to this call; notifications and requests may come
 * before that. The first message that breaks the protocol is described in `offence`.
 */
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
    /* A stream's 200 is sent before the tool has run, so without a response it is no answer. */
    free(answer->failure);
    answer->status = 0;
    answer->breaks_protocol = offence;
    answer->failure = offence ? offence : text_copy("no answer (the stream ended without one)");
}

/* `session` is NULL for the request that opens one. */
static struct exchange *post(const struct destination *to, struct message *message,
                             const struct session *session)
{
    message_set_header(message, "Accept", json_string("application/json, text/event-stream"));
    if (session && session->id)
        message_set_header(message, "Mcp-Session-Id", json_string(session->id));
    if (session && session->version)
        message_set_header(message, "MCP-Protocol-Version", json_string(session->version));
    struct exchange *exchange = http_sign_and_send(to, message);
    if (exchange) {
        exchange->call_id = message->call_id;
        exchange->refine = message->call_id ? refine : NULL;
    }
    return exchange;
}

/*
 * Whether some request in `settings` declares the header with a value that is the same for every
 * write, which it is unless it uses {{marker}} or {{op}}.
 */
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
        if (is_lasting_header((json_t *)server->setup.target_settings, name))
            json_object_set(caller, name, value);
    return caller;
}

/*
 * Sends one message of the handshake, as the caller of `call`, and waits for its answer. Steals
 * `body`.
 */
static struct exchange *post_beside(const struct mcp_http *server, const struct destination *to,
                                    const struct message *call, const struct session *session,
                                    json_t *body)
{
    char *text = json_to_text(body);
    struct message message = {.method = text_copy("POST"),
                              .path = text_copy(call->path),
                              .headers = caller_of(server, call),
                              .call_id = member_integer(body, "id"),
                              .has_body = true};
    buffer_printf(&message.body, "%s", text);
    message_set_header(&message, "Content-Type", json_string("application/json"));
    struct exchange *exchange = post(to, &message, session);
    if (exchange) {
        loop_wait(server->setup.loop,
                  &(struct wait){exchange_is_done, exchange, server->setup.timeout_ms, 0, 0});
        exchange_finish(exchange, "no answer to the MCP handshake");
    }
    message_release(&message);
    free(text);
    json_decref(body);
    return exchange;
}

static char *copy_or_null(const char *text)
{
    return text ? text_copy(text) : NULL;
}

/* Opens the session. Otherwise `failed` is the exchange that failed, if one was started. */
static bool shake_hands(const struct mcp_http *server, const struct destination *to,
                        const struct message *call, struct session *session,
                        struct exchange **failed)
{
    struct exchange *exchange =
        post_beside(server, to, call, NULL, rpc_initialize(message_new_call_id()));
    if (!exchange || !answer_is_ok(&exchange->answer)) {
        *failed = exchange;
        return false;
    }
    json_t *body = answer_json(&exchange->answer);
    free(session->id);
    free(session->version);
    session->id = copy_or_null(answer_header(&exchange->answer, "Mcp-Session-Id"));
    session->version = copy_or_null(json_string_value(json_at(body, "/result/protocolVersion")));
    session->clock_ahead_ms = to->clock_ahead_ms;
    session->is_open = true;
    json_decref(body);
    exchange_free(exchange);
    exchange_free(
        post_beside(server, to, call, session, rpc_message(0, "notifications/initialized", NULL)));
    /* The server must finish the handshake's work, or its steps would be counted as the call's. */
    loop_settle(server->setup.loop);
    return true;
}

/* The session of whoever makes this call. A new caller gets one that is not open yet. */
static struct session *find_session(struct mcp_http *server, const struct message *call)
{
    json_t *headers = caller_of(server, call);
    struct buffer caller = {0};
    const char *name;
    json_t *value;
    json_object_foreach (headers, name, value)
        buffer_printf(&caller, "%s: %s\n", name, json_string_value(value));
    json_decref(headers);
    list_foreach (struct session, known, &server->sessions) {
        if (text_is(known->caller, buffer_text(&caller))) {
            buffer_release(&caller);
            return known;
        }
    }
    struct session *session = allocate(sizeof *session);
    session->caller = buffer_take(&caller);
    list_append(&server->sessions, session);
    return session;
}

/* If a handshake is needed and fails, its exchange stands for the call's. */
static struct exchange *send_call(void *state, const struct destination *to,
                                  struct message *message)
{
    struct mcp_http *server = state;
    if (!message->call_id)
        return http_sign_and_send(to, message);
    free(message->path);
    message->path = text_copy(server->path);
    struct session *session = find_session(server, message);
    /* The server may have expired a session while its clock jumped. */
    if (session->id && session->clock_ahead_ms != to->clock_ahead_ms)
        session->is_open = false;
    struct exchange *failed = NULL;
    if (!session->is_open && !shake_hands(server, to, message, session, &failed))
        return failed;
    return post(to, message, session);
}

static const char *path_of(const json_t *program_settings)
{
    return member_text(program_settings, "mcp");
}

static bool is_chosen(const json_t *program_settings)
{
    return text_starts(path_of(program_settings), "/");
}

static void *attach(const struct driver_setup *setup, struct launch *launch)
{
    (void)launch;
    struct mcp_http *server = allocate(sizeof *server);
    *server = (struct mcp_http){.setup = *setup, .path = path_of(setup->program_settings)};
    return server;
}

static void session_free(void *item)
{
    struct session *session = item;
    free(session->caller);
    free(session->id);
    free(session->version);
    free(session);
}

static void release(void *state)
{
    struct mcp_http *server = state;
    list_release(&server->sessions, session_free);
    free(server);
}

const struct driver mcp_http_driver = {
    .is_chosen = is_chosen,
    .attach = attach,
    .send = send_call,
    .release = release,
};
