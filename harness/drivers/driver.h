/*
 * A driver carries messages to one program, and brings its answers back. Each program of a world
 * gets one driver from the table in driver.c, and the world talks to it only through that driver.
 *
 * The operations are called in the order in which they are declared. Only `is_chosen` and `send`
 * are required, and the others may be NULL.
 */
#ifndef IDEMRIG_DRIVERS_DRIVER_H
#define IDEMRIG_DRIVERS_DRIVER_H

#include "harness/drivers/exchange.h"
#include "harness/drivers/http.h"
#include "harness/drivers/message.h"
#include "harness/process/loop.h"

/* What a driver is told about its program. The pointers outlive the driver's state. */
struct driver_setup {
    struct loop *loop;
    const json_t *program_settings; /* the program's block of the target, such as `server` */
    const json_t *target_settings;
    int64_t timeout_ms; /* for any one request */
};

/* Where one message goes. A copy of it stays valid for as long as the driver's state. */
struct destination {
    struct http *http;
    const struct endpoint *endpoint;
    enum host_use host_use;
    int64_t clock_ahead_ms; /* grows whenever the program's clock jumps */

    /* Adds the headers that the target's `sign` prints. On failure it has recorded why. */
    bool (*sign)(void *context, struct message *message);
    void *context;
};

struct driver {
    /*
     * True if messages travel over the program's standard input and output. Such a program need
     * not listen on its port to be ready, and it may exit once its only caller has gone.
     */
    bool uses_stdio;

    /* Whether a program's block of the target asks for this driver. */
    bool (*is_chosen)(const json_t *program_settings);

    /*
     * Returns the state for one program, which every later operation is given. It is called just
     * before the program starts, and may change the descriptors in `launch`. `launch` is NULL for
     * a server that is already running, which the target names by `url`.
     */
    void *(*attach)(const struct driver_setup *setup, struct launch *launch);

    /* Follows every `attach` that had a launch. `tree` is NULL if the program could not start. */
    void (*launched)(void *state, struct process_tree *tree);

    /*
     * Makes a handshake that must succeed before the program counts as ready. It is called each
     * time that readiness is checked, so it may be called again after it has succeeded.
     */
    bool (*greet)(void *state, int64_t limit_ms, struct error *error);

    /*
     * Starts sending, and returns without waiting for the answer. It may change the message, and
     * must copy what it keeps. The caller frees the exchange, which is NULL only if `sign` failed.
     */
    struct exchange *(*send)(void *state, const struct destination *to, struct message *message);

    /* Whether the program can never answer again. It then counts as dead, even if it still runs. */
    bool (*has_ended)(const void *state);

    /* A sentence that says how the program broke the protocol, or NULL. The state owns it. */
    const char *(*protocol_error)(const void *state);

    /* Frees the state, after the program is killed. Exchanges remain their callers' to free. */
    void (*release)(void *state);
};

/* The first driver in the table that the block asks for. Never NULL: plain HTTP takes any. */
const struct driver *driver_choose(const json_t *program_settings);

#endif
