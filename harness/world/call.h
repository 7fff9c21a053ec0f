/* The requests and commands that a target file names, started against a world. */
#ifndef IDEMRIG_WORLD_CALL_H
#define IDEMRIG_WORLD_CALL_H

#include "harness/drivers/exchange.h"
#include "harness/drivers/message.h"
#include "harness/world/world.h"

/*
 * call_start starts a call, which is a request to `program` or a command. call_send sends one of
 * the target's writes, which is already filled in. Both return NULL if it cannot be filled in or
 * signed; otherwise the caller frees the exchange. Instances that idemrig started are all addressed
 * by one Host, as shared_host.h describes.
 */
struct exchange *call_start(struct world *world, struct program *program, const json_t *call,
                            const json_t *values, struct error *error);
struct exchange *call_send(struct world *world, struct program *program, struct message *message,
                           struct error *error);

/* Runs a filled-in command to its end, within `limit_ms`. `env` and `input` may be NULL. */
struct exchange *call_command(struct world *world, const char *command, const json_t *env,
                              const struct buffer *input, int64_t limit_ms);

/* Whether it ended with 2xx or exit status 0, and with what its `matches` asks for. */
bool call_succeeded(const json_t *call, const struct answer *answer, struct error *error);

/* Adds what the call's `capture` names to `values`. */
bool call_capture(const json_t *call, const struct answer *answer, json_t *values,
                  struct error *error);

/* Whether the call is a command, as opposed to a request. `call` may be NULL. */
bool call_is_command(const json_t *call);

/* A new object with the placeholders in each of `templates` filled in, or NULL on failure. */
json_t *fill_variables(const json_t *templates, const json_t *values, struct error *error);

/* The same for the `env` of a block of the target. */
json_t *fill_environment(const json_t *settings, const json_t *values, struct error *error);

/* Whether the write is a command that is itself the subject, rather than a client of one. */
bool world_has_no_server(const struct world *world);

#endif
