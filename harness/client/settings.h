/* The settings of a target with a `client` block. */
#ifndef IDEMRIG_CLIENT_SETTINGS_H
#define IDEMRIG_CLIENT_SETTINGS_H

#include "harness/client/action.h"

#include <stdint.h>

/* Where a request carries its key. One of the first three is set. */
struct client_key_place {
    const char *header;
    const char *json; /* a pointer into the body */
    const char *form; /* the name of a form field */
    const char *name; /* the place, for messages */
    bool quoted;      /* the key must be in double quotes */
};

/* What a client must do when it is told that its write is in flight. */
enum on_in_flight { IN_FLIGHT_EITHER, IN_FLIGHT_RETRY, IN_FLIGHT_STOP };

/* Its pointers are borrowed from the target. */
struct client_settings {
    const json_t *commands[CLIENT_VERB_COUNT]; /* templates; NULL for one that the target lacks */
    const json_t *serves[WHOLE_REPLY_COUNT];   /* canned answers; NULL for a class that is off */
    bool reports_outcome;                      /* exit status 0 means that the write was applied */
    int64_t refusal_exit;                      /* the exit status that means "refused", or 0 */

    /* From the profile. */
    struct client_key_place key;
    int64_t longest_key; /* or 0 */
    bool compares_bytes; /* a retry must repeat the body's bytes, and not only its values */
    int least_retries;
    int most_retries;
    enum on_in_flight on_in_flight;
};

/* Checks a target file and adds to `settings`. It is the `read_target` of this kind. */
void client_read_target(struct node target, json_t *settings);

/* Compiles the settings that client_read_target made. */
struct client_settings client_settings_read(const json_t *settings);

#endif
