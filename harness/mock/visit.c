#include "harness/mock/visit.h"

#include "harness/base/memory.h"

#include <poll.h>
#include <string.h>

void visit_suspend(struct visit *visit)
{
    visit->suspended = true;
    MHD_suspend_connection(visit->connection);
}

static void resume(struct visit *visit)
{
    if (!visit->suspended)
        return;
    visit->suspended = false;
    MHD_resume_connection(visit->connection);
    mock_run(visit->mock);
}

static void respond(struct visit *visit, int status, const json_t *headers,
                    struct MHD_Response *response)
{
    if (visit->response || visit->dropped) {
        MHD_destroy_response(response);
        return;
    }
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)headers, name, value)
        MHD_add_response_header(response, name, json_string_value(value));
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
    visit->status = status;
    visit->response = response;
    resume(visit);
}

void mock_answer(struct mock_request *request, int status, const json_t *headers, const char *body)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(strlen(body), (void *)body, MHD_RESPMEM_MUST_COPY);
    respond((struct visit *)request, status, headers, must(response));
}

static ssize_t read_stream(void *context, uint64_t position, char *into, size_t room)
{
    (void)position;
    struct visit *visit = context;
    size_t left = visit->stream.size - visit->streamed;
    size_t size = left < room ? left : room;
    if (!size && visit->dropped)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    if (!size)
        visit_suspend(visit);
    memcpy(into, buffer_text(&visit->stream) + visit->streamed, size);
    visit->streamed += size;
    return (ssize_t)size;
}

void mock_stream(struct mock_request *request, int status, const json_t *headers)
{
    struct MHD_Response *response =
        MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_SIZE, read_stream, request, NULL);
    respond((struct visit *)request, status, headers, must(response));
}

void mock_send(struct mock_request *request, const char *text)
{
    struct visit *visit = (struct visit *)request;
    if (!visit->response || visit->dropped)
        return;
    buffer_add(&visit->stream, text, strlen(text));
    resume(visit);
}

void mock_drop(struct mock_request *request)
{
    struct visit *visit = (struct visit *)request;
    visit->dropped = true;
    resume(visit);
}

bool mock_is_awaited(const struct mock_request *request)
{
    const struct visit *visit = (const struct visit *)request;
    if (!visit->connection || visit->dropped)
        return false;
    /* The library does not watch a connection that is suspended. */
    struct pollfd socket = {
        .fd = MHD_get_connection_info(visit->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
                  ->connect_fd,
        .events = POLLRDHUP};
    return poll(&socket, 1, 0) == 0;
}
