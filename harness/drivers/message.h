/* A request from the target file, filled in and ready for the wire. */
#ifndef IDEMRIG_DRIVERS_MESSAGE_H
#define IDEMRIG_DRIVERS_MESSAGE_H

#include "harness/base/error.h"

#include <jansson.h>

/* Ways of writing the same request that must not change what it means. */
enum style { STYLE_PLAIN, STYLE_REORDERED, STYLE_SPACED, STYLE_TRACED };

struct message_options {
    const json_t *key;     /* a string, which may hold a NUL; or NULL */
    const json_t *carrier; /* where the key travels: the target's `key` or `other_key` */
    enum style style;
    bool anonymous; /* leave out every credential, as anonymous.h says */
};

struct message {
    char *command; /* for a write that is one. It then has no method, path or headers. */
    char *key;     /* or NULL */
    char *method;
    char *path;
    json_t *headers; /* a value may hold a NUL, or be an array with a string for each line */
    struct buffer body;
    json_int_t call_id; /* of a tool call, new for each message; else 0 */
    const char *tool;   /* the tool's name, borrowed from the request; else NULL */
    bool has_body;
    bool is_anonymous; /* has no credentials, so it must not be signed either */
    bool holds_back;   /* keep the last byte until the exchange's send_rest */
};

/*
 * Fills the placeholders of `request` (see request.h) from `values`. `options` may be NULL. Release
 * the message whether or not this succeeds.
 */
bool message_init(struct message *message, const json_t *request, const json_t *values,
                  const struct message_options *options, struct error *error);
void message_release(struct message *message);

/* A `call_id`: never 0, and never the same twice. */
json_int_t message_new_call_id(void);

/* Replaces any header of that name, whatever its case. Steals `value`. */
void message_set_header(struct message *message, const char *name, json_t *value);

/* The path and query of a link, be it a whole URL or relative to `base`; NULL if it is neither. */
char *link_to_path(const char *link, const char *base);

#endif
