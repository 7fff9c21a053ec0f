#include "runner/init/effect_search.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/base/rng.h"
#include "runner/init/draft.h"
#include "runner/init/draft_text.h"
#include "runner/init/store_places.h"
#include "runner/init/wording.h"
#include "runner/openapi/nouns.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { SHORTEST_DIGEST = 32, LONGEST_EFFECT_NAME = 48 };

/* The plain writes that are made of a variant. */
enum { FIRST, SECOND, KEYLESS, LAST, SAMPLES };

struct samples {
    const json_t *variant;
    char markers[SAMPLES][32];
    char keys[SAMPLES][40];
    bool is_taken[SAMPLES];
    int redirect;      /* the status of the first, if it was one; otherwise 0 */
    struct error said; /* the latest answer */
};

/* What a place held. */
struct reading {
    struct place *place;
    size_t counts[SAMPLES]; /* of each marker */
    bool holds_key;         /* or a digest, which may be a key's or a request's */
    bool grew_on_retry;
    long long rows; /* of a table */
};

static void place_key(json_t *call, const json_t *setting)
{
    const char *header = member_text(setting, "header");
    const char *field = member_text(setting, "form");
    char *pointer = header  ? pointer_join("/headers", header)
                    : field ? pointer_join("/form", field)
                            : text_format("/json%s", member_text(setting, "json"));
    json_put_at(call, pointer,
                json_string(member_flag(setting, "quoted") ? "\"{{key}}\"" : "{{key}}"));
    free(pointer);
}

static bool send_sample(struct sandbox *sandbox, struct samples *samples, size_t which)
{
    const json_t *setting = json_object_get(samples->variant, "key");
    json_auto_t *call = json_deep_copy(json_object_get(samples->variant, "write"));
    if (setting && which != KEYLESS)
        place_key(call, setting);
    const json_t *kind = json_object_get(samples->variant, "marker");
    json_t *marker = kind && !member_flag(kind, "quoted")
                         ? json_loads(samples->markers[which], JSON_DECODE_ANY, NULL)
                         : json_string(samples->markers[which]);
    json_auto_t *values = json_pack("{sossss}", "marker", marker, "key", samples->keys[which],
                                    "op.uuid", samples->keys[which]);
    struct sandbox_answer answer = sandbox_ask(sandbox, call, values);
    /* A form's success is often a redirect. If it led to a login instead, no marker will show. */
    if (which == FIRST && (answer.status == 302 || answer.status == 303))
        samples->redirect = answer.status;
    bool is_taken =
        sandbox_answer_is_ok(&answer) || (samples->redirect && answer.status == samples->redirect);
    samples->said = answer.said;
    sandbox_answer_release(&answer);
    return is_taken;
}

/* Whether the server takes the variant. */
static bool make_samples(struct sandbox *sandbox, struct samples *samples, size_t number)
{
    struct rng rng;
    rng_init(&rng, number, "samples");
    for (size_t i = 0; i < SAMPLES; i++) {
        json_auto_t *marker = rng_marker(&rng, json_object_get(samples->variant, "marker"));
        char *text = json_to_text(marker);
        snprintf(samples->markers[i], sizeof samples->markers[i], "%s", text);
        free(text);
        /* Keys that begin or end alike would put that into the glob of files named after them. */
        unsigned unlike = 0x12345678U + (unsigned)i * 0x31313131U;
        snprintf(samples->keys[i], sizeof samples->keys[i], "%08x-7a1c-4e5b-9d2f-%04zx%08x", unlike,
                 number % 1000, unlike);
    }
    samples->is_taken[FIRST] = send_sample(sandbox, samples, FIRST);
    samples->is_taken[SECOND] = samples->is_taken[FIRST] && send_sample(sandbox, samples, SECOND);
    return samples->is_taken[SECOND];
}

static size_t count_in(const char *text, const char *marker)
{
    size_t count = 0;
    for (; text && (text = strstr(text, marker)); text += strlen(marker))
        count++;
    return count;
}

static bool holds_key(const char *text, const struct samples *samples)
{
    for (const char *at = text; at && *at; at++) {
        size_t digits = strspn(at, "0123456789abcdef");
        if (digits >= SHORTEST_DIGEST)
            return true;
        at += digits ? digits - 1 : 0;
    }
    return count_in(text, samples->keys[FIRST]);
}

/* Reads an effect. The result has no place yet. */
static struct reading read_effect(struct sandbox *sandbox, const json_t *effect,
                                  const struct samples *samples)
{
    char *text = sandbox_read(sandbox, effect, NULL);
    struct reading reading = {.holds_key = holds_key(text, samples)};
    for (size_t i = 0; i < SAMPLES; i++)
        reading.counts[i] = count_in(text, samples->markers[i]);
    free(text);
    return reading;
}

static bool shows_both(const struct reading *reading)
{
    return reading->counts[FIRST] && reading->counts[SECOND];
}

/* The settings to add to the draft, as a new object; or NULL. */
static json_t *find_request(struct sandbox *sandbox, const struct samples *samples)
{
    for (int parent = 0; parent <= 1; parent++) {
        json_auto_t *effect =
            draft_reading_back(json_object_get(samples->variant, "write"), parent);
        struct reading reading =
            effect ? read_effect(sandbox, effect, samples) : (struct reading){0};
        if (shows_both(&reading))
            return json_pack("{sO}", "effects", effect);
    }
    return NULL;
}

static void add_reading(struct list *readings, struct sandbox *sandbox, struct place *place,
                        const struct samples *samples)
{
    struct reading *reading = allocate(sizeof *reading);
    *reading = read_effect(sandbox, place->effect, samples);
    reading->place = place;
    reading->holds_key |= holds_key(place->name, samples);
    list_append(readings, reading);
}

/* Where each write has a file or a key of its own, adds the place that holds them all. */
static void add_merged(struct list *readings, struct list *places, struct sandbox *sandbox,
                       const struct samples *samples)
{
    size_t count = readings->count;
    for (size_t i = 0; i < count; i++) {
        const struct reading *one = readings->items[i];
        struct place *best = NULL;
        for (size_t j = 0; j < count && one->counts[FIRST] && !shows_both(one); j++) {
            const struct reading *other = readings->items[j];
            struct place *merged = other->counts[SECOND] && !shows_both(other)
                                       ? place_merge(one->place, other->place)
                                       : NULL;
            if (merged)
                list_append(places, merged);
            if (merged && (!best || strlen(merged->name) > strlen(best->name)))
                best = merged;
        }
        if (best) {
            add_reading(readings, sandbox, best, samples);
            ((struct reading *)list_last(readings))->holds_key |= one->holds_key;
        }
    }
}

static struct noun route_noun(const struct samples *samples)
{
    const char *line = json_string_value(json_at(samples->variant, "/write/request"));
    char *route = text_format("%.*s", (int)strcspn(line, "?"), line);
    struct noun noun = noun_of_route(route);
    free(route);
    return noun;
}

static bool is_named_after_route(const struct reading *reading, const struct samples *samples)
{
    struct noun route = route_noun(samples);
    return *route.text && strcasestr(reading->place->name, route.text);
}

static bool is_named_as_key_record(const struct place *place, const struct samples *samples)
{
    static const char *const stems[] = {"idem",    "dedup", "replay", "respons", "answer",
                                        "request", "cache", "claim",  "keys"};
    bool is_named_so = false;
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        is_named_so |= strcasestr(place->name, stems[i]) != NULL;
    return is_named_so && !nouns_match(route_noun(samples), noun_of_member(place->name));
}

/*
 * The record of a key holds the marker too, if it keeps the request or the answer. It shows once
 * however often the write is applied, so to count it would pass every double write.
 */
static bool is_key_record(const struct reading *reading, const struct samples *samples)
{
    if (is_named_as_key_record(reading->place, samples))
        return true;
    /*
     * A write with no key leaves no record. If none can be made, only the place's looks are left.
     */
    return samples->is_taken[KEYLESS]
               ? !reading->counts[KEYLESS]
               : reading->holds_key && !is_named_after_route(reading, samples);
}

/* The lowest is the best. A log of requests grows with a replay, and would be a false alarm. */
static int rank_of(const struct reading *reading, const struct samples *samples)
{
    return 8 * !is_named_after_route(reading, samples) + 4 * reading->holds_key +
           2 * reading->grew_on_retry + (strchr(reading->place->name, '*') != NULL);
}

/* -1 if they cannot be counted. */
static long long count_rows(struct sandbox *sandbox, const struct place *place)
{
    char *text = sandbox_read(sandbox, place->rows, NULL);
    long long rows = text ? strtoll(text, NULL, 10) : -1;
    free(text);
    return rows;
}

/* Such as `orders` for `public."orders"`, as far as an effect's name allows. The caller frees. */
static char *name_of_table(const struct place *place)
{
    const char *dot = strrchr(place->name, '.');
    const char *own = dot ? dot + 1 : place->name;
    own += *own == '"';
    return text_format("%s%.*s", isdigit((unsigned char)*own) ? "_" : "",
                       (int)MIN(strcspn(own, "\""), LONGEST_EFFECT_NAME - 1), own);
}

/*
 * A new map of effects that count the other tables to which a write adds rows and a retry adds
 * none. The marker need not be in them, as it is not in a queued receipt.
 */
static json_t *find_other_tables(struct sandbox *sandbox, struct samples *samples,
                                 const struct list *readings, const struct reading *best)
{
    struct list tables = {0};
    list_foreach (struct reading, reading, readings)
        if (reading != best && reading->place->rows &&
            !is_named_as_key_record(reading->place, samples) &&
            (reading->rows = count_rows(sandbox, reading->place)) >= 0)
            list_append(&tables, reading);
    json_t *effects = json_object();
    bool is_written = tables.count && send_sample(sandbox, samples, LAST);
    list_foreach (struct reading, reading, &tables) {
        long long each = is_written ? count_rows(sandbox, reading->place) - reading->rows : 0;
        if (each <= 0 || !send_sample(sandbox, samples, LAST) ||
            count_rows(sandbox, reading->place) != reading->rows + each)
            continue;
        char *name = name_of_table(reading->place);
        json_object_set_new(effects, name,
                            json_pack("{sOsssI}", "run",
                                      json_object_get(reading->place->rows, "run"), "number", "",
                                      "each", each));
        free(name);
    }
    list_release(&tables, NULL);
    return effects;
}

/* The effect is given a name if there are others, since only then can they join it. */
static json_t *settings_for(const struct place *place, json_t *others)
{
    char *name = name_of_table(place);
    json_object_del(others, name);
    json_t *settings = json_object_size(others) ? json_pack("{s{sO}sO}", "effects", name,
                                                            place->effect, OTHER_EFFECTS, others)
                                                : json_pack("{sO}", "effects", place->effect);
    free(name);
    return settings;
}

/* The settings to add to the draft, as a new object; or NULL. */
static json_t *find_in_stores(struct sandbox *sandbox, struct samples *samples,
                              struct buffer *notes)
{
    samples->is_taken[KEYLESS] =
        json_object_get(samples->variant, "key") && send_sample(sandbox, samples, KEYLESS);
    struct list places = store_places_list(
        sandbox, json_object_get(samples->variant, "services"),
        (const char *[]){samples->markers[FIRST], samples->markers[SECOND]}, notes);
    struct list readings = {0};
    list_foreach (struct place, place, &places)
        add_reading(&readings, sandbox, place, samples);
    add_merged(&readings, &places, sandbox, samples);
    send_sample(sandbox, samples, FIRST);
    const struct reading *best = NULL;
    list_foreach (struct reading, reading, &readings) {
        if (!shows_both(reading))
            continue;
        if (is_key_record(reading, samples)) {
            buffer_printf(notes,
                          "\n%s holds it, but looks like the record of a key, in which a duplicate "
                          "would not show.",
                          reading->place->name);
            continue;
        }
        reading->grew_on_retry =
            read_effect(sandbox, reading->place->effect, samples).counts[FIRST] >
            reading->counts[FIRST];
        if (!best || rank_of(reading, samples) < rank_of(best, samples))
            best = reading;
    }
    json_auto_t *others =
        best && best->place->rows ? find_other_tables(sandbox, samples, &readings, best) : NULL;
    json_t *settings = best ? settings_for(best->place, others) : NULL;
    list_release(&readings, free);
    list_release(&places, place_free);
    return settings;
}

/* Steals `settings`, and adds nothing if that is NULL. */
static bool propose(json_t *proposals, const struct samples *samples, json_t *settings)
{
    json_auto_t *draft = json_deep_copy(samples->variant);
    if (samples->redirect)
        wording_add_success(draft, samples->redirect);
    return json_object_update_new(draft, settings) == 0 && json_array_append(proposals, draft) == 0;
}

static void search(struct sandbox *sandbox, const json_t *variants, json_t *proposals,
                   struct buffer *notes)
{
    struct list taken = {0};
    size_t index;
    const json_t *variant;
    json_array_foreach (variants, index, variant) {
        struct samples *samples = allocate(sizeof *samples);
        samples->variant = variant;
        if (!make_samples(sandbox, samples, index)) {
            if (!index)
                buffer_printf(notes, "\nNo write with a marker in it was taken. The first got %s",
                              samples->said.text);
            free(samples);
            continue;
        }
        list_append(&taken, samples);
        if (propose(proposals, samples, find_request(sandbox, samples)))
            break;
    }
    list_foreach (struct samples, samples, &taken) {
        buffer_release(notes);
        buffer_printf(
            notes,
            "\nThe marker of a write was looked for in two GETs, in {{dir}} and in the services.");
        if (propose(proposals, samples, find_in_stores(sandbox, samples, notes)))
            break;
    }
    list_release(&taken, free);
}

json_t *effect_search(struct tryout *tryout, const json_t *variants, struct buffer *notes)
{
    json_t *proposals = json_array();
    json_auto_t *alone = json_deep_copy(json_array_get(variants, 0));
    json_put_at(alone, "/server/instances", json_integer(1));
    struct error unused;
    struct target *target = tryout_load(tryout, draft_text(alone, ""), &unused);
    struct sandbox *sandbox = target ? sandbox_open(target, tryout->scratch.path, &unused) : NULL;
    if (sandbox)
        search(sandbox, variants, proposals, notes);
    sandbox_close(sandbox);
    target_free(target);
    return proposals;
}
