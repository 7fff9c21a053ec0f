/* One long-running member of a world: a service, a worker or an instance of the server. */
#ifndef IDEMRIG_WORLD_MEMBER_H
#define IDEMRIG_WORLD_MEMBER_H

#include "harness/base/list.h"
#include "harness/process/log.h"

struct world;

struct member {
    const json_t *settings; /* its block of the target */
    struct family *family;  /* NULL for a server that we only attach to */
    struct log log;
    struct list ports;
    json_t *values;          /* placeholders: the world's, and its own ports */
    char *origin;            /* "http://127.0.0.1:PORT" */
    struct mcp_stdio *stdio; /* for an instance that speaks MCP that way */
    json_t *mcp_sessions;    /* for one that speaks it over HTTP */

    bool warm; /* has served a write, so that its next takes no first-time steps */
};

/* `extra_env` may be NULL. The caller frees the member. */
struct member *member_start(struct world *world, const char *name, const json_t *settings,
                            const json_t *extra_env, struct error *error);
struct member *member_attach(const struct world *world, const json_t *settings);

/* On failure the error ends with the member's log. */
bool member_await_ready(struct world *world, struct member *member, struct error *error);

bool member_is_alive(const struct member *member);
int member_port(const struct member *member);

/* Sets the error to `what`, followed by how the member ended and the end of its log. */
bool member_blame(struct member *member, const char *what, struct error *error);

/* Kills it first. */
void member_free(struct member *member);

#endif
