/* Where in a request (request.h) a marker may stand, and which values may have to be unique. */
#ifndef IDEMRIG_RUNNER_OPENAPI_MARKER_PLACES_H
#define IDEMRIG_RUNNER_OPENAPI_MARKER_PLACES_H

#include "harness/base/rng.h"
#include "runner/openapi/sample.h"

struct marker_place {
    const struct slot *slot;
    json_t *template; /* what goes there, such as "{{marker}}@example.com" */
    json_t *kind;     /* the write's `marker` setting; NULL for text */
};

enum { MOST_MARKER_PLACES = 8 };

struct marker_places {
    struct marker_place each[MOST_MARKER_PLACES];
    size_t count;
};

/* The likeliest first. Places that hold a credential or a parent's id in `parts` are left alone. */
struct marker_places marker_places_find(const struct sample *sample, const json_t *parts);
void marker_places_release(struct marker_places *places);

/*
 * Puts `uuid`, which is a template, in each member that a server is likely to want unique, such as
 * an email address or a SKU. False if there is none.
 */
bool parts_make_unique(const struct sample *sample, json_t *parts, const char *uuid);

/* A new marker of the kind that a place has. */
json_t *marker_roll(struct rng *rng, const json_t *kind);

#endif
