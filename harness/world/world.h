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

/* How instances are started. Zeroed, it is as the target's `server` says. */
struct release {
    bool is_previous;
    const json_t *env; /* borrowed: more variables, or NULL */
};

struct world {
    const struct target *target;
    struct world_config config;
    const json_t *server; /* the target's block */
    struct loop *loop;
    struct http *http;
    int64_t timeout_ms; /* for any one request or command */
    char *dir;
    const char *logs;
    struct transcript transcript; /* of the instances and the workers */
    json_t *values;               /* {{dir}}, and each service's host, port and URL */

    struct list services;      /* of struct program */
    struct list workers;       /* likewise; any copies come last */
    struct provider *provider; /* if the target asks us to play one */
    struct list instances;
    size_t instances_wanted; /* the target's `server.instances` */
    struct release release;  /* that instances are started from */
    bool has_spinner;        /* a program never sleeps */
    bool is_booting;         /* its first instance is starting */
    bool is_vacant;          /* see world_vacate */
    bool has_run_scripts;    /* that brought faults or jumps */
    int schedules;           /* that a search has played in it */
    int64_t boot_ms;         /* how long the first instance took to be ready */
    int64_t boot_idle_ms;    /* how much of that everything slept through */
    int64_t cores;           /* that it has to itself just now */
    int64_t patience_ms;     /* as in its options */

    enum clock_kind clock;
    /* An `external` service that no jump reaches, but that is said to hold no times; or NULL. */
    const char *store_left_behind;
    struct faketime *faketime;
    int64_t ahead_ms;
    int64_t pinned_ms;
};

struct world_options {
    const char *scratch; /* the world's folder is made in here */
    const char *logs;    /* a folder, or NULL */
    bool with_faketime;
    /* How long its first instance may sleep without being ready; 0 for the `start_timeout`. */
    int64_t patience_ms;
    struct release release; /* of its first instances */
};

/*
 * Starts the services, `prepare`, one instance and the workers, on the real clock. All arguments
 * outlive the world, and a loop has one world at a time.
 */
struct world *world_start(struct loop *loop, const struct target *target,
                          const struct world_options *options, struct error *error);
void world_free(struct world *world);

/*
 * Ends all but the services, empties those, and removes all other files from the world's folder.
 * world_reopen then starts the rest again, as world_start did. The clock stays where it is. If
 * either fails, the world can only be freed.
 */
bool world_vacate(struct world *world);
bool world_reopen(struct world *world, struct error *error);

bool world_is_attached(const struct world *world);

bool world_has_dead_instance(const struct world *world);

/* As world_config_externals, for those who have no world. */
struct externals target_externals(const struct target *target);

/*
 * Replaces dead instances until `wanted` are up; a single-instance server never gets more than one.
 * Spares start at the same time, so that the next kill need not wait for a boot. Call it only
 * between trials or with nothing held: a starting server may take locks or tidy up.
 */
bool world_fill(struct world *world, size_t wanted, struct error *error);

/* Launches one more instance, whatever else goes on, and does not wait for it. NULL on failure. */
struct program *world_add_instance(struct world *world, struct error *error);

/* Kills every instance and starts `wanted` again, from that release from now on. */
bool world_restart(struct world *world, size_t wanted, struct release release, struct error *error);

/* Kills a service if need be, starts it again on its data, and waits until it is ready. */
bool world_restart_service(struct world *world, struct program *service, struct error *error);

/* The service, worker or instance that runs as this process tree, or NULL. */
struct program *world_find_program(const struct world *world, const struct process_tree *tree);

/* The service of that name that idemrig started, or NULL. */
struct program *world_find_service(const struct world *world, const char *name);

/* Whether one of its services has connected to another, as a replica does. */
bool world_has_linked_services(const struct world *world);

/*
 * Whether the world can still be used. It cannot if a service or a worker has died, an instance has
 * broken its protocol, a program has passed its `task_limit`, or the guard has a verdict (guard.h).
 * The error then says which.
 */
bool world_is_whole(const struct world *world, struct error *error);

#endif
