/* One line of a store scenario, as a struct, and the table of the verbs that a line may have. */
#ifndef IDEMRIG_STORE_ACTION_H
#define IDEMRIG_STORE_ACTION_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* Every verb but the last is a function of store.h. */
enum store_verb {
    STORE_CLAIM,
    STORE_LOOK_UP,
    STORE_COMPLETE,
    STORE_RELEASE,
    STORE_RECORD_UNKNOWN,
    STORE_SWEEP,
    STORE_PURGE,
    STORE_BEGIN,
    STORE_COMMIT,
    STORE_ROLLBACK,
    STORE_CLOCK,
};

/* The arguments of a function of store.h, as bits. */
enum store_argument {
    TAKES_KEY = 1 << 0,
    TAKES_REQUEST_HASH = 1 << 1,
    TAKES_TOKEN = 1 << 2,
    TAKES_WORKSPACE = 1 << 3,
    TAKES_NOW = 1 << 4,
    TAKES_ANSWER = 1 << 5,
    TAKES_NOTE = 1 << 6,
};

/* What a call gave: a key's state, or else a result. They are bits, so that they can form a set. */
enum store_outcome {
    GAVE_INVALID = 0, /* a value that is in neither enum of store.h */
    GAVE_FREE = 1 << 0,
    GAVE_CLAIMED = 1 << 1,
    GAVE_IN_FLIGHT = 1 << 2,
    GAVE_DONE = 1 << 3,
    GAVE_UNKNOWN = 1 << 4,
    GAVE_REUSED = 1 << 5,
    GAVE_OK = 1 << 6,
    GAVE_LOST = 1 << 7,
    GAVE_FAILED = 1 << 8,
};

struct store_verb_row {
    const char *name;         /* in a scenario, and as the protocol's "op" */
    unsigned arguments;       /* a set of enum store_argument */
    const char *options;      /* the other keys that its line may have, with spaces between */
    unsigned outcomes;        /* the set from which `expect` may choose */
    enum store_outcome usual; /* what a line without `expect` expects; 0 if it must have one */
};

/* Indexed by enum store_verb. */
extern const struct store_verb_row store_verbs[STORE_CLOCK + 1];

enum store_span { SPAN_FIXED, SPAN_LEASE, SPAN_RETENTION };
enum answer_shape { SHAPE_PLAIN, SHAPE_EMPTY, SHAPE_BINARY, SHAPE_LARGE };

/* Its pointers are borrowed from `source`. An option that the line leaves out is NULL or 0. */
struct store_action {
    const json_t *source; /* the line itself, by which mutation reports name an expectation */
    enum store_verb verb;
    const char *actor; /* NULL for `clock` */

    /* The call's arguments. */
    const char *workspace;
    const char *user;
    const char *key;
    int64_t padding;   /* how many bytes to put before the key */
    int64_t request;   /* different numbers give different request hashes */
    const char *token; /* the actor whose token is used, if not the action's own */
    bool forges_token;
    const char *answer; /* the name of `shape` */
    enum answer_shape shape;

    /* What the call must give. */
    const json_t *expect;  /* one word or a list, kept for messages */
    unsigned expected;     /* the same as a set of enum store_outcome, or else the verb's usual */
    const char *from;      /* the actor whose answer or note must come back */
    const char *rule;      /* the rule that another outcome breaks */
    const char *otherwise; /* what another outcome would mean */

    /* `clock` moves time on by a span, minus `less`. The texts are kept for the timeline. */
    const char *clock;
    const char *less;
    enum store_span span;
    int64_t fixed_ms; /* for SPAN_FIXED */
    int64_t less_ms;
};

/* Compiles a line that has passed the schema. False if it has no verb. */
bool store_action_read(const json_t *line, struct store_action *action);

/* For the timeline, as in "claim  key K  request 2". The caller frees. */
char *store_action_describe(const struct store_action *action);

/* What the action expects, as in "done or unknown". The caller frees. */
char *store_action_describe_expected(const struct store_action *action);

const char *store_outcome_name(enum store_outcome outcome);

/* GAVE_INVALID if no outcome has that name. */
enum store_outcome store_outcome_named(const char *name);

#endif
