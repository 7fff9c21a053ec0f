/* Follows one attempt from hold to hold: keeps its trail, and says where it is to stop next. */
#ifndef IDEMRIG_FAULTS_LEASH_H
#define IDEMRIG_FAULTS_LEASH_H

#include "harness/faults/trail.h"

struct leash {
    const struct process_tree *tree; /* that serves the attempt */
    const struct path *plain;        /* a plain write's, which tells lasting names and locks */
    const struct path *idle;         /* the steps that the server takes with no request to serve */
    struct trail trail;
    bool has_answered;
    bool follows_job; /* in this turn, the steps of workers are the attempt's too */
    int job_locks;    /* those that the worker held at its first step, such as one on a pid file */

    struct until until;
    bool stops_at_once; /* in place of that: where its next stretch begins */
    bool stops_thread;  /* as in struct fault_point */

    struct hold *hold;     /* once it has stopped, until that is taken note of */
    struct path_step step; /* at which it last stopped */
    bool is_resuming;      /* that step is about to be shown again */
    bool is_locked;
    bool may_have_locked; /* or unlocked, since its locks were last counted */
};

/* Takes note of the attempt's next step, and says whether it is to be held there. */
bool leash_stops_at(struct leash *leash, const struct step *step, const struct path_step *seen);

#endif
