#include "harness/mock/mock.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <microhttpd.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_SIZE = 16384 };

/* A request and the state of its connection, which is suspended while we have nothing to say. */
struct connection {
    struct mock_request request;
    struct mock *mock;
    struct MHD_Connection *handle; /* NULL once it is over */
    struct MHD_PostProcessor *form_reader;
    struct MHD_Response *response;
    int status;
    struct buffer stream;
    size_t streamed;
    bool suspended;
    bool dropped;
};

struct mock {
    struct loop *loop;
    struct MHD_Daemon *daemon;
    mock_handler *handler;
    void *context;
    struct list connections; /* all that began */
    struct list requests;    /* those that arrived whole */
    size_t handled;
    size_t bytes;
    bool overflowed;
    bool running;
};

/* Adds to the member `name`, after `separator` if it is there already. */
static void add_text(json_t *object, const char *name, const char *separator, const char *text,
                     size_t size)
{
    struct buffer joined = {0};
    if (member_text(object, name))
        buffer_printf(&joined, "%s%s", member_text(object, name), separator);
    buffer_add(&joined, text, size);
    json_object_set_new(object, name, json_from_bytes(buffer_text(&joined), joined.size));
    buffer_release(&joined);
}

static enum MHD_Result take_header(void *headers, enum MHD_ValueKind kind, const char *name,
                                   const char *value)
{
    (void)kind;
    char *lower = text_copy(name);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    add_text(headers, lower, "\n", value, strlen(value));
    free(lower);
    return MHD_YES;
}

static enum MHD_Result take_field(void *form, enum MHD_ValueKind kind, const char *name,
                                  const char *file, const char *type, const char *encoding,
                                  const char *data, uint64_t offset, size_t size)
{
    (void)kind, (void)file, (void)type, (void)encoding;
    if (name)
        add_text(form, name, offset ? "" : "\n", data, size);
    return MHD_YES;
}

static void *begin_connection(void *context, const char *path, struct MHD_Connection *handle)
{
    struct mock *mock = context;
    if (mock->connections.count == MOCK_MOST_REQUESTS || mock->bytes > MOCK_MOST_BYTES) {
        mock->overflowed = true;
        return NULL;
    }
    struct connection *connection = allocate(sizeof *connection);
    *connection = (struct connection){
        .request = {.path = text_copy(path ? path : ""),
                    .headers = json_object(),
                    .form = json_object()},
        .mock = mock,
        .handle = handle,
    };
    list_append(&mock->connections, connection);
    return connection;
}

static void take_head(struct connection *connection, const char *method)
{
    connection->mock->bytes +=
        MHD_get_connection_info(connection->handle, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)
            ->header_size;
    connection->request.method = text_copy(method);
    MHD_get_connection_values(connection->handle, MHD_HEADER_KIND, take_header,
                              connection->request.headers);
    connection->form_reader = MHD_create_post_processor(connection->handle, BLOCK_SIZE, take_field,
                                                        connection->request.form);
}

static void take_body(struct connection *connection, const char *data, size_t size)
{
    connection->mock->bytes += size;
    if (connection->mock->bytes > MOCK_MOST_BYTES) {
        connection->mock->overflowed = connection->dropped = true;
        return;
    }
    buffer_add(&connection->request.body, data, size);
    if (connection->form_reader)
        MHD_post_process(connection->form_reader, data, size);
}

static void finish_form(struct connection *connection)
{
    if (connection->form_reader)
        MHD_destroy_post_processor(connection->form_reader);
    connection->form_reader = NULL;
}

static void connection_suspend(struct connection *connection)
{
    connection->suspended = true;
    MHD_suspend_connection(connection->handle);
}

/*
 * The library calls this for a request's head, for each part of its body, at the body's end, and
 * once more when the connection is resumed.
 */
static enum MHD_Result serve(void *context, struct MHD_Connection *handle, const char *url,
                             const char *method, const char *version, const char *data,
                             size_t *size, void **state)
{
    (void)context, (void)url, (void)version;
    struct connection *connection = *state;
    if (connection && connection->response)
        return MHD_queue_response(handle, (unsigned)connection->status, connection->response);
    if (!connection || connection->dropped)
        return MHD_NO;
    if (!connection->request.method) {
        take_head(connection, method);
    } else if (*size) {
        take_body(connection, data, *size);
        *size = 0;
    } else {
        finish_form(connection);
        list_append(&connection->mock->requests, &connection->request);
        connection_suspend(connection);
    }
    return MHD_YES;
}

static void end_connection(void *context, struct MHD_Connection *handle, void **state,
                           enum MHD_RequestTerminationCode why)
{
    (void)context, (void)handle, (void)why;
    struct connection *connection = *state;
    if (!connection)
        return;
    finish_form(connection);
    connection->handle = NULL;
}

/*
 * Serves whatever is ready, and does nothing if it is called from within itself. The handler runs
 * outside the library's calls, so that it is free to answer any request.
 */
static void mock_run(struct mock *mock)
{
    if (mock->running)
        return;
    mock->running = true;
    for (bool more = true; more;) {
        MHD_UNSIGNED_LONG_LONG wait_ms = 0;
        MHD_run(mock->daemon);
        more = MHD_get_timeout(mock->daemon, &wait_ms) == MHD_YES && wait_ms == 0;
        for (; mock->handler && mock->handled < mock->requests.count; more = true)
            mock->handler(mock->context, mock->requests.items[mock->handled++]);
    }
    mock->running = false;
}

static void on_ready(void *mock, int fd, short events)
{
    (void)fd, (void)events;
    mock_run(mock);
}

static int descriptor(const struct mock *mock)
{
    return MHD_get_daemon_info(mock->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

struct mock *mock_start(struct loop *loop, int port, mock_handler *handler, void *context,
                        struct error *error)
{
    struct mock *mock = allocate(sizeof *mock);
    *mock = (struct mock){.loop = loop, .handler = handler, .context = context};
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    mock->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, (uint16_t)port, NULL, NULL, serve, NULL,
        MHD_OPTION_SOCK_ADDR, &address, MHD_OPTION_URI_LOG_CALLBACK, begin_connection, mock,
        MHD_OPTION_NOTIFY_COMPLETED, end_connection, NULL, MHD_OPTION_END);
    if (!mock->daemon) {
        error_set(error, "cannot listen on 127.0.0.1:%d", port);
        free(mock);
        return NULL;
    }
    loop_watch(loop, descriptor(mock), POLLIN, on_ready, mock);
    return mock;
}

static void free_connection(void *item)
{
    struct connection *connection = item;
    if (connection->response)
        MHD_destroy_response(connection->response);
    free(connection->request.method);
    free(connection->request.path);
    json_decref(connection->request.headers);
    json_decref(connection->request.form);
    buffer_release(&connection->request.body);
    buffer_release(&connection->stream);
    free(connection);
}

void mock_free(struct mock *mock)
{
    if (!mock)
        return;
    mock->running = true; /* so that mock_run serves nothing more */
    /* The library cannot stop while a connection is suspended. */
    list_foreach (struct connection, connection, &mock->connections)
        mock_drop(&connection->request);
    loop_unwatch(mock->loop, descriptor(mock));
    MHD_stop_daemon(mock->daemon);
    list_release(&mock->requests, NULL);
    list_release(&mock->connections, free_connection);
    free(mock);
}

int mock_port(const struct mock *mock)
{
    return MHD_get_daemon_info(mock->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
}

const struct list *mock_requests(const struct mock *mock)
{
    return &mock->requests;
}

bool mock_has_overflowed(const struct mock *mock)
{
    return mock->overflowed;
}

bool mock_request_mentions(const struct mock_request *request, const char *text)
{
    const char *name;
    json_t *value;
    json_object_foreach (request->headers, name, value)
        if (strstr(json_string_value(value), text))
            return true;
    return strstr(request->path, text) ||
           memmem(buffer_text(&request->body), request->body.size, text, strlen(text));
}

static void resume(struct connection *connection)
{
    if (!connection->suspended)
        return;
    connection->suspended = false;
    MHD_resume_connection(connection->handle);
    mock_run(connection->mock);
}

static void respond(struct connection *connection, int status, const json_t *headers,
                    struct MHD_Response *response)
{
    if (connection->response || connection->dropped) {
        MHD_destroy_response(response);
        return;
    }
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)headers, name, value)
        MHD_add_response_header(response, name, json_string_value(value));
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
    connection->status = status;
    connection->response = response;
    resume(connection);
}

void mock_answer(struct mock_request *request, int status, const json_t *headers, const char *body)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(strlen(body), (void *)body, MHD_RESPMEM_MUST_COPY);
    respond((struct connection *)request, status, headers, must(response));
}

static ssize_t read_stream(void *context, uint64_t position, char *into, size_t room)
{
    (void)position;
    struct connection *connection = context;
    size_t left = connection->stream.size - connection->streamed;
    size_t size = left < room ? left : room;
    if (!size && connection->dropped)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    if (!size)
        connection_suspend(connection);
    memcpy(into, buffer_text(&connection->stream) + connection->streamed, size);
    connection->streamed += size;
    return (ssize_t)size;
}

void mock_stream(struct mock_request *request, int status, const json_t *headers)
{
    struct MHD_Response *response =
        MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_SIZE, read_stream, request, NULL);
    respond((struct connection *)request, status, headers, must(response));
}

void mock_send(struct mock_request *request, const char *text)
{
    struct connection *connection = (struct connection *)request;
    if (!connection->response || connection->dropped)
        return;
    buffer_add(&connection->stream, text, strlen(text));
    resume(connection);
}

void mock_drop(struct mock_request *request)
{
    struct connection *connection = (struct connection *)request;
    connection->dropped = true;
    resume(connection);
}

bool mock_is_awaited(const struct mock_request *request)
{
    const struct connection *connection = (const struct connection *)request;
    if (!connection->handle || connection->dropped)
        return false;
    /* The library does not watch a connection that is suspended. */
    struct pollfd socket = {
        .fd = MHD_get_connection_info(connection->handle, MHD_CONNECTION_INFO_CONNECTION_FD)
                  ->connect_fd,
        .events = POLLRDHUP};
    return poll(&socket, 1, 0) == 0;
}
