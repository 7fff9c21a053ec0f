#include "runner/openapi/scalar.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/base/record.h"
#include "runner/openapi/nouns.h"
#include "runner/openapi/pattern.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_LENGTH = 4 };

/* Whole numbers up to this are exact as doubles. */
#define LARGEST_WHOLE 9e15

/* Hosts and addresses are from the ranges that are kept for examples. */
static const struct {
    const char *formats;
    const char *names; /* that imply the first of the formats */
    const char *value;
} known_formats[] = {
    {"email idn-email", "email", "someone@example.com"},
    {"uri url iri uri-reference iri-reference", "url uri", "https://example.com/"},
    {"uuid uuid4 guid", "uuid", "00000000-0000-4000-8000-000000000001"},
    {"date-time", "at", "2099-01-01T12:00:00Z"},
    {"date", "date", "2099-01-01"},
    {"time", "", "12:00:00Z"},
    {"duration", "", "P1D"},
    {"hostname idn-hostname", "hostname", "example.com"},
    {"ipv4", "", "192.0.2.1"},
    {"ipv6", "", "2001:db8::1"},
    {"byte base64", "", "dGV4dA=="},
    {"password", "password", "An-example-passw0rd"},
    {"decimal int32 int64 uint64 number", "amount price", "1"},
    {"currency", "currency", "USD"},
    {"country", "country", "US"},
    {"phone", "phone", "+12025550123"},
};

/* COUNT_OF(known_formats) if there is none. */
static size_t find_format(const struct facets *facets, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(known_formats); i++)
        if (text_has_word(known_formats[i].formats, facets->format))
            return i;
    size_t i = 0;
    while (i < COUNT_OF(known_formats) && !name_ends_in(name, known_formats[i].names))
        i++;
    return i;
}

const char *scalar_format(const struct facets *facets, const char *name)
{
    size_t row = find_format(facets, name);
    if (row == COUNT_OF(known_formats))
        return NULL;
    const char *formats = known_formats[row].formats;
    char *first = text_format("%.*s", (int)strcspn(formats, " "), formats);
    const char *format = text_intern(first);
    free(first);
    return format;
}

static bool is_in_the_past(const char *name)
{
    static const char *const signs[] = {"birth",  "dob",   "created", "occurred",
                                        "issued", "since", "start",   "from"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strcasestr(name, signs[i]))
            return true;
    return false;
}

static json_t *sample_text(const struct facets *facets, const char *name, size_t ordinal)
{
    size_t row = find_format(facets, name);
    const char *known = row < COUNT_OF(known_formats) ? known_formats[row].value : NULL;
    if (known && (strlen(known) < facets->min_length || strlen(known) > facets->max_length))
        known = NULL;
    /* A format that the schema names says more than the pattern which spells it out. */
    if (facets->pattern && !(known && text_has_word(known_formats[row].formats, facets->format))) {
        size_t least = facets->min_length                  ? facets->min_length
                       : facets->max_length < USUAL_LENGTH ? facets->max_length
                                                           : 1;
        char *matching = pattern_sample(facets->pattern, least);
        json_t *text = json_from_text(matching);
        free(matching);
        if (text)
            return text;
    }
    if (text_starts(known, "2099") && is_in_the_past(name))
        return json_sprintf("2001%s", known + strlen("2099"));
    if (known)
        return json_string(known);
    struct buffer text = {0};
    buffer_printf(&text, ordinal ? "%zutext" : "text", ordinal);
    while (text.size < facets->min_length)
        buffer_add(&text, "x", 1);
    json_t *value =
        json_stringn(text.data, text.size < facets->max_length ? text.size : facets->max_length);
    buffer_release(&text);
    return value;
}

static bool is_within(const struct facets *facets, double number)
{
    return (facets->excludes_minimum ? number > facets->minimum : number >= facets->minimum) &&
           (facets->excludes_maximum ? number < facets->maximum : number <= facets->maximum);
}

/* 1 if that is allowed, and otherwise the nearest to it that is. */
static json_t *sample_number(const struct facets *facets, size_t ordinal)
{
    double step = facets->multiple_of > 0 ? facets->multiple_of : 1;
    double number = (ceil(fmax(1, facets->minimum) / step) + (double)ordinal) * step;
    if (!is_within(facets, number) && number <= facets->minimum)
        number += step;
    if (!is_within(facets, number))
        number = floor(facets->maximum / step) * step;
    if (!is_within(facets, number) && number >= facets->maximum)
        number -= step;
    if (!is_within(facets, number))
        number = facets->minimum / 2 + facets->maximum / 2;
    if (!isfinite(number))
        return json_integer(1);
    bool is_whole = facets->type == SCHEMA_INTEGER || number == floor(number);
    return is_whole && fabs(number) < LARGEST_WHOLE ? json_integer((json_int_t)ceil(number))
                                                    : json_real(number);
}

json_t *scalar_sample(const struct facets *facets, const char *name, size_t ordinal)
{
    if (facets->type == SCHEMA_BOOLEAN)
        return json_boolean(ordinal % 2);
    if (facets->type == SCHEMA_INTEGER || facets->type == SCHEMA_NUMBER)
        return sample_number(facets, ordinal);
    return sample_text(facets, name, ordinal);
}
