/*
 * One world and the engine that runs jobs in it. A process has at most one executor, and should
 * have no other children: the executor supervises and reaps them all. It blocks SIGINT, SIGTERM and
 * SIGHUP, and on any of them cuts its job short.
 */
#ifndef IDEMRIG_TRIAL_EXECUTOR_H
#define IDEMRIG_TRIAL_EXECUTOR_H

#include "harness/base/rng.h"
#include "harness/faults/injector.h"
#include "harness/trial/facts.h"

/* Why the present trial has had to be made again so far. See trial_is_worth_repeating. */
struct repeats {
    int misses;
    int interferences;
    int surprises;
    bool tripped_watchdog; /* a jump may have ended an instance, so time now passes more gently */
};

/* The crowds that a world has taken. So much data would slow other trials down. See crowd.h. */
struct crowding {
    bool is_in_the_way; /* so the next trial needs a new world */
    json_t *effects;    /* an array with those of each write that has sent one; or NULL */
    int64_t first_ms;   /* how long the first took */
    int64_t last_ms;
};

struct trial;
struct wire;

/* Changes what is about to go on the wire, without telling the history. */
typedef void tamper(struct trial *trial, struct wire *wire);

/* Is lent a scenario's findings so far, each time that a trial adds to them. */
typedef void finding_listener(void *context, const json_t *findings);

struct executor {
    const struct target *target;
    const json_t *settings; /* of the write that is being checked */
    struct promises promises;
    struct world_options options;
    struct loop *loop;
    struct world *world; /* NULL until a job needs it */
    struct injector injector;
    json_t *captured;      /* by `setup` */
    json_t *setup_runs;    /* when each of its calls last ran, and how far the clock was ahead */
    json_t *weights;       /* how often one effect shows its marker, by effect */
    json_t *shapes;        /* as keys: the series of steps that a search has seen attempts repeat */
    bool absence_was_real; /* a missing effect was waited for once, and never came */
    bool was_disturbed;    /* calls have been failed, so some connections may still be broken */
    bool may_be_spoilt;    /* by an earlier trial, so instances must show that they still work */
    pid_t suspect;         /* the instance that met a fault since any last showed that, or 0 */
    bool met_old_marker;   /* the store holds what an earlier run with this seed wrote */
    bool is_wedged;        /* something hung, so the world must be started again */
    bool is_used_up;       /* the next trial needs a new world, through no fault of this one's */
    bool is_littered;      /* with odd data, so the next job needs one */
    struct crowding crowding;
    bool skips_sleeps; /* see executor_skip_sleeps */

    finding_listener *listener; /* or NULL */
    void *listener_context;

    /* Of the present job. */
    struct facts facts;
    struct rng rng;
    tamper *tamper;       /* while a proof is sought */
    bool fails_fast;      /* a scenario ends at its first finding */
    bool was_misanswered; /* with no call failed, a request got no usable answer */
    int64_t deadline_ms;  /* 0 for none */
    struct repeats repeats;
};

/*
 * Starts nothing yet. `scratch` is an existing folder for this executor alone, which the caller
 * removes. Logs are kept in the existing folder `logs` unless that is NULL. The target outlives the
 * executor.
 */
struct executor *executor_new(const struct target *target, const char *scratch, const char *logs);

/* From now on it checks the write with these settings (target_write_at), in the same world. */
void executor_turn_to(struct executor *executor, const json_t *settings);

/* Keeps the world running until `fd` can be read. False if told to stop meanwhile. */
bool executor_wait_for(struct executor *executor, int fd);

/* From now on, answers and pauses are waited for with world_wait_briskly. */
void executor_skip_sleeps(struct executor *executor);

/*
 * Makes it as good as new, except that its services run on, emptied, for its next world. False if
 * it has none, or cannot be sure that nothing of this world would reach the next. Then free it.
 */
bool executor_keep_services(struct executor *executor);

/* Ends every process that the executor started, and all that those started. */
void executor_free(struct executor *executor);

/* Starts the world, unless one runs that is whole and has the clock that is wanted. */
bool executor_open_world(struct executor *executor, bool with_faketime, struct remark *why);
void executor_close_world(struct executor *executor);

/* False if the world cannot go on, for instance because a service has died. */
bool executor_world_is_whole(const struct executor *executor, struct remark *why);

#endif
