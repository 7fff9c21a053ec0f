/* What holds for every request that `init` sends to an API, and how a candidate for a write is
 * sent. */
#ifndef IDEMRIG_RUNNER_INIT_API_CLIENT_H
#define IDEMRIG_RUNNER_INIT_API_CLIENT_H

#include "harness/base/rng.h"
#include "runner/init/sandbox.h"
#include "runner/openapi/key_places.h"
#include "runner/openapi/security.h"

struct api_client {
    const struct api *api;
    struct security security;
    struct sandbox *sandbox; /* NULL if the server does not start; the first guesses then stand */
    const char *base;        /* the path under which the server has its routes */
    const char *usual_key_header; /* for operations that declare no key; or NULL. Interned. */
    json_t *silent_reads;         /* as keys: the names of GETs that gave no answer */
    struct rng rng;
};

/* One way to fill in an operation's request. It owns its parts, and borrows the rest. */
struct candidate {
    const struct api_request *request;
    const struct sample *sample;
    json_t *parts;
    struct key_place key;
};

/* Chooses among the file's base paths by asking the server. */
void client_find_base(struct api_client *client);

/* What is sent for a credential whose variable is not exported. A test server may take any. */
#define STAND_IN "idemrig-stand-in"

/* `values`, which may be NULL, with the stand-ins. A new object. */
json_t *client_values(const struct api_client *client, const json_t *values);

/* sandbox_ask with those values. */
struct sandbox_answer client_ask(struct api_client *client, const json_t *call,
                                 const json_t *values);

/* The candidate as a new call, with {{key}} in its key's place. */
json_t *client_render(const struct api_client *client, const struct candidate *candidate);

/* Gives `values` a new {{key}} and {{op.uuid}}, which makes the next request a new operation. */
void client_begin_operation(struct api_client *client, json_t *values);

/* Sends the candidate, and gives the status. `said` may be NULL; it gets the answer in words. */
int client_send(struct api_client *client, const struct candidate *candidate, const json_t *values,
                struct error *said);

/* The same as a new operation. True if it succeeds. */
bool client_send_anew(struct api_client *client, const struct candidate *candidate, json_t *values,
                      struct error *said);

#endif
