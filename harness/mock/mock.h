/*
 * An HTTP server on 127.0.0.1 that does only what it is told, on the worker's loop. It records each
 * request, which then waits for one of mock_answer, mock_stream and mock_drop. To delay an answer,
 * give it later. Each connection carries one request.
 */
#ifndef IDEMRIG_MOCK_MOCK_H
#define IDEMRIG_MOCK_MOCK_H

#include "harness/base/list.h"
#include "harness/process/loop.h"

/* The connection of a request past either limit is closed, and mock_has_overflowed says so. */
enum { MOCK_MOST_REQUESTS = 100000, MOCK_MOST_BYTES = 256 << 20 };

struct mock;

/* A request that arrived whole. It belongs to the mock, and lasts as long as that does. */
struct mock_request {
    char *method;
    char *path;      /* with its query, as it was sent */
    json_t *headers; /* by lower-case name; repeated ones are joined by line feeds */
    json_t *form;    /* the fields of a body that is a form, else empty */
    struct buffer body;
};

/* Whether `text` is anywhere in the request's path, headers or body. */
bool mock_request_mentions(const struct mock_request *request, const char *text);

/* Is called with each request, in order. It may call any function here except mock_free. */
typedef void mock_handler(void *context, struct mock_request *request);

/* Listens on `port`, or at 0 on a free one. `handler` may be NULL. Returns NULL on failure. */
struct mock *mock_start(struct loop *loop, int port, mock_handler *handler, void *context,
                        struct error *error);
void mock_free(struct mock *mock);

int mock_port(const struct mock *mock);

/* Every struct mock_request so far, oldest first. */
const struct list *mock_requests(const struct mock *mock);
bool mock_has_overflowed(const struct mock *mock);

/*
 * The rest copy their arguments, and do nothing once the request is over. `headers` is an object
 * of strings or NULL; one that HTTP cannot carry is left out.
 */
void mock_answer(struct mock_request *request, int status, const json_t *headers, const char *body);

/* Sends the head of an answer whose body stays open, for mock_send to add to. */
void mock_stream(struct mock_request *request, int status, const json_t *headers);
void mock_send(struct mock_request *request, const char *text);

/* Closes the connection: with no answer at all, or in the middle of a stream. */
void mock_drop(struct mock_request *request);

/* Whether the caller is still there, waiting for its answer or for more of a stream. */
bool mock_is_awaited(const struct mock_request *request);

#endif
