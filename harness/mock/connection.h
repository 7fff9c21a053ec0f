/* What the mock's server (mock.c) and its answers (connection.c) share. */
#ifndef IDEMRIG_MOCK_CONNECTION_H
#define IDEMRIG_MOCK_CONNECTION_H

#include "harness/mock/mock.h"

#include <microhttpd.h>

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

void connection_suspend(struct connection *connection);

/* Serves whatever is ready. It does nothing within itself. */
void mock_run(struct mock *mock);

#endif
