/*
 * Tells an answer from all else that a server writes on a connection that it has accepted: a TLS
 * handshake, session tickets, a closing alert, and HTTP/2's settings, acknowledgements and window
 * updates. Those come when the server's libraries please, even in the middle of a request's work,
 * so they are told by their bytes and not by their time. A write that cannot be read, or that
 * holds anything else as well, is part of the answer.
 */
#ifndef IDEMRIG_DRIVERS_CONNECTIONS_H
#define IDEMRIG_DRIVERS_CONNECTIONS_H

#include "harness/base/list.h"
#include "harness/drivers/tls.h"
#include "harness/supervisor/step.h"

/* One that idemrig has opened. It is remembered after it closes, as the server may still write. */
struct connection {
    int server_port;
    int caller_port;
    bool awaits_answer; /* its handshake is over, and its request is not a protocol's own */
    bool is_closed;
    bool has_tls;
    struct tls_reader reader;
};

/* Zeroed, it is ready for use. */
struct connections {
    struct list recent; /* oldest first */
};

/* Notes a connected socket. The result is borrowed, and valid until it is marked as closed. */
struct connection *connections_add(struct connections *connections, int socket);

/*
 * Whether a STEP_ANSWER of the server at this port holds any part of an answer. The connection may
 * be another client's, but then what is encrypted cannot be read.
 */
bool connections_carry_answer(const struct connections *connections, int server_port,
                              const struct step *step);

void connections_release(struct connections *connections);

#endif
