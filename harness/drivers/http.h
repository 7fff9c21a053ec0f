/* The HTTP driver: libcurl on the worker's loop. */
#ifndef IDEMRIG_DRIVERS_HTTP_H
#define IDEMRIG_DRIVERS_HTTP_H

#include "harness/drivers/endpoint.h"
#include "harness/drivers/exchange.h"
#include "harness/drivers/message.h"
#include "harness/drivers/shared_host.h"
#include "harness/process/loop.h"

struct destination;
struct http;

struct http *http_new(struct loop *loop);

/* Free its exchanges first. */
void http_free(struct http *http);

struct http_options {
    enum host_use host_use;
    bool is_aside; /* a protocol's own message, such as a handshake: its answer is no step */
    const int
        *bell; /* unless NULL, an eventfd that is rung when it is poised, hears more, or ends */
};

/*
 * Starts sending on a connection of its own. The message is copied. No proxy is used and no
 * redirect followed. A compressed answer is decoded. The caller frees the exchange.
 */
struct exchange *http_send(struct http *http, const struct endpoint *endpoint,
                           const struct message *message, struct http_options options);

/* The same after signing the message, for a driver's `send`. NULL if it could not be signed. */
struct exchange *http_sign_and_send(const struct destination *to, struct message *message);

/*
 * While set, requests in the clear reuse their connections, and so may be sent twice unseen. That
 * suits only writes that no history holds. Unset it with none under way: the connections close.
 */
void http_keep_connections(struct http *http, bool keeps);

/* Finds out afresh whether the shared Host is taken, as another route may differ in that. */
void http_doubt_shared_host(struct http *http);

/* Whether a STEP_ANSWER of the server at this port is one in truth. See connections.h. */
bool http_is_answer(const struct http *http, int server_port, const struct step *step);

/*
 * Nothing listens on the shared Host's port, so a program could not follow a link to it. This is
 * `text` with such links pointing at `endpoint` instead. The caller frees.
 */
char *http_point_links_at(const struct http *http, const struct endpoint *endpoint,
                          const char *text);

#endif
