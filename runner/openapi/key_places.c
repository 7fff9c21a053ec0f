#include "runner/openapi/key_places.h"

#include "harness/base/json.h"
#include "harness/input/credentials.h"
#include "runner/openapi/nouns.h"
#include "runner/openapi/security.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HEADERS "/header/"

enum { UUID_LENGTH = 36 };

enum sign { SIGN_OF_NOTHING, SIGN_BY_CUSTOM, SIGN_BY_DESCRIPTION, SIGN_BY_NAME };

static enum sign sign_of(const struct slot *slot)
{
    const struct facets *facets = &slot->facets;
    if (facets->type != SCHEMA_STRING || facets->choice)
        return SIGN_OF_NOTHING;
    if (strcasestr(slot->name, "idempoten"))
        return SIGN_BY_NAME;
    bool is_custom = name_kind_of(slot->name, strlen(slot->name)) == NAME_IDEMPOTENCY_KEY ||
                     (text_starts(slot->pointer, HEADERS) && strcasestr(slot->name, "request-id"));
    if (facets->description && strcasestr(facets->description, "idempoten") &&
        (is_custom || name_ends_in(slot->name, "key id token nonce uuid")))
        return SIGN_BY_DESCRIPTION;
    return is_custom ? SIGN_BY_CUSTOM : SIGN_OF_NOTHING;
}

const char *key_place_header(const struct key_place *place)
{
    return text_starts(place->pointer, HEADERS) ? place->pointer + strlen(HEADERS) : NULL;
}

/*
 * The IETF draft wants a header's key in quotes, and most servers take it bare. Both are offered.
 */
static void add_place(struct key_places *places, struct key_place place)
{
    for (size_t i = 0; i < places->count; i++)
        if (strcasecmp(places->each[i].pointer, place.pointer) == 0)
            return;
    for (int i = 0; i < (key_place_header(&place) ? 2 : 1) && places->count < MOST_KEY_PLACES;
         i++) {
        places->each[places->count++] = place;
        place.is_quoted = !place.is_quoted;
    }
}

static void add_header(struct key_places *places, const char *name)
{
    struct key_place place = {0};
    snprintf(place.pointer, sizeof place.pointer, HEADERS "%s", name);
    add_place(places, place);
}

static void add_slots(struct key_places *places, const struct sample *sample, enum sign sign)
{
    list_foreach (const struct slot, slot, &sample->slots) {
        const struct facets *facets = &slot->facets;
        struct key_place place = {.is_quoted =
                                      text_starts(slot->pointer, HEADERS) &&
                                      text_starts(json_string_value(facets->example), "\""),
                                  .is_declared = sign == SIGN_BY_NAME,
                                  .wants_uuid = facets->format || facets->pattern ||
                                                facets->max_length < UUID_LENGTH + strlen("-10")};
        if (sign_of(slot) == sign && !strchr(slot->pointer, '~') &&
            snprintf(place.pointer, sizeof place.pointer, "%s", slot->pointer) <
                (int)sizeof place.pointer)
            add_place(places, place);
    }
}

struct key_places key_places_find(const struct sample *sample, const char *usual_header)
{
    struct key_places places = {0};
    add_slots(&places, sample, SIGN_BY_NAME);
    if (places.count)
        return places;
    if (usual_header)
        add_header(&places, usual_header);
    add_slots(&places, sample, SIGN_BY_DESCRIPTION);
    add_slots(&places, sample, SIGN_BY_CUSTOM);
    places.count = places.count < MOST_KEY_PLACES - 2 ? places.count : MOST_KEY_PLACES - 2;
    add_header(&places, STANDARD_KEY_HEADER);
    return places;
}

void key_place_fill(const struct key_place *place, json_t *parts, const char *template)
{
    json_t *value = json_sprintf(place->is_quoted ? "\"%s\"" : "%s", template);
    if (text_starts(place->pointer, HEADERS))
        parts_set_header(parts, key_place_header(place), value);
    else
        json_put_at(parts, place->pointer, value);
}

static void remove_header(json_t *parts, const char *name)
{
    json_t *headers = json_object_get(parts, "header");
    const char *spelling;
    json_t *unused;
    void *next;
    json_object_foreach_safe (headers, next, spelling, unused)
        if (strcasecmp(spelling, name) == 0)
            json_object_del(headers, spelling);
}

/* Whether the pointer leads through maps alone, so that a request can lack what it names. */
static bool is_in_maps(const json_t *value, const char *pointer)
{
    while (*pointer && json_is_object(value)) {
        char *token = pointer_take(&pointer);
        value = json_object_get(value, token);
        free(token);
    }
    return !*pointer;
}

json_t *key_place_setting(const struct key_place *place, enum body_kind body_kind, json_t *parts)
{
    if (text_starts(place->pointer, HEADERS)) {
        const char *header = key_place_header(place);
        remove_header(parts, header);
        return json_pack("{sssb}", "header", header, "quoted", place->is_quoted);
    }
    key_place_fill(place, parts, "{{key}}");
    const char *member =
        text_starts(place->pointer, "/body/") ? place->pointer + strlen("/body") : NULL;
    json_t *setting = NULL;
    if (member && body_kind == BODY_JSON && is_in_maps(parts, place->pointer))
        setting = json_pack("{ss}", "json", member);
    else if (member && body_kind == BODY_FORM && !strchr(member + 1, '/'))
        setting = json_pack("{ss}", "form", member + 1);
    if (setting)
        json_remove_at(parts, place->pointer);
    return setting;
}
