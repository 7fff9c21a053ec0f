/*
 * The driver for `mcp: stdio`: MCP over a process's standard input and output, with one JSON-RPC
 * message on each line. Hanging up on an exchange cancels its call.
 */
#include "harness/drivers/driver.h"

#include "harness/base/json.h"
#include "harness/base/list.h"
#include "harness/base/memory.h"
#include "harness/drivers/mcp_rpc.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OURS, THEIRS };

/*
 * The process's input and output are socket pairs, as they are under Node's own clients. Unlike a
 * pipe, a socket can be broken as a fault.
 */
struct mcp_stdio {
    struct loop *loop;
    int input[2];
    int output[2];
    struct buffer unsent;
    struct buffer unread;
    struct list calls;
    json_t *cancelled; /* ids whose response may still come */
    bool is_greeted;
    bool is_stateless;
    bool has_ended;
    char *offence;
};

struct call {
    struct exchange exchange;
    struct mcp_stdio *stdio;
    struct buffer line; /* until it is sent */
};

static void drop_front(struct buffer *buffer, size_t size)
{
    buffer->size -= size;
    memmove(buffer->data, buffer->data + size, buffer->size + 1);
}

static void on_writable(void *context, int fd, short events)
{
    (void)events;
    struct mcp_stdio *stdio = context;
    ssize_t sent = send(fd, stdio->unsent.data, stdio->unsent.size, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent >= 0 || errno != EAGAIN)
        drop_front(&stdio->unsent, sent < 0 ? stdio->unsent.size : (size_t)sent);
    if (stdio->unsent.size)
        loop_watch(stdio->loop, fd, POLLOUT, on_writable, stdio);
    else
        loop_unwatch(stdio->loop, fd);
}

static void send_line(struct mcp_stdio *stdio, const char *line)
{
    buffer_printf(&stdio->unsent, "%s\n", line);
    on_writable(stdio, stdio->input[OURS], POLLOUT);
}

static void send_message(struct mcp_stdio *stdio, json_t *message)
{
    char *line = json_to_text(message);
    send_line(stdio, line);
    free(line);
    json_decref(message);
}

static void fail_call(struct call *call)
{
    const char *offence = call->stdio->offence;
    call->exchange.answer.breaks_protocol = offence;
    exchange_finish(&call->exchange,
                    offence ? offence : "no answer (the server closed its output)");
}

static void end_all(struct mcp_stdio *stdio)
{
    stdio->has_ended = true;
    loop_unwatch(stdio->loop, stdio->output[OURS]);
    while (stdio->calls.count)
        fail_call(list_last(&stdio->calls));
}

static bool take_response(struct mcp_stdio *stdio, json_t *response)
{
    json_t *id = json_object_get(response, "id");
    size_t i;
    json_t *cancelled;
    list_foreach (struct call, call, &stdio->calls) {
        if (json_integer_value(id) == call->exchange.call_id) {
            rpc_set_answer(&call->exchange.answer, response);
            exchange_finish(&call->exchange, NULL);
            return true;
        }
    }
    json_array_foreach (stdio->cancelled, i, cancelled)
        if (json_equal(cancelled, id))
            return json_array_remove(stdio->cancelled, i) == 0;
    return false;
}

static void take_line(struct mcp_stdio *stdio, const char *line, size_t size)
{
    json_t *message = rpc_parse(line, size);
    json_t *reply = rpc_reply_to(message);
    if (!message)
        stdio->offence = rpc_describe_offence(
            "printed a line that is not JSON-RPC (logs go to stderr)", line, size);
    else if (reply)
        send_message(stdio, reply);
    else if (rpc_is_response(message) && !take_response(stdio, message))
        stdio->offence = rpc_describe_offence("answered with the wrong id", line, size);
    json_decref(message);
}

static void on_readable(void *context, int fd, short events)
{
    (void)events;
    struct mcp_stdio *stdio = context;
    struct buffer *unread = &stdio->unread;
    char data[65536];
    ssize_t size = recv(fd, data, sizeof data, MSG_DONTWAIT);
    if (size < 0 && errno == EAGAIN)
        return;
    size_t searched = unread->size;
    buffer_add(unread, data, size > 0 ? (size_t)size : 0);
    for (const char *end;
         !stdio->offence && (end = memchr(unread->data + searched, '\n', unread->size - searched));
         searched = 0) {
        size_t length = (size_t)(end - unread->data);
        if (strspn(unread->data, " \t\r") < length)
            take_line(stdio, unread->data, length);
        drop_front(unread, length + 1);
    }
    if (!stdio->offence && unread->size > ANSWER_LIMIT)
        stdio->offence =
            rpc_describe_offence("printed a line without end", unread->data, unread->size);
    if (size <= 0 || stdio->offence)
        end_all(stdio);
}

static bool is_chosen(const json_t *program_settings)
{
    return member_is(program_settings, "mcp", "stdio");
}

/* There is always a launch, because the schema allows no `mcp: stdio` beside `url`. */
static void *attach(const struct driver_setup *setup, struct launch *launch)
{
    struct loop *loop = setup->loop;
    struct mcp_stdio *stdio = allocate(sizeof *stdio);
    *stdio = (struct mcp_stdio){loop, {-1, -1}, {-1, -1}, .cancelled = json_array()};
    stdio->has_ended = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, stdio->input) < 0 ||
                       socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, stdio->output) < 0;
    loop_watch(loop, stdio->output[OURS], POLLIN, on_readable, stdio);
    launch->input = stdio->input[THEIRS];
    launch->output = stdio->output[THEIRS];
    return stdio;
}

static void launched(void *state, struct process_tree *tree)
{
    const struct mcp_stdio *stdio = state;
    struct stat facts;
    if (tree && fstat(stdio->output[THEIRS], &facts) == 0)
        tree->answer_socket = facts.st_ino;
    close(stdio->input[THEIRS]);
    close(stdio->output[THEIRS]);
}

static void release(void *state)
{
    struct mcp_stdio *stdio = state;
    end_all(stdio);
    loop_unwatch(stdio->loop, stdio->input[OURS]);
    close(stdio->input[OURS]);
    close(stdio->output[OURS]);
    buffer_release(&stdio->unsent);
    buffer_release(&stdio->unread);
    list_release(&stdio->calls, NULL);
    json_decref(stdio->cancelled);
    free(stdio->offence);
    free(stdio);
}

static void send_rest(struct exchange *exchange)
{
    struct call *call = (struct call *)exchange;
    if (call->line.size)
        send_line(call->stdio, call->line.data);
    buffer_release(&call->line);
}

static void end(struct exchange *exchange)
{
    struct call *call = (struct call *)exchange;
    struct mcp_stdio *stdio = call->stdio;
    list_remove(&stdio->calls, call);
    if (!exchange->answer.is_rpc && !stdio->has_ended && !call->line.size) {
        json_array_append_new(stdio->cancelled, json_integer(exchange->call_id));
        send_message(stdio, rpc_cancellation(exchange->call_id));
    }
    buffer_release(&call->line);
}

static struct exchange *start_call(struct mcp_stdio *stdio, const struct message *message)
{
    struct call *call = allocate(sizeof *call);
    *call = (struct call){
        {.poised = true, .send_rest = send_rest, .end = end, .call_id = message->call_id},
        stdio,
        {0}};
    buffer_add(&call->line, message->body.data, message->body.size);
    if (stdio->is_stateless)
        rpc_make_stateless(&call->line);
    /* A message must be one line. Raw line breaks in JSON are only spacing, so they can go. */
    for (char *at = call->line.data; (at = strchr(at, '\n'));)
        *at = ' ';
    list_append(&stdio->calls, call);
    if (stdio->has_ended)
        fail_call(call);
    else if (!message->holds_back)
        send_rest(&call->exchange);
    return &call->exchange;
}

/* Steals the request, and waits for its answer. */
static struct exchange *ask(struct mcp_stdio *stdio, json_t *request, int64_t limit_ms)
{
    char *text = json_to_text(request);
    struct message message = {.body = {text, strlen(text), 0},
                              .call_id = member_integer(request, "id")};
    struct exchange *exchange = start_call(stdio, &message);
    free(text);
    json_decref(request);
    loop_wait(stdio->loop, &(struct wait){exchange_is_done, exchange, limit_ms, 0, 0});
    exchange_finish(exchange, "no answer");
    return exchange;
}

/* Whether a server that has refused `initialize` speaks the stateless revision. */
static bool discover(struct mcp_stdio *stdio, int64_t limit_ms)
{
    stdio->is_stateless = true;
    struct exchange *exchange =
        ask(stdio, rpc_message(message_new_call_id(), "server/discover", NULL), limit_ms);
    stdio->is_stateless = rpc_offers_stateless(&exchange->answer);
    char *others = rpc_describe_other_revisions(&exchange->answer);
    exchange_free(exchange);
    if (others) {
        free(stdio->offence);
        stdio->offence = others;
        end_all(stdio);
    }
    return stdio->is_stateless;
}

static bool greet(void *state, int64_t limit_ms, struct error *error)
{
    struct mcp_stdio *stdio = state;
    if (stdio->is_greeted)
        return true;
    struct exchange *exchange = ask(stdio, rpc_initialize(message_new_call_id()), limit_ms);
    char *seen = answer_describe(&exchange->answer);
    if (answer_is_ok(&exchange->answer))
        send_message(stdio, rpc_message(0, "notifications/initialized", NULL));
    stdio->is_greeted = answer_is_ok(&exchange->answer) ||
                        (exchange->answer.is_rpc && discover(stdio, limit_ms)) ||
                        error_set(error, "`initialize` got %s", seen);
    free(seen);
    exchange_free(exchange);
    return stdio->is_greeted;
}

static struct exchange *send_call(void *state, const struct destination *to,
                                  struct message *message)
{
    return message->call_id ? start_call(state, message) : http_sign_and_send(to, message);
}

static bool has_ended(const void *state)
{
    const struct mcp_stdio *stdio = state;
    return stdio->has_ended;
}

static const char *protocol_error(const void *state)
{
    const struct mcp_stdio *stdio = state;
    return stdio->offence;
}

const struct driver mcp_stdio_driver = {
    .uses_stdio = true,
    .is_chosen = is_chosen,
    .attach = attach,
    .launched = launched,
    .greet = greet,
    .send = send_call,
    .has_ended = has_ended,
    .protocol_error = protocol_error,
    .release = release,
};
