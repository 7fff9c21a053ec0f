/* Where in a request (request.h) its idempotency key may travel. */
#ifndef IDEMRIG_RUNNER_OPENAPI_KEY_PLACES_H
#define IDEMRIG_RUNNER_OPENAPI_KEY_PLACES_H

#include "runner/openapi/request.h"

#define STANDARD_KEY_HEADER "Idempotency-Key"

struct key_place {
    char pointer[256];
    bool is_quoted;   /* for a header: the key stands in double quotes */
    bool is_declared; /* the file says plainly that this is the key */
    bool wants_uuid;  /* nothing may be added to one */
};

enum { MOST_KEY_PLACES = 8 };

struct key_places {
    struct key_place each[MOST_KEY_PLACES];
    size_t count;
};

/*
 * The likeliest first, and never none. If the file declares a key, no other place is offered: a
 * server that heeds another one has a fault. Otherwise come `usual_header`, unless it is NULL, any
 * member with a name such as `request_id`, and the standard header.
 */
struct key_places key_places_find(const struct sample *sample, const char *usual_header);

/* The header's name, borrowed, or NULL if the place is no header. */
const char *key_place_header(const struct key_place *place);

/* Puts a template for the key among the parts. */
void key_place_fill(const struct key_place *place, json_t *parts, const char *template);

/*
 * Makes the parts those of a write. Returns the write's `key` setting as a new object, or NULL if
 * the key can only be given as {{key}} among the parts.
 */
json_t *key_place_setting(const struct key_place *place, enum body_kind body_kind, json_t *parts);

#endif
