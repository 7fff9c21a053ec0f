/* One long-running program of a world: a service, a worker or an instance of the server. */
#ifndef IDEMRIG_WORLD_PROGRAM_H
#define IDEMRIG_WORLD_PROGRAM_H

#include "harness/base/list.h"
#include "harness/drivers/endpoint.h"
#include "harness/process/log.h"
#include "harness/world/config.h"

struct driver;
struct world;

struct program {
    struct world *world;
    const struct program_config *config;
    const json_t *settings;    /* its block of the target */
    struct process_tree *tree; /* NULL for a server that we only attach to */
    struct log log;
    struct list ports;
    json_t *values;   /* placeholders: the world's, and its own ports */
    const char *host; /* "127.0.0.1", or "[::1]" if it listens only there; NULL if attached to */
    struct endpoint endpoint;
    bool was_sent_to;   /* by its driver; a server that only commands call may speak anything */
    char *wrong_scheme; /* a sentence, once scheme_probe has found that it speaks another */
    struct error sign_error; /* why `sign` last failed for a message to it */

    const struct driver *driver; /* NULL until the program is launched or attached to */
    void *driver_state;
    bool stdio; /* its driver talks to it over its standard input and output */

    bool warm;                /* has served a write, so one-time work such as connecting is done */
    bool is_copy;             /* a second worker, which lasts for one trial and may refuse to run */
    bool has_dead_connection; /* a worker may have, since a service was restarted under it */
    bool is_leaving;          /* an instance that has had SIGTERM, and so is sent nothing new */
};

/*
 * program_start launches a program, without waiting for it to be ready. program_attach stands for a
 * server that is already running. `config` must outlive the program, and `extra_env` may be NULL.
 * The caller frees the program.
 */
struct program *program_start(struct world *world, const struct program_config *config,
                              const json_t *extra_env, struct error *error);
struct program *program_attach(struct world *world, const struct program_config *config);

/*
 * Kills it if need be, and launches it again on the same ports. A service is launched as its
 * process was last executed, so whatever its command does first, such as initdb, is not done again.
 */
bool program_restart(struct world *world, struct program *program, struct error *error);

/* Whether it gets ready before the world has slept for so long, as it would behind a held lock. */
bool program_gets_ready(struct world *world, struct program *program, int64_t patience_ms);

/*
 * Waits for up to the `start_timeout`. On failure the error ends with the program's log. It has
 * NOT_READY in its first line if the program is still running.
 */
#define NOT_READY " was not ready "
bool program_await_ready(struct world *world, struct program *program, struct error *error);

bool program_is_alive(const struct program *program);

/* A sentence that says how the program broke its driver's protocol, or NULL. Borrowed. */
const char *program_protocol_error(const struct program *program);

int program_port(const struct program *program);

/* Sets the error to `what`, followed by how the program ended and the end of its log. */
bool program_blame(struct program *program, const char *what, struct error *error);

/* Kills the program if it is still running. */
void program_free(struct program *program);

#endif
