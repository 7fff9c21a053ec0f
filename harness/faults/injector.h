/* Watches the steps of a world's instances, to trace a request or to bring a fault down on it. */
#ifndef IDEMRIG_FAULTS_INJECTOR_H
#define IDEMRIG_FAULTS_INJECTOR_H

#include "harness/world/world.h"

enum fault {
    FAULT_NONE,
    FAULT_TRACE, /* only record the steps */
    FAULT_HOLD,
    FAULT_KILL, /* a hold, as far as the injector goes */
    FAULT_FAIL,
    FAULT_LOSE, /* the step takes effect, but its caller hears that it failed */
};

struct fault_point {
    enum fault fault;
    const json_t *path; /* borrowed; without one, the next step that can fail */
    size_t index;
    bool loosely;      /* as path_advance takes it */
    bool stops_thread; /* even at a call to one of the `slow_stores` */
    bool is_swept;     /* it is one of many, at each of which its case is tried */
};

static inline struct fault_point fault_at(enum fault fault, const json_t *path, size_t index)
{
    return (struct fault_point){.fault = fault, .path = path, .index = index};
}

enum { MARKS = 2, LONGEST_TRACE = 2000 };

struct injector {
    struct world *world;
    const json_t *background;  /* borrowed: the signatures of steps that recur with no request */
    json_t *threads;           /* by id: whether a thread has ever done a request's work */
    json_t *timed_trees;       /* by leader: those in which a timer's thread has been seen */
    const json_t *slow_stores; /* borrowed: a hold at a call to one of these delays the call */
    json_t *old_marks;         /* those that have been written somewhere already, as keys */
    char *marks[MARKS];        /* text that shows a step to be the latest request's */

    bool has_parked;

    struct fault_point point;
    const struct process_tree *target;
    size_t passed;          /* of the path's steps, the one that a fault has landed on included */
    bool has_strayed;       /* since the last of those, it took a step that is not on the path */
    bool may_have_overshot; /* that stray step may have been the one aimed at, under another name */
    int locks;              /* as last counted */
    json_t *last_written;   /* the file, if the last step was a write */
    json_t
        *trace; /* while tracing: the steps, with "locks", "marked", "serves" and "thread" added */
    json_t *landed; /* the step on which the fault came down, or NULL; with "process" */

    struct list holds;
    int lost_port;      /* the connection whose next reply is to be lost */
    json_t *lost_call;  /* the step that is waiting for that reply */
    const char *outage; /* unless NULL, every call to this destination fails */
    size_t outage_hits; /* how many did */
    bool cuts_writes;   /* every write to a file takes only a part of its bytes */
    size_t cut_writes;  /* how many did */
    json_t *contacts;   /* unless NULL, gains as keys whatever is called or written with a mark */
};

void injector_init(struct injector *injector, struct world *world);
void injector_release(struct injector *injector);

/* Shows it the steps of a process tree from now on. */
void injector_watch(struct injector *injector, struct process_tree *tree);

/* False while the process tree may have a timer's thread that has not been seen to be one. */
bool injector_knows_timers(const struct injector *injector, const struct process_tree *tree);

/*
 * Keeps the threads of timers asleep until the injector is disarmed, so that the steps and the
 * locks that it sees meanwhile are a request's own.
 */
void injector_park_timers(struct injector *injector);
void injector_unpark_timers(struct injector *injector);

/* Either mark may be NULL. */
void injector_set_marks(struct injector *injector, const char *key, const char *marker);

/* Aims at the next request that the instance serves, forgetting the last trace and landing. */
void injector_arm(struct injector *injector, const struct program *instance,
                  struct fault_point point);
void injector_disarm(struct injector *injector);

/* Ends the hold that landed on `step`. The instance may be dead. */
void injector_let_go(struct injector *injector, const json_t *step);

/* Whether every further step of the instance would be held. */
bool injector_blocks(const struct injector *injector, const struct program *instance);

#endif
