/* Watches the steps of a world's instances, to trace a request or to bring a fault down on it. */
#ifndef IDEMRIG_FAULTS_SABOTEUR_H
#define IDEMRIG_FAULTS_SABOTEUR_H

#include "harness/world/world.h"

enum fault {
    FAULT_NONE,
    FAULT_TRACE, /* only record the steps */
    FAULT_HOLD,
    FAULT_KILL, /* a hold, as far as the saboteur goes */
    FAULT_FAIL,
    FAULT_LOSE, /* the step takes effect, but its caller hears that it failed */
};

struct aim {
    enum fault fault;
    const json_t *path; /* borrowed; without one, the next step that can fail */
    size_t index;
    bool loosely; /* as path_advance takes it */
};

enum { MARKS = 2, LONGEST_TRACE = 2000 };

struct saboteur {
    struct world *world;
    const json_t *background; /* borrowed: the signatures of steps that recur with no request */
    json_t *threads;          /* by id: whether a thread has ever done a request's work */
    char *marks[MARKS];       /* text that shows a step to be the latest request's */

    struct aim aim;
    const struct family *target;
    size_t passed;        /* of the path's steps */
    int locks;            /* as last counted */
    json_t *last_written; /* the file, if the last step was a write */
    json_t *trace;        /* while tracing: the steps, with "locks", "marked" and "thread" added */
    json_t *landed;       /* the step on which the fault came down, or NULL; held, with "process" */

    struct list holds;
    int lost_port;      /* the connection whose next reply is to be lost */
    json_t *lost_call;  /* the step that is waiting for that reply */
    const char *outage; /* unless NULL, every call to this destination fails */
    size_t outage_hits; /* how many did */
    json_t *contacts;   /* unless NULL, gains as keys whatever is called or written with a mark */
};

void saboteur_init(struct saboteur *saboteur, struct world *world);
void saboteur_release(struct saboteur *saboteur);

/* Shows it the steps of a family from now on. */
void saboteur_watch(struct saboteur *saboteur, struct family *family);

/* Either mark may be NULL. */
void saboteur_set_marks(struct saboteur *saboteur, const char *key, const char *marker);

/* Aims at the next request that the instance serves, forgetting the last trace and landing. */
void saboteur_arm(struct saboteur *saboteur, const struct member *instance, struct aim aim);
void saboteur_disarm(struct saboteur *saboteur);

/* Ends the hold that landed on `step`. The instance may be dead. */
void saboteur_let_go(struct saboteur *saboteur, const json_t *step);

/* Whether every further step of the instance would be held. */
bool saboteur_blocks(const struct saboteur *saboteur, const struct member *instance);

#endif
