/* The HTTP driver: libcurl on the worker's loop. */
#ifndef IDEMRIG_DRIVERS_HTTP_H
#define IDEMRIG_DRIVERS_HTTP_H

#include "harness/drivers/exchange.h"
#include "harness/drivers/message.h"
#include "harness/process/loop.h"

struct destination;
struct http;

struct http *http_new(struct loop *loop);

/* Free its exchanges first. */
void http_free(struct http *http);

/*
 * The Host that a request goes under, unless it names one itself. The instances of a server share
 * one, as they would behind a load balancer, because a server may keep keys by Host or compare the
 * whole URL of a retry. http_host.c says what happens when a server accepts only its own.
 */
enum host_use {
    HOST_OWN,              /* that of `origin` */
    HOST_SHARED,           /* the same for every origin */
    HOST_SHARED_FOR_WRITE, /* likewise; once a write is let in, the shared Host is trusted */
};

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
