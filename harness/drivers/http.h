/* The HTTP driver: libcurl on the worker's loop. */
#ifndef IDEMRIG_DRIVERS_HTTP_H
#define IDEMRIG_DRIVERS_HTTP_H

#include "harness/drivers/exchange.h"
#include "harness/drivers/message.h"
#include "harness/drivers/shared_host.h"
#include "harness/process/loop.h"

struct destination;
struct http;

struct http *http_new(struct loop *loop);

/* Free its exchanges first. */
void http_free(struct http *http);

/*
 * Starts sending to `origin`, such as "http://127.0.0.1:4100". The message is copied. No proxy is
 * used and no redirect followed. A compressed answer is decoded. The caller frees the exchange.
 */
struct exchange *http_send_under(struct http *http, const char *origin, enum host_use use,
                                 const struct message *message);

/* The same under HOST_OWN. */
struct exchange *http_send(struct http *http, const char *origin, const struct message *message);

/* The same after signing the message, for a driver's `send`. NULL if it could not be signed. */
struct exchange *http_sign_and_send(const struct destination *to, struct message *message);

/*
 * Nothing listens on the shared Host's port, so a program could not follow a link to it. This is
 * `text` with such links pointing at `origin` instead. The caller frees.
 */
char *http_point_links_at(const struct http *http, const char *origin, const char *text);

#endif
