/* The HTTP driver: libcurl on the worker's loop. */
#ifndef IDEMRIG_DRIVERS_HTTP_H
#define IDEMRIG_DRIVERS_HTTP_H

#include "harness/drivers/exchange.h"
#include "harness/drivers/message.h"
#include "harness/process/loop.h"

struct http;

struct http *http_new(struct loop *loop);

/* Free its exchanges first. */
void http_free(struct http *http);

/*
 * Starts sending to `origin`, such as "http://127.0.0.1:4100". The message is copied. No proxy is
 * used and no redirect followed. The caller frees the exchange.
 */
struct exchange *http_send(struct http *http, const char *origin, const struct message *message);

#endif
