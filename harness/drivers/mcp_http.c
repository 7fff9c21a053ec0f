/*
 * The driver for `mcp: /path`: MCP over Streamable HTTP. Each caller gets a session of its own,
 * and an answer may come as JSON or as an event stream. Requests that are not tool calls go to the
 * same server as plain HTTP.
 */
#include "harness/drivers/driver.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/drivers/event_stream.h"
#include "harness/drivers/mcp_rpc.h"
#include "harness/drivers/mcp_session.h"
#include "harness/input/template.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { NOT_FOUND = 404, MOST_POSTS = 4 };

struct mcp_http {
    struct driver_setup setup;
    const char *path;
    int bell; /* see struct http_options */
    struct list sessions;
    struct list calls; /* that have not ended */
};

/* A tool call. It is posted again if the server has forgotten its session. */
struct call {
    struct exchange exchange;
    struct mcp_http *server; /* NULL once the program is gone, and with it the session */
    struct mcp_session *session;
    struct message message;

    struct exchange *post; /* NULL while the session is being opened */
    int posts;
    bool is_abandoned; /* idemrig hung up on it */
    int opening;       /* of the session, under which it was last posted */
    size_t searched;   /* how much of the answer has been searched for the server's requests */
    size_t unread;     /* where the first event that is not yet whole begins */
};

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

/* The session of whoever makes this call. A new caller gets one that is not open yet. */
static struct mcp_session *find_session(struct mcp_http *server, const struct message *call)
{
    json_auto_t *caller = caller_of(server, call);
    list_foreach (struct mcp_session, known, &server->sessions)
        if (json_equal(known->caller, caller))
            return known;
    struct mcp_session *session = allocate(sizeof *session);
    *session = (struct mcp_session){
        .caller = json_incref(caller), .path = server->path, .bell = &server->bell};
    list_append(&server->sessions, session);
    return session;
}

static void post_call(struct call *call)
{
    call->posts++;
    call->opening = call->session->openings;
    call->searched = call->unread = 0;
    call->post = mcp_session_post(call->session, &call->message);
    call->exchange.poised = call->post && call->post->poised;
}

/* The refusal of the handshake stands for the call's answer. */
static void take_refusal(struct call *call)
{
    const struct answer *refusal = &call->session->refusal;
    struct answer *answer = &call->exchange.answer;
    *answer = *refusal;
    answer->headers = json_incref(refusal->headers);
    answer->failure = refusal->failure ? text_copy(refusal->failure) : NULL;
    answer->body = (struct buffer){0};
    buffer_add(&answer->body, buffer_text(&refusal->body), refusal->body.size);
    exchange_finish(&call->exchange, answer->status ? NULL : "no answer (`sign` failed)");
}

/* Up to 2025-11-25 a server may send requests on a call's stream, and wait for the replies. */
static void reply_to_requests(struct call *call)
{
    const struct buffer *stream = &call->post->answer.body;
    if (call->session->is_stateless || stream->size <= call->searched)
        return;
    bool has_new_line = memchr(stream->data + call->searched, '\n', stream->size - call->searched);
    struct buffer data = {0};
    call->searched = stream->size;
    while (has_new_line && call->unread < stream->size &&
           event_stream_next(stream, &call->unread, &data)) {
        json_auto_t *message = rpc_parse(buffer_text(&data), data.size);
        json_t *reply = rpc_reply_to(message);
        if (reply)
            mcp_session_notify(call->session, reply);
    }
    buffer_release(&data);
}

/* A 404 to a session's id means that the call was not run, and that a new session is needed. */
static bool has_lost_session(const struct call *call)
{
    return call->post->answer.status == NOT_FOUND && call->posts < MOST_POSTS &&
           json_object_get(call->message.headers, "Mcp-Session-Id");
}

static void advance_call(struct call *call)
{
    struct mcp_session *session = call->session;
    if (call->post && call->post->done && has_lost_session(call)) {
        exchange_free(call->post);
        call->post = NULL;
        json_object_del(call->message.headers, "Mcp-Session-Id");
        if (session->openings == call->opening) /* or else another call has seen to it */
            mcp_session_open(session);
    }
    if (!call->post && session->stage == SESSION_OPEN)
        post_call(call);
    if (call->post) {
        call->exchange.poised = call->post->poised;
        reply_to_requests(call);
    }
    if (call->post && call->post->done && !has_lost_session(call))
        exchange_finish(&call->exchange, NULL);
    else if (!call->post && !mcp_session_is_opening(session))
        take_refusal(call);
}

/* Signing a message runs the loop, so the bell is not listened to until all this is done. */
static void on_bell(void *context, int fd, short events)
{
    (void)events;
    struct mcp_http *server = context;
    eventfd_t rings;
    eventfd_read(fd, &rings);
    loop_unwatch(server->setup.loop, fd);
    list_foreach (struct mcp_session, session, &server->sessions)
        mcp_session_advance(session);
    for (size_t i = server->calls.count; i--;)
        advance_call(server->calls.items[i]);
    loop_watch(server->setup.loop, fd, POLLIN, on_bell, server);
}

static void send_rest(struct exchange *exchange)
{
    struct call *call = (struct call *)exchange;
    call->message.holds_back = false;
    if (call->post && !call->post->done)
        call->post->send_rest(call->post);
}

/* Takes the answer as far as it has come. If the call is still under way, this hangs up. */
static void take_answer(struct exchange *exchange)
{
    struct call *call = (struct call *)exchange;
    if (!call->post)
        return;
    call->is_abandoned = !call->post->done;
    exchange_finish(call->post, exchange->answer.failure);
    answer_release(&exchange->answer);
    exchange->answer = call->post->answer;
    call->post->answer = (struct answer){0};
    rpc_read_http_answer(&exchange->answer, call->message.call_id);
}

/* Only under the stateless revision does a closed connection cancel a call by itself. */
static void end(struct exchange *exchange)
{
    struct call *call = (struct call *)exchange;
    exchange_free(call->post);
    if (call->server) {
        list_remove(&call->server->calls, call);
        if (call->is_abandoned && !exchange->answer.is_rpc && !call->session->is_stateless)
            mcp_session_notify(call->session, rpc_cancellation(call->message.call_id));
    }
    message_release(&call->message);
}

static bool has_opened_or_failed(void *session)
{
    return !mcp_session_is_opening(session);
}

/* The server must finish the handshake's work first, or its steps would be counted as a call's. */
static void open_before_call(const struct mcp_http *server, struct mcp_session *session)
{
    mcp_session_open(session);
    loop_wait(server->setup.loop,
              &(struct wait){has_opened_or_failed, session, server->setup.timeout_ms, 0, 0});
    mcp_session_give_up(session);
    loop_settle(server->setup.loop);
}

static bool needs_opening(const struct mcp_session *session)
{
    /* The server may have expired a session while its clock jumped. */
    bool may_have_expired = session->id && session->clock_ahead_ms != session->to.clock_ahead_ms;
    bool lacks_tools = session->is_stateless && !session->pages;
    return session->stage == SESSION_CLOSED ||
           (session->stage == SESSION_OPEN && (may_have_expired || lacks_tools));
}

static struct call *call_new(struct mcp_http *server, struct mcp_session *session,
                             const struct message *message)
{
    struct call *call = allocate(sizeof *call);
    *call = (struct call){{.send_rest = send_rest, .end = end, .refine = take_answer},
                          server,
                          session,
                          .message = *message};
    call->message.method = text_copy(message->method);
    call->message.path = text_copy(server->path);
    call->message.key = message->key ? text_copy(message->key) : NULL;
    call->message.headers = json_copy(message->headers);
    call->message.tool = NULL;
    call->message.body = (struct buffer){0};
    buffer_add(&call->message.body, message->body.data, message->body.size);
    return call;
}

static struct exchange *send_call(void *state, const struct destination *to,
                                  struct message *message)
{
    struct mcp_http *server = state;
    if (!message->call_id)
        return http_sign_and_send(to, message);
    struct mcp_session *session = find_session(server, message);
    session->to = *to;
    if (needs_opening(session))
        open_before_call(server, session);
    struct call *call = call_new(server, session, message);
    bool is_refused = session->refusal.status || session->refusal.failure;
    bool waits = mcp_session_is_opening(session);
    if (session->stage == SESSION_OPEN)
        post_call(call);
    if (call->post || waits) {
        list_append(&server->calls, call);
    } else if (session->stage == SESSION_CLOSED && is_refused) {
        take_refusal(call);
    } else {
        exchange_free(&call->exchange);
        return NULL;
    }
    return &call->exchange;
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
    *server = (struct mcp_http){.setup = *setup,
                                .path = path_of(setup->program_settings),
                                .bell = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)};
    loop_watch(setup->loop, server->bell, POLLIN, on_bell, server);
    return server;
}

static void release(void *state)
{
    struct mcp_http *server = state;
    while (server->calls.count) {
        struct call *call = list_last(&server->calls);
        list_remove(&server->calls, call);
        call->server = NULL;
        exchange_finish(&call->exchange, "no answer (the server is gone)");
    }
    list_release(&server->calls, NULL);
    list_release(&server->sessions, mcp_session_free);
    loop_unwatch(server->setup.loop, server->bell);
    close(server->bell);
    free(server);
}

const struct driver mcp_http_driver = {
    .is_chosen = is_chosen,
    .attach = attach,
    .send = send_call,
    .release = release,
};
