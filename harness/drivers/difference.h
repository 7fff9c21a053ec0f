/*
 * What differs between two answers or two requests, in words for a finding. Values are masked
 * before they are shortened, so that a cut cannot leave half of a secret.
 */
#ifndef IDEMRIG_DRIVERS_DIFFERENCE_H
#define IDEMRIG_DRIVERS_DIFFERENCE_H

#include "harness/base/text.h"

#include <jansson.h>

/* Zeroed, nothing differs yet. */
struct difference {
    size_t count;        /* of the places that differ */
    struct buffer words; /* for the first few */
    json_t *pointers;    /* an array with the first dozen that are members of a body, or NULL */
};

/* Compares the values at `pointer` in two bodies, member by member. NULL is a missing one. */
void difference_add_values(struct difference *difference, const char *pointer, const json_t *one,
                           const json_t *other);

/* Compares two texts, such as paths. `what` names them. */
void difference_add_texts(struct difference *difference, const char *what, const char *one,
                          const char *other);

/* By their members if both are JSON and any differs; otherwise by their first differing byte. */
void difference_add_bodies(struct difference *difference, const struct buffer *one,
                           const struct buffer *other);

/* Such as `/id was 1, then 2`. Releases the difference, and the caller frees. */
char *difference_take_words(struct difference *difference);
void difference_release(struct difference *difference);

#endif
