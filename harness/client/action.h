/* One line of a client scenario, as a struct: which command to run, and how to answer it. */
#ifndef IDEMRIG_CLIENT_ACTION_H
#define IDEMRIG_CLIENT_ACTION_H

#include "harness/input/node.h"

#include <stdbool.h>

/* What a line's `start` names: one of the commands in the target's `client` block. */
enum client_verb { CLIENT_RUN, CLIENT_WITH_KEY, CLIENT_TWO_WRITES, CLIENT_VERB_COUNT };

/* NULL ends both lists. */
struct client_verb_row {
    const char *name;
    const char *required[3]; /* the placeholders by which the command's writes are recognised */
    const char *allowed[8];  /* every placeholder that the command may use */
};

extern const struct client_verb_row client_verbs[CLIENT_VERB_COUNT];

/* How the mock answers one attempt. */
enum reply_kind {
    REPLY_SUCCESS,
    REPLY_ERROR,
    REPLY_REFUSAL,
    REPLY_IN_FLIGHT,
    REPLY_REUSED,
    REPLY_LOST,    /* the connection is closed without an answer */
    REPLY_CUT,     /* half of a success is sent, and then the connection is closed */
    REPLY_SILENCE, /* the connection stays open, and nothing is sent */
};

/* The first kinds are whole HTTP answers, which a target may write out in `client.serves`. */
enum { WHOLE_REPLY_COUNT = REPLY_REUSED + 1 };

/* As scenarios and targets spell it. */
const char *reply_kind_name(enum reply_kind kind);

struct reply {
    enum reply_kind kind;
    int status; /* if not 0, it replaces the usual status of an error or a refusal */
};

/* What a line's `expect` has judged, besides the rules that always apply. */
enum client_check { CHECK_NOTHING, CHECK_KEY, CHECK_OWN_KEY, CHECK_RETRIES, CHECK_ON_IN_FLIGHT };

struct client_action {
    const json_t *source; /* the line itself, by which mutation reports name an expectation */
    enum client_verb verb;
    bool same_text;        /* the write has the marker of the write before it */
    struct reply *replies; /* one for each attempt; the last repeats */
    size_t reply_count;
    enum client_check check;
};

/* The lines of one case, as a new array. */
json_t *client_read_actions(struct node block);

/* Compiles a line that has passed the schema, and that must outlive the action. */
struct client_action client_action_read(const json_t *line);
void client_action_release(struct client_action *action);

#endif
