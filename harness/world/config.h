/*
 * The settings that a world is built from, read once from the target. The input layer has already
 * checked them and filled in defaults. Texts and JSON values are borrowed from the target, and
 * commands and variables still hold their placeholders.
 */
#ifndef IDEMRIG_WORLD_CONFIG_H
#define IDEMRIG_WORLD_CONFIG_H

#include "harness/base/list.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* A service, a worker or the server. It has one of `run`, `preset`, `url` and `external`. */
struct program_config {
    const char *name;
    const json_t *settings; /* the whole block, in which a driver looks for its own setting */
    enum { IS_SERVICE, IS_WORKER, IS_SERVER } role;
    const json_t *ready; /* a call that succeeds once the program is ready, or NULL */

    /* A program that idemrig starts. */
    const char *run;
    const json_t *env;   /* an object of strings */
    const json_t *ports; /* an array with the NAME of each {{port.NAME}} */
    bool unprivileged;
    int64_t task_limit; /* 0 for the supervisor's default */
    int64_t instances;  /* of a worker: 1 if no second copy may run beside it */

    /* A service with `use`. It gets its `run` from preset_set_up, as its world starts. */
    const struct preset *preset;
    const char *args; /* shell words, or NULL */
    char *preset_run; /* owned */

    /* A server that is already running. */
    const char *url;

    /* A service that is already running. */
    const char *host; /* or the path of a Unix socket, and then `port` is 0 */
    int64_t port;
    const char *reset; /* a command that empties it, or NULL */
    bool external;
    bool disposable;  /* its data may be spoilt */
    bool holds_times; /* so the rest of the world must keep real time with it */
};

enum { UNSET_SPARES = -1 };

struct world_config {
    struct program_config server;
    struct program_config previous; /* the server's last release, if it has a `run` */
    int64_t instances;
    int64_t spares;           /* or UNSET_SPARES */
    int64_t start_timeout_ms; /* set under `server`, but it holds for services too */
    int64_t timeout_ms;
    int64_t longest_wait_ms; /* for a clock that cannot be moved */

    struct list services; /* of struct program_config, in the target's order */
    struct list workers;  /* likewise */

    const json_t *prepare;    /* an array of commands, or NULL */
    const json_t *may_change; /* an array of paths, or NULL */
    const char *sign;         /* a command, or NULL */
    const json_t *provider;   /* the settings for provider_start, or NULL */
};

/* `settings` is the target's, and must outlive the config. */
void world_config_init(struct world_config *config, const json_t *settings);
void world_config_release(struct world_config *config);

/* What a target's `external` services mean for a run. The names are borrowed from the target. */
struct externals {
    const char *first;      /* NULL if there is none */
    const char *timekeeper; /* the first that holds times, or NULL */
    bool are_disposable;    /* there are some, and each is */
};

struct externals world_config_externals(const struct world_config *config);

#endif
