/*
 * A world is a target's services, workers and server instances, their folder, and one clock that
 * only goes forward. Kills, holds and jumps touch all of it, so it runs one trial at a time.
 */
#ifndef IDEMRIG_WORLD_WORLD_H
#define IDEMRIG_WORLD_WORLD_H

#include "harness/input/target.h"
#include "harness/world/config.h"
#include "harness/world/program.h"
#include "harness/world/time.h"

struct world {
    const struct target *target;
    struct world_config config;
    const json_t *server; /* the target's block */
    struct loop *loop;
    struct http *http;
    int64_t timeout_ms; /* for any one request or command */
    char *dir;
    const char *logs;
    json_t *values; /* {{dir}}, and each service's host and port */

    struct list services;      /* of struct program: the services, and then the workers */
    struct provider *provider; /* if the target asks us to play one */
    struct list instances;
    size_t instances_wanted;    /* the target's `server.instances` */
    const json_t *instance_env; /* what world_restart added */
    bool has_lost_instance;
    bool has_run_scripts; /* that brought faults or jumps */
    int schedules;        /* that a search has played in it */
    int64_t boot_ms;      /* how long the first instance took to be ready */

    enum clock_kind clock;
    struct faketime *faketime;
    int64_t ahead_ms;
    int64_t pinned_ms;
};

struct world_options {
    const char *scratch; /* the world's folder is made in here */
    const char *logs;    /* a folder, or NULL */
    bool with_faketime;
};

/*
 * Starts the services, `prepare`, one instance and the workers, on the real clock. All arguments
 * outlive the world, and a loop has one world at a time.
 */
struct world *world_start(struct loop *loop, const struct target *target,
                          const struct world_options *options, struct error *error);
void world_free(struct world *world);

bool world_is_attached(const struct world *world);

/* The name of a service that the target declares `external`, or NULL. */
const char *target_external_service(const struct target *target);

/*
 * Replaces dead instances until `wanted` are up; a single-instance server never gets more than one.
 * Spares start at the same time, so that the next kill need not wait for a boot. Call it only
 * between trials or with nothing held: a starting server may take locks or tidy up.
 */
bool world_fill(struct world *world, size_t wanted, struct error *error);

/* Kills every instance and starts `wanted` again, with `env` (borrowed, or NULL) from now on. */
bool world_restart(struct world *world, size_t wanted, const json_t *env, struct error *error);

/*
 * Whether the world can still be used. It cannot if a service or a worker has died, an instance has
 * broken its protocol, a program has passed its `task_limit`, or the guard has a verdict (guard.h).
 * The error then says which.
 */
bool world_is_whole(const struct world *world, struct error *error);

#endif
