/*
 * One run through a scenario's steps, with fresh keys and markers: the verbs from which scripts
 * and discoveries are made. Each verb returns false or NULL once the trial cannot go on, and its
 * `state` then says why. Only the engine includes this file.
 */
#ifndef IDEMRIG_ENGINE_TRIAL_H
#define IDEMRIG_ENGINE_TRIAL_H

#include "harness/base/rng.h"
#include "harness/drivers/message.h"
#include "harness/engine/facts.h"
#include "harness/faults/injector.h"
#include "harness/judge/expectations.h"
#include "harness/judge/remark.h"
#include "harness/judge/rules.h"

/* Why the present trial has had to be made again so far. See trial_is_worth_repeating. */
struct repeats {
    int misses;
    int interferences;
    int surprises;
};

struct executor {
    const struct target *target;
    const json_t *settings;
    struct world_options options;
    struct loop *loop;
    struct world *world; /* NULL until a job needs it */
    struct injector injector;
    json_t *captured;      /* by `setup` */
    json_t *setup_runs;    /* when each of its calls last ran, and how far the clock was ahead */
    json_t *weights;       /* how often one effect shows its marker, by effect */
    bool absence_was_real; /* a missing effect was waited for once, and never came */
    bool was_disturbed;    /* calls have been failed, so some connections may still be broken */
    bool may_be_spoilt;    /* by an earlier trial, so instances must show that they still work */
    bool met_old_marker;   /* the store holds what an earlier run with this seed wrote */
    bool is_wedged;        /* something hung, so the world must be started again */
    bool skips_sleeps;     /* see executor_skip_sleeps */

    /* Of the present job. */
    json_t *facts;
    struct rng rng;
    const struct tamper *tamper; /* while a proof is sought */
    bool fails_fast;             /* a scenario ends at its first finding */
    bool was_misanswered;        /* with no call failed, a request got no usable answer */
    int64_t deadline_ms;         /* 0 for none */
    struct repeats repeats;
};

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

struct trial {
    struct executor *executor;
    struct history history;
    struct list findings; /* from expectations; trial_finish puts the rules' before them */
    json_t *expectations; /* see judge/expectations.h */
    enum trial_state state;
    struct remark why; /* it has stopped */

    json_t *values;  /* {{trial.uuid}}, and what `before_each` captured */
    json_t *keys;    /* by name */
    json_t *markers; /* by request name */
    struct list counters;
    moment counted;      /* when they were last read */
    bool met_old_marker; /* the first marker was in the data before it was sent */
    struct list holds;
    struct list editors;
    const struct program *last_instance;
    const json_t *last_step; /* of a scenario: the one at which the trial ended */
    char *where;             /* the first fault, in words */
    char *place;        /* the same without the step's name, so that it is the same in every run */
    long swept_at;      /* the step on which the swept fault landed, or NO_INDEX */
    int landings;       /* how many faults landed */
    bool broke_calls;   /* a call was failed, so errors are to be expected for a while */
    bool broke_answer;  /* and that call was the answer */
    bool has_failure;   /* a call was failed, or the caller or the provider let the server down */
    bool may_have_lost; /* a write: there was a kill or a release since effects were last counted */
    bool has_race;      /* attempts ran side by side, in an order that we did not choose */
    bool jumped;
    bool clock_unread; /* after some jump */
    bool is_ending;
    bool is_in_call; /* one of the scenario's own, which is waited for in full even beside a hold */
    bool is_aside;
    int64_t idle_ms; /* how long everything slept during the last wait */
    int64_t pin_ms;  /* the whole second from which pinned times count */
};

#define SHAPE_ROUTE "shape " /* and then the shape's name */

/* What to send. Zeroed, it is request A of `write` by the first tenant, under key K. */
struct send_options {
    const char *name;
    const char *route; /* a setting: "refused", "other", "other_query", "guarded" or a shape */
    const char *request;
    const char *key_name;    /* or "none" */
    const json_t *key_shape; /* in place of a name: a `length` and an `ending` */
    size_t tenant;
    bool anonymous;
    bool is_rotated; /* the first tenant shows its other credential */
    size_t padding;
    const char *prefix; /* of the marker */
    bool other_carrier;
    enum style style;
    bool same_instance;
    bool may_wait;   /* leave it pending if it waits, rather than wait with it */
    bool unobserved; /* its effects do not matter */
    struct fault_point point;
};

/* What goes on the wire for an order. All of it is borrowed. */
struct wire {
    const char *route;
    const json_t *key;
    size_t tenant;
    bool anonymous;
    json_t *marker;
    json_t *values;
};

/* trial.c */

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

/*
 * Whether the trial's fault should be injected again, in a new trial, because it did not land as
 * aimed. `is_surprise` says that it ended otherwise than the map of steps suggests. A trial with a
 * finding is never repeated. Keeps count in the executor, so call it once for each trial.
 */
bool trial_is_worth_repeating(const struct trial *trial, bool is_surprise);

/* What the repeats so far have changed: each doubles our patience, up to a limit. */
int64_t executor_stretch_ms(const struct executor *executor, int64_t ms);
bool executor_aims_loosely(const struct executor *executor);
bool executor_avoids_interference(const struct executor *executor);

/* A trial beside `trial`, for writes that are no part of its history. */
void trial_init_aside(struct trial *aside, const struct trial *trial);

/* worlds.c */

/* Starts the world, unless one runs that is whole and has the clock that is wanted. */
bool executor_open_world(struct executor *executor, bool with_faketime, struct remark *why);
void executor_close_world(struct executor *executor);

/* False if the world cannot go on, for instance because a service has died. */
bool executor_world_is_whole(const struct executor *executor, struct remark *why);

/* availability.c */

/* Notes each instance that has died without our killing it: as a finding, if we provoked that. */
void trial_notice_crashes(struct trial *trial);

/*
 * Deals with a wait that has timed out. True if it has ended after all, once the server was given
 * its restart or more time. Otherwise the trial stops, with a finding if we provoked the hang.
 */
bool trial_outlast_hang(struct trial *trial, struct wait wait);

/* Gives up on a subject that has not answered in time, whose world is then started again. */
bool trial_stop_as_hung(struct trial *trial);

/* instances.c */

/* Replaces the dead until `instances` are up. */
bool trial_fill(struct trial *trial, size_t instances);

/*
 * The same, with logins and `before_each` done. With `warm`, and after any trial that may have
 * done harm, the instances must show that they work. What does not is replaced: first the
 * instance, then the whole world.
 */
bool trial_prepare_instances(struct trial *trial, size_t instances, bool warm);

/* Makes the instances that this trial may have harmed show, before the next, that they work. */
void trial_suspect_instances(const struct trial *trial);

/* An instance that is free to serve; `fresh` prefers one other than the last attempt's. */
struct program *trial_choose_instance(struct trial *trial, bool fresh);

/* waits.c */

/* Stalls only if something is held or `may_stall`. Stops the trial on a time-out. */
enum waited trial_wait(struct trial *trial, bool (*is_done)(void *), void *context, bool may_stall);

/* Waits for the whole `timeout`, even beside a hold, and leaves a time-out to the caller. */
enum waited trial_wait_in_full(struct trial *trial, bool (*is_done)(void *), void *context);

/* Lets the subject have this much time. */
void trial_pause(const struct trial *trial, int64_t ms);

/* Whether every attempt has its answer. Suits trial_wait. */
bool trial_is_answered(void *context);

/* Waits for every attempt's answer. */
bool trial_await_all(struct trial *trial);

/* Lets the subject finish what follows an answer, and records the answers that have come. */
void trial_settle(struct trial *trial);

/* The same for a request whose answer will not tell us that it has ended. */
void trial_let_finish(struct trial *trial);

/* session.c */

/* Runs `setup` if it has not run, or its logins if a jump may have outlived them. */
bool session_refresh(struct trial *trial);

/* On whose behalf a call is made. Zeroed, it is the first tenant's. */
struct call_context {
    size_t tenant;
    json_t *values; /* an operation's placeholders, or NULL */
};

/* The placeholders for a call to `instance`, as a new object. */
json_t *session_values(struct trial *trial, const struct program *instance,
                       struct call_context context);

/* Waits for a call's answer, which the caller frees. NULL as well if it stalled behind a hold. */
struct exchange *session_ask(struct trial *trial, const json_t *call, struct call_context context);

/* Gives the first tenant its other credential in those placeholders. */
void session_rotate(const struct trial *trial, json_t *values);

/* Runs calls that must succeed, adding what they capture to `captures`. */
bool session_run(struct trial *trial, const char *setting, const json_t *calls,
                 struct call_context context, json_t *captures);

/* operation.c */

/* The operation of which such a request is an attempt, which may be new. */
struct operation *operation_for(struct trial *trial, const struct send_options *options);

/* A route's request as a new reference, and the effects that observe it or NULL. */
json_t *route_request(const json_t *settings, const char *route);
const json_t *route_effects(const json_t *settings, const char *route);

/* Borrowed. */
json_t *trial_marker(struct trial *trial, const char *request);

/* send.c */
struct attempt *trial_send(struct trial *trial, const struct send_options *options);

/* Sends the request `size` times at one instant, over all instances. */
bool trial_burst(struct trial *trial, const struct send_options *options, size_t size);

/* Waits for a pending attempt and counts what it did. */
bool trial_await(struct trial *trial, struct attempt *attempt, bool may_wait);

/* holds.c */

/* Waits for the aimed fault to land on the attempt, and then kills if that was the aim. */
bool trial_land(struct trial *trial, struct attempt *attempt, struct program *instance,
                struct fault_point point);

/* Releases a held attempt, failing its next write if asked, and waits for its answer. */
bool trial_let_go(struct trial *trial, struct attempt *attempt, bool fail_write);

/* Releases all that is held, without waiting. */
void trial_let_all_go(struct trial *trial);

/*
 * Whether a rival that waits would do so beside any slow request. If not, it only waits because we
 * hold a thread of the one process that could serve it, and the trial stops as untried.
 */
bool trial_wait_is_genuine(struct trial *trial);

/* Stops the trial because `who` is waiting for a held request. */
bool trial_yield_to(struct trial *trial, const char *who);

/* Whether a held request is known to hold a file lock. */
bool trial_holds_lock(const struct trial *trial);

/* jumps.c */
bool trial_jump(struct trial *trial, int64_t ms, const char *meaning);
bool trial_jump_to_new_year(struct trial *trial, int64_t ms_before);
bool trial_pin(struct trial *trial, int64_t ms_after_second);

/* Lets `ms` pass for the server's timers, by a jump where that is possible. */
void executor_let_time_pass(struct executor *executor, int64_t ms);

/* tally.c */

/* Notes that the operation is about to be attempted with this marker. */
bool tally_open(struct trial *trial, struct operation *operation, const json_t *marker);

/* Counts every operation's effects. Held locks and injected failures may leave them uncounted. */
bool tally_count(struct trial *trial);

/* Counts afresh from here, because the scenario itself removed effects. */
bool tally_rebase(struct trial *trial);

/* Whether each of the operation's effects showed as exactly one; else `effect` names one. */
bool tally_is_exactly_one(const struct trial *trial, const struct operation *operation,
                          const char **effect, double *seen);
void tally_release(struct trial *trial);

/* effects.c */

/* Waits until `settle` says that no job is left. False as well if a hold keeps one from ending. */
bool effects_settle(struct trial *trial);

/* Adds all pages of an effect's data to `data`. False as well if it cannot be read just now. */
bool effects_fetch(struct trial *trial, const json_t *effect, struct call_context context,
                   struct buffer *data);

#endif
