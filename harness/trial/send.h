/* Makes attempts: one at a time, or many at one instant. */
#ifndef IDEMRIG_TRIAL_SEND_H
#define IDEMRIG_TRIAL_SEND_H

#include "harness/drivers/message.h"
#include "harness/trial/trial.h"

/* Key K in another form. */
struct key_shape {
    enum { KEY_UNSHAPED, KEY_WITH_ENDING, KEY_OF_LENGTH, KEY_LONGEST, KEY_PROMISED } size;
    int64_t length;        /* for KEY_OF_LENGTH */
    const char *ending;    /* or NULL */
    const char *after_nul; /* unless NULL, a NUL and this follow */
};

/* What to send. Zeroed, it is request A of `write` by the first tenant, under key K. */
struct send_options {
    const char *name;
    const char *route; /* a setting: "refused", "other", "other_query", "guarded" or a shape */
    const char *request;
    const char *key_name;       /* or "none" */
    struct key_shape key_shape; /* in place of a name */
    size_t tenant;
    bool anonymous;
    bool is_rotated; /* the first tenant shows its other credential */
    int64_t padding;
    const char *prefix; /* of the marker */
    bool other_carrier;
    enum style style;
    const json_t *edit; /* a change to the request, as near_misses.h describes; or NULL */
    bool same_instance;
    struct program *instance; /* unless NULL, it goes there whatever is held */
    bool may_wait;            /* leave it pending if it waits, rather than wait with it */
    bool unobserved;          /* its effects do not matter */
    struct fault_point point;
};

/* What goes on the wire for one attempt. All of it is borrowed. */
struct wire {
    const char *route;
    const json_t *key;
    size_t tenant;
    bool anonymous;
    json_t *marker;
    json_t *values;
};

struct attempt *trial_send(struct trial *trial, const struct send_options *options);

/* Only sends it, and says to which instance. That can take no step before the loop turns. */
struct attempt *trial_launch(struct trial *trial, const struct send_options *options,
                             struct program **instance);

/* Sends the request `size` times at one instant, over all instances. */
bool trial_burst(struct trial *trial, const struct send_options *options, size_t size);

/* Counts the effects, and notes how many of them the attempt has added. */
bool trial_count_success(struct trial *trial, struct attempt *attempt);

/* For after an answer: a subject that has not read the clock since a jump cannot have felt it. */
void trial_note_unread_clock(struct trial *trial);

/* Waits for a pending attempt and counts what it did. */
bool trial_await(struct trial *trial, struct attempt *attempt, bool may_wait);

#endif
