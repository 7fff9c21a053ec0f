#include "harness/mock/connection.h"

#include "harness/base/memory.h"

#include <poll.h>
#include <string.h>

void connection_suspend(struct connection *connection)
{
    connection->suspended = true;
    MHD_suspend_connection(connection->handle);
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
