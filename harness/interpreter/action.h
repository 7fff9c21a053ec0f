/*
 * An action is one line of a scenario, as the interpreter reads it. Its texts are borrowed from
 * the line. docs/scenario-language.md explains each part under the same name.
 */
#ifndef IDEMRIG_INTERPRETER_ACTION_H
#define IDEMRIG_INTERPRETER_ACTION_H

#include "harness/input/verbs.h"
#include "harness/trial/turns.h"

/* How an attempt may end. A set of them has the bit `1U << ending` for each. */
enum ending {
    ENDS_SUCCESS,
    ENDS_RUNS,
    ENDS_REPLAY,
    ENDS_OWN,
    ENDS_SETTLED,
    ENDS_IN_FLIGHT,
    ENDS_REUSED,
    ENDS_INVALID,
    ENDS_REFUSED,
    ENDS_TURNED_AWAY,
    ENDS_ERROR,
    ENDS_DROPPED,
    ENDS_WAITS,
    ENDS_UNKNOWN,
    ENDS_ALIKE,
    ENDS_INTACT,
    ENDS_ANYTHING,
    ENDINGS,
};

/* Where a fault strikes. The first values are the phases themselves, and sets are made as above. */
enum place { PLACE_ANY = PHASES, PLACE_OWN, PLACE_ANCHOR, PLACE_TAKEN_OVER, PLACE_JOB, PLACES };

static inline bool set_has(unsigned set, unsigned member)
{
    return set >> member & 1;
}

/* The set of those `names`, which NULL ends, that are in an array of words. */
unsigned set_of(const json_t *words, const char *const names[]);

/* The words of a set of endings, as a new array. */
json_t *endings_to_json(unsigned set);

struct strike {
    enum fault fault;
    unsigned places;
    unsigned otherwise;
    bool unlocked;
    bool locked;
    bool answered;
    bool cleared; /* only just after a file was made, cut short or removed */
    bool slowly;
};

struct expectation {
    unsigned expect, given, counts, done; /* sets of endings; empty where the clause is absent */
    enum rule rule;
    const char *because;
    const char *says;
    const char *reads;
    const char *same_as;
    const char *more_than;
    const char *like;
    bool checks_marker;
    bool marked;
    const json_t *keeps; /* names of headers */
    const json_t *renews;
};

enum clock_move {
    CLOCK_INSIDE_LEASE,
    CLOCK_PAST_LEASE,
    CLOCK_INSIDE_RETENTION,
    CLOCK_PAST_RETENTION,
    CLOCK_PAST_SWEEP,
    CLOCK_PAST_REDELIVERY,
    CLOCK_YEAR_END,
    CLOCK_BY_DURATION,
};

enum restart { RESTART_NONE, RESTART_ALL, RESTART_PREVIOUS, RESTART_SERVICE, RESTART_POWER };

enum deed {
    EDITOR_CONNECTS,
    EDITOR_CONNECTS_IN_SILENCE,
    EDITOR_ACKNOWLEDGES_AGAIN,
    EDITOR_ACKNOWLEDGES_LATE,
    EDITOR_DISCONNECTS,
};

struct action {
    const json_t *line;
    enum verb verb;
    const char *name; /* what follows the verb, if it is text: an attempt, an editor or a call */
    int64_t number;   /* the same if it is a number, or a duration in milliseconds */

    /* This lacks what depends on the trial: the fault point, and a route or tenant of `each`. */
    struct send_options sends;
    bool each_route;
    bool each_tenant;
    const char *field; /* which side of the present near miss is sent, or NULL */
    bool throughout_lease;
    bool takes_turn; /* it runs an attempt `until` a step or its end */
    int64_t tries;
    struct turn turn;
    struct strike strike;
    struct expectation expects;

    bool failing;          /* `release` */
    enum clock_move clock; /* `clock` */
    bool after_lease;      /* `pin` */
    enum restart restart;  /* `restart` */
    const json_t *env;     /* `restart` */
    bool begins;           /* `outage` and `lag` */
    enum deed does;        /* `editor` */
};

/* The line must have passed the reader of scenarios, and must outlive the action. */
struct action action_compile(const json_t *line);

/* An `until` that stands for each step in turn. */
#define ANY_STEP "any"

/* What it does to the attempt that the action before it has left held. */
enum upset action_upset(const struct action *action, const struct action *before);

bool action_cuts_power(const struct action *action);

/* Whether its fault strikes steps that are traced for it, and not those of a plain write. */
bool action_has_own_path(const struct action *action);

/* Whether its fault stands for many steps, each to be tried in a trial of its own. */
bool action_sweeps(const struct action *action);

#endif
