/* Watches the steps of a world's programs, to trace a request or to bring a fault down on it. */
#ifndef IDEMRIG_FAULTS_INJECTOR_H
#define IDEMRIG_FAULTS_INJECTOR_H

#include "harness/faults/leash.h"
#include "harness/world/world.h"

enum fault {
    FAULT_NONE,
    FAULT_TRACE, /* only record the steps */
    FAULT_HOLD,
    FAULT_KILL,  /* a hold, as far as the injector goes */
    FAULT_POWER, /* likewise */
    FAULT_FAIL,
    FAULT_LOSE,  /* the step takes effect, but its caller hears that it failed */
    FAULT_SHORT, /* a write to a file takes only some of its bytes, and says so */
    FAULTS,
};

/* Such as "hold", as scenarios and results spell them. NULL for the first two. */
const char *fault_name(enum fault fault);

static inline bool fault_kills(enum fault fault)
{
    return fault == FAULT_KILL || fault == FAULT_POWER;
}

/* Whether it lands as a hold. */
static inline bool fault_stops(enum fault fault)
{
    return fault == FAULT_HOLD || fault_kills(fault);
}

/*
 * A job is the work that a write leaves to be done after its request. Its doer is the name of a
 * worker, the names of several that share the work with spaces between them, or this.
 */
#define THE_SERVER "the server"

/* A fault, and the step of a path before which it is to land. */
struct fault_point {
    enum fault fault;
    const struct path *path; /* borrowed; without one, the next step that can fail */
    size_t index;
    bool at_once;      /* without a path: the next step, even an answer */
    bool loosely;      /* as path_advance takes it */
    bool stops_thread; /* even at a call to one of the `slow_stores` */
    bool is_swept;     /* it is one of many, at each of which its case is tried */
    bool is_slow; /* a hold keeps only the request waiting, while the rest of its process runs */
    const char *doer; /* unless NULL, the path is that of the request's job */
};

static inline struct fault_point fault_at(enum fault fault, const struct path *path, size_t index)
{
    return (struct fault_point){.fault = fault, .path = path, .index = index};
}

/* How far one process tree has got along a path. */
struct headway {
    const struct process_tree *tree;
    size_t passed;          /* of the path's steps, the one that the fault landed on included */
    bool has_strayed;       /* since the last of those, it took a step that is not on the path */
    bool may_have_overshot; /* that stray step may have been the one aimed at, under another name */
    int locks;              /* as last counted */
    const char *last_written; /* the file, if the last step was a write */
};

enum { MOST_TAKERS = 16 };

/* How far one request, or its job, has got along the path of its fault. */
struct cursor {
    struct fault_point point;
    const struct process_tree *tree; /* that serves it; NULL once it is no longer followed */
    bool has_answered;               /* that process tree has sent the answer */
    /* All who may take a job poll for it at once, so each is followed by itself. */
    struct headway takers[MOST_TAKERS];
    const struct headway *headway; /* of the one that moved last */
    struct path trace;             /* for FAULT_TRACE */
    bool met_timer_lock;           /* a timer beside the request took or dropped a lock */

    bool has_landed;
    struct path_step step; /* at which the fault lands */
    struct hold *hold;     /* if the fault was a hold or a kill */
    bool awaits_reply;     /* to `step`, which is to be lost */
    int caller_port;       /* of the connection on which that will come */
    struct buffer cut;     /* the bytes of a short write, until its thread takes its next step */
    bool was_finished;     /* that step wrote the rest of them */
};

enum { MARKS = 2, LONGEST_TRACE = 2000 };

struct injector {
    struct world *world;
    const struct path *background; /* borrowed: steps of timers' threads, or NULL */
    json_t *threads;               /* by id: whether a thread has ever done a request's work */
    json_t *timed_trees;           /* by leader: those in which a timer's thread has been seen */
    const json_t *slow_stores;     /* borrowed: a hold at a call to one of these delays the call */
    json_t *old_marks;             /* those that have been written somewhere already, as keys */
    char *marks[MARKS];            /* text that shows a step to be the latest request's */

    bool has_parked;
    bool studies_threads; /* all steps are watched, to find the timers that are too slow to have
                             been met */
    bool is_jumping;      /* so a thread that first shows itself now is a timer's */

    struct cursor cursor; /* of the request that was last aimed at */
    struct list leashes;  /* borrowed: of the attempts that are followed, one for each tree */
    struct list holds;

    const char *outage; /* unless NULL, every call to this destination fails */
    bool has_lag;       /* what one service sends to another is kept back */
    size_t hits;        /* how many steps either of those has met */

    /* An instance that the write's command has been started for, and has not yet sent the write. */
    const struct process_tree *awaits_write;

    const char *gated; /* unless NULL, the workers of this doer are held at their next step */
    const struct process_tree *asked; /* an instance whose steps just now are for our own call */
    size_t marked_job_steps;          /* how often a worker's step has carried a mark */

    /* Set when a program calls the world's `store_left_behind`, unless it is for our own call. */
    bool has_called_out;

    /* Optional. It is shown each step that any program is about to take. */
    void (*tap)(void *context, const struct process_tree *tree, const struct step *step);
    void *tap_context;

    struct path
        *contacts; /* unless NULL, gains a step for all that is called, or written with a mark */
};

void injector_init(struct injector *injector, struct world *world);
void injector_release(struct injector *injector);

/* Shows it the steps of a process tree from now on. */
void injector_watch(struct injector *injector, struct process_tree *tree);

/*
 * For a write that is a command, and a client of that instance. Until it has sent the write, what
 * the instance says to it is a greeting or a handshake, and not the answer.
 */
void injector_watch_client(struct injector *injector, struct process_tree *client,
                           const struct process_tree *instance);

/* The same for the world's workers and services, as they run now. */
void injector_watch_backends(struct injector *injector);

/* Each ends what its field of the injector has begun, and lets go what that has kept back. */
void injector_open_gate(struct injector *injector);
void injector_end_lag(struct injector *injector);

/* Whether the step carries the latest request's key or marker. */
bool injector_sees_mark(const struct injector *injector, const struct step *step);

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

/* Aims at the next request that the program serves, forgetting the last trace and landing. */
void injector_arm(struct injector *injector, const struct program *program,
                  struct fault_point point);
void injector_disarm(struct injector *injector);

/* Cuts the trace of a job down to the steps of the program that took most, and so did the job. */
void injector_keep_busiest(struct injector *injector);

/* Ends a hold, and frees it. Its instance may be dead. */
void injector_let_go(struct injector *injector, struct hold *hold);

const struct process_tree *hold_tree(const struct hold *hold);

/* Whether a hold lets its thread run on, and only keeps the bytes of a call back. */
bool hold_is_delay(const struct hold *hold);

/* Whether the steps of a new request to the instance would be held, or taken for another's. */
bool injector_blocks(const struct injector *injector, const struct program *instance);

#endif
