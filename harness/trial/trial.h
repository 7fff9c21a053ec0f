/*
 * One run through a list of actions, with fresh keys and markers. The other headers of this folder
 * say what a trial can do. Each such function returns false or NULL once the trial cannot go on,
 * and its `state` then says why.
 */
#ifndef IDEMRIG_TRIAL_TRIAL_H
#define IDEMRIG_TRIAL_TRIAL_H

#include "harness/judge/expectations.h"
#include "harness/judge/rules.h"
#include "harness/trial/executor.h"

enum trial_state {
    TRIAL_RUNNING,
    TRIAL_DONE,       /* it has seen enough */
    TRIAL_WAITED,     /* a rival waited for a held request, so all were let go */
    TRIAL_MISSED,     /* the fault did not land */
    TRIAL_INTERFERED, /* it landed while other work of the server had a lock */
    TRIAL_UNTRIED,    /* the case could not be played to its end at this step; it may at another */
    TRIAL_UNCOUNTED,  /* it landed, but not on what the scenario is about */
    TRIAL_INAPPLICABLE, /* the case does not fit this subject */
    TRIAL_INCONCLUSIVE,
};

/* How the jobs of a trial's writes have fared. See jobs.h. */
struct jobs {
    bool were_struck;    /* or their store was */
    bool owe_recovery;   /* from that, before effects are next counted */
    bool are_given_up;   /* they will never settle, so effects are counted as they are */
    bool are_taken_over; /* a second worker has done the one that is held */
    int worker_restarts; /* after a worker ended by itself */
};

/* See power.h. */
struct power {
    struct disk *disk; /* until the cut */
    size_t loss;       /* the one to bring about */
    size_t losses;     /* how many there were to choose from */
};

struct trial {
    struct executor *executor;
    struct history history;
    struct list findings; /* from expectations; trial_finish puts the rules' before them */
    json_t *expectations; /* see judge/expectations.h */
    json_t *habits;       /* see judge/habits.h; NULL until it is finished */
    enum trial_state state;
    struct remark why; /* it has stopped */

    json_t *values;  /* {{trial.uuid}}, and what `before_each` captured */
    json_t *keys;    /* by name */
    json_t *markers; /* by request name */
    struct list counters;
    moment counted;      /* when they were last read */
    bool met_old_marker; /* the first marker was in the data before it was sent */
    struct list holds;
    struct list feigned_kills;      /* see feigned_kills.h */
    struct list followed;           /* see turns.h */
    const struct followed *strayed; /* the one that never came to the step that its turn named */
    struct list editors;
    struct jobs jobs;
    struct power power;
    size_t instances; /* that it began with */
    const struct program *last_instance;
    int asked;        /* the process id of the instance that session_ask last chose, or 0 */
    char *where;      /* the first fault, in words */
    char *place;      /* the same without the step's name, so that it is the same in every run */
    enum phase phase; /* in which it landed */
    long swept_at;    /* the step on which the swept fault landed, or NO_INDEX */
    int landings;     /* how many faults landed */
    bool broke_calls; /* a call was failed, so errors are to be expected for a while */
    bool may_have_broken_timer; /* that call could not be told from a timer's */
    bool broke_answer;          /* and that call was the answer */
    bool has_failure;  /* a call was failed, or the caller or the provider let the server down */
    bool lost_a_store; /* a disk or a service has failed, so an instance may need a restart */
    bool may_crash; /* a service went away, or a request was odd, and ending over that is no finding
                     */
    bool is_about_loss; /* so it ends as soon as a write is seen to be lost, before a retry can make
                           it */
    bool has_restarted; /* the server has had the one restart that it gets before it is blamed */
    bool may_have_lost; /* a write: there was a kill or a release since effects were last counted */
    bool has_race;      /* attempts ran side by side, in an order that we did not choose */
    bool jumped;
    bool clock_unread; /* after some jump */
    bool ended_well;   /* its own last answer shows that the instances still work */
    bool is_void;      /* its fault turned out to be unfair, so the rules do not judge it */
    bool may_feign_kills;
    bool met_feigned_kill; /* something has come up that a real one would not have allowed */
    bool is_ending;
    bool is_in_call; /* one of the scenario's own, which is waited for in full even beside a hold */
    bool is_aside;
    int64_t idle_ms; /* how long everything slept during the last wait */
    int64_t pin_ms;  /* the whole second from which pinned times count */
};

/* Has `instances` up and, for a trial with faults, warm. Release the trial either way. */
bool trial_begin(struct trial *trial, struct executor *executor, size_t instances, bool warm);

/* Lets everything go, counts for the last time and judges the history. */
void trial_finish(struct trial *trial);
void trial_release(struct trial *trial);

/*
 * These always return false. The first reason stands, except that inconclusive overrides.
 * trial_give_up stops as inapplicable or as inconclusive, whichever the code means; `advice` may be
 * NULL.
 */
bool trial_stop(struct trial *trial, enum trial_state state, const char *format, ...)
    PRINTF_LIKE(3);
bool trial_give_up(struct trial *trial, enum code code, const char *advice, const char *format, ...)
    PRINTF_LIKE(4);
bool trial_stop_with(struct trial *trial, enum trial_state state, const struct remark *why);

/* Gives up with the error's text. */
bool trial_abandon(struct trial *trial, enum code code, const struct error *error);

/* A trial beside `trial`, for writes that are no part of its history. */
void trial_init_aside(struct trial *aside, const struct trial *trial);

#endif
