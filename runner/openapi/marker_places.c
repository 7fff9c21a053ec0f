#include "runner/openapi/marker_places.h"

#include "harness/base/json.h"
#include "harness/input/credentials.h"
#include "harness/input/template.h"
#include "runner/openapi/nouns.h"
#include "runner/openapi/pattern.h"
#include "runner/openapi/scalar.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    TEXT_MARKER_LENGTH = 16,
    NUMBER_MARKER_LENGTH = 7,
    UUID_LENGTH = 36,
    LONGEST_PADDING = 2048
};

/* What the target's `marker` setting allows. */
#define FEWEST_MARKERS 10000.0
#define USUAL_LEAST 1000000.0
#define USUAL_MOST 9999999.0
#define LARGEST_MARKER 999999999999.0

/* From the place that is likeliest to take a marker and show it, to the least likely. */
enum rank {
    RANK_FREE_TEXT,
    RANK_OPTIONAL_FREE_TEXT,
    RANK_AMOUNT,
    RANK_TEXT,
    RANK_SHAPED_TEXT,
    RANK_OPTIONAL_TEXT,
    RANK_NUMBER,
    RANK_ID,
    RANK_NONE,
};

/*
 * Whether the slot's pattern, if it has one, can be met by a run of this character. That is no
 * proof that it takes a marker, but it rules out dates, codes and the like.
 */
static bool takes_run_of(const struct slot *slot, const char *character, size_t length)
{
    char *sample = slot->facets.pattern ? pattern_sample(slot->facets.pattern, length) : NULL;
    bool takes = !slot->facets.pattern || (sample && strspn(sample, character) >= length);
    free(sample);
    return takes;
}

/* A template with `core` in it that has the slot's format and length, or NULL. */
static json_t *wrapped(const struct slot *slot, const char *core, size_t core_length)
{
    const char *format = scalar_format(&slot->facets, slot->name);
    const char *before = text_is(format, "uri") ? "https://example.com/" : "";
    const char *after = text_is(format, "email") ? "@example.com" : "";
    size_t length = strlen(before) + core_length + strlen(after);
    bool is_plain = !*before && !*after;
    if ((is_plain && (format || !takes_run_of(slot, "aA", core_length))) ||
        length > slot->facets.max_length || slot->facets.min_length > LONGEST_PADDING)
        return NULL;
    struct buffer text = {0};
    buffer_printf(&text, "%s%s", before, core);
    for (; length < slot->facets.min_length; length++)
        buffer_add(&text, "x", 1);
    buffer_printf(&text, "%s", after);
    json_t *template = json_string(text.data);
    buffer_release(&text);
    return template;
}

/* Numbers as long as the bounds allow, since a short one may be taken for an id. Or NULL. */
static json_t *number_kind(const struct facets *facets)
{
    double low = floor(fmax(facets->minimum, 0)) + 1;
    double high = ceil(fmin(facets->maximum, LARGEST_MARKER)) - 1;
    double most = fmin(high, fmax(USUAL_MOST, 2 * low));
    double least = fmax(low, fmin(USUAL_LEAST, ceil(most / 10)));
    bool is_whole = most - least >= FEWEST_MARKERS;
    bool has_cents = facets->type == SCHEMA_NUMBER && facets->multiple_of <= 0.01 &&
                     (most - least) * 100 >= FEWEST_MARKERS;
    if (facets->multiple_of > 1 || !(is_whole || has_cents))
        return NULL;
    json_t *kind = json_pack("{ss}", "type", is_whole ? "integer" : "decimal");
    if (!is_whole || least != USUAL_LEAST || most != USUAL_MOST)
        json_object_update_new(
            kind, json_pack("{sIsI}", "min", (json_int_t)least, "max", (json_int_t)most));
    return kind;
}

/* Its template is NULL if no marker fits. */
static struct marker_place place_for(const struct slot *slot)
{
    const struct facets *facets = &slot->facets;
    struct marker_place place = {slot, NULL, NULL};
    const char *format = scalar_format(facets, slot->name);
    if (facets->type == SCHEMA_STRING)
        place.template = wrapped(slot, "{{marker}}", TEXT_MARKER_LENGTH);
    if (facets->type != SCHEMA_STRING)
        place.kind = number_kind(facets);
    else if (!place.template && (!format || text_is(format, "decimal")) &&
             takes_run_of(slot, "1", NUMBER_MARKER_LENGTH) &&
             facets->min_length <= NUMBER_MARKER_LENGTH &&
             facets->max_length >= NUMBER_MARKER_LENGTH)
        place.kind = json_pack("{sssb}", "type", "integer", "quoted", true);
    if (place.kind)
        place.template = json_string("{{marker}}");
    return place;
}

/* Whether the slot is free to take a value of ours. */
static bool is_open(const struct slot *slot, const json_t *parts)
{
    const json_t *value = json_at(parts, slot->pointer);
    struct placeholder found;
    bool is_taken = json_is_string(value) && template_find(json_string_value(value), &found) &&
                    !text_is(found.name, "op.uuid");
    return !is_taken && !slot->facets.choice &&
           (text_starts(slot->pointer, "/body") || text_starts(slot->pointer, "/query/")) &&
           !name_is_credential(slot->name);
}

static enum rank rank_of(const struct slot *slot)
{
    const struct facets *facets = &slot->facets;
    if (name_kind_of(slot->name, strlen(slot->name)) == NAME_IDEMPOTENCY_KEY)
        return RANK_NONE;
    if (name_ends_in(slot->name, "id ids"))
        return RANK_ID;
    if (name_ends_in(slot->name, "amount cents price total") && slot->is_filled)
        return RANK_AMOUNT;
    if (facets->type != SCHEMA_STRING || facets->max_length < TEXT_MARKER_LENGTH)
        return RANK_NUMBER;
    if (name_holds_free_text(slot->name))
        return slot->is_filled ? RANK_FREE_TEXT : RANK_OPTIONAL_FREE_TEXT;
    if (!slot->is_filled)
        return RANK_OPTIONAL_TEXT;
    return facets->pattern || scalar_format(facets, slot->name) ? RANK_SHAPED_TEXT : RANK_TEXT;
}

struct marker_places marker_places_find(const struct sample *sample, const json_t *parts)
{
    /* So that a body with many texts which the server drops still has its numbers tried. */
    enum { MOST_OF_ONE_RANK = 3 };
    struct marker_places places = {0};
    for (enum rank rank = 0; rank < RANK_NONE; rank++) {
        size_t limit = places.count + MOST_OF_ONE_RANK;
        list_foreach (const struct slot, slot, &sample->slots) {
            if (places.count == limit || places.count == MOST_MARKER_PLACES)
                break;
            if (rank_of(slot) != rank || !is_open(slot, parts))
                continue;
            places.each[places.count] = place_for(slot);
            places.count += places.each[places.count].template != NULL;
        }
    }
    return places;
}

void marker_places_release(struct marker_places *places)
{
    for (size_t i = 0; i < places->count; i++) {
        json_decref(places->each[i].template);
        json_decref(places->each[i].kind);
    }
}

static bool may_be_unique(const struct slot *slot, const json_t *value)
{
    /* A short code is one of a list, such as a country's. */
    return json_string_length(value) > strlen("USD") &&
           (slot->is_made_up ||
            name_ends_in(slot->name, "name username slug sku code email reference ref number title "
                                     "handle login id uuid"));
}

bool parts_make_unique(const struct sample *sample, json_t *parts, const char *uuid)
{
    bool is_changed = false;
    list_foreach (const struct slot, slot, &sample->slots) {
        if (!is_open(slot, parts) || !may_be_unique(slot, json_at(parts, slot->pointer)))
            continue;
        json_t *template = text_is(scalar_format(&slot->facets, slot->name), "uuid")
                               ? json_string(uuid)
                           : slot->facets.pattern ? NULL
                                                  : wrapped(slot, uuid, UUID_LENGTH);
        is_changed |= template && json_put_at(parts, slot->pointer, template);
    }
    return is_changed;
}

json_t *marker_roll(struct rng *rng, const json_t *kind)
{
    json_auto_t *whole = json_pack("{sIsIsi}", "min", (json_int_t)USUAL_LEAST, "max",
                                   (json_int_t)USUAL_MOST, "places", 2);
    json_object_update(whole, (json_t *)kind);
    return rng_marker(rng, whole);
}
