#include "harness/input/schema_value.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"

#include <regex.h>
#include <string.h>

#define KIND(type) (1U << (type))

static const struct {
    const char *name;
    unsigned kinds;
    const char *phrase;
} types[] = {
    {"object", KIND(JSON_OBJECT), "a map"},
    {"array", KIND(JSON_ARRAY), "a list"},
    {"string", KIND(JSON_STRING), "text"},
    {"integer", KIND(JSON_INTEGER), "a whole number"},
    {"number", KIND(JSON_INTEGER) | KIND(JSON_REAL), "a number"},
    {"boolean", KIND(JSON_TRUE) | KIND(JSON_FALSE), "true or false"},
    {"null", KIND(JSON_NULL), "nothing"},
};

/* With no `text`, whether the pattern compiles. */
static bool pattern_accepts(const char *pattern, const char *text)
{
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    bool accepted = !text || regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return accepted;
}

static bool is_duration(const char *text)
{
    int64_t milliseconds = 0;
    return duration_parse(text, &milliseconds);
}

static bool is_pointer(const char *text)
{
    return pattern_accepts("^(/([^~]|~[01])*)?$", text);
}

static bool is_regex(const char *text)
{
    return pattern_accepts(text, NULL);
}

static const struct format {
    const char *name;
    bool (*accepts)(const char *text);
    const char *phrase;
} formats[] = {
    {"duration", is_duration, "a duration with its unit, such as 60s"},
    {"pointer", is_pointer, "a JSON pointer, such as /data/id"},
    {"regex", is_regex, "a POSIX extended regular expression"},
};

static const struct format *format_of(const json_t *rule)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (member_is(rule, "format", formats[i].name))
            return &formats[i];
    return NULL;
}

static bool names_type(const json_t *rule, const char *name)
{
    return member_is(rule, "type", name) || json_has_text(json_object_get(rule, "type"), name);
}

/* The values that `enum` or `const` allows, by index; NULL past the last. */
static const json_t *choice_at(const json_t *rule, size_t index)
{
    const json_t *constant = json_object_get(rule, "const");
    return constant && index == 0 ? constant : json_array_get(json_object_get(rule, "enum"), index);
}

bool schema_type_fits(const json_t *rule, const json_t *value)
{
    unsigned kinds = 0;
    for (size_t i = 0; i < COUNT_OF(types); i++)
        kinds |= names_type(rule, types[i].name) ? types[i].kinds : 0;
    for (size_t i = 0; choice_at(rule, i); i++)
        kinds |= KIND(json_typeof(choice_at(rule, i)));
    return !kinds || kinds & KIND(json_typeof(value));
}

static bool choice_fits(const json_t *rule, const json_t *value)
{
    for (size_t i = 0; choice_at(rule, i); i++)
        if (json_equal(choice_at(rule, i), value))
            return true;
    return !choice_at(rule, 0);
}

static bool within(const json_t *rule, const char *least, const char *most, double number)
{
    const json_t *low = json_object_get(rule, least);
    const json_t *high = json_object_get(rule, most);
    return (!low || number >= json_number_value(low)) &&
           (!high || number <= json_number_value(high));
}

static bool text_fits(const json_t *rule, const char *text)
{
    const char *pattern = member_text(rule, "pattern");
    const struct format *format = format_of(rule);
    return (!pattern || pattern_accepts(pattern, text)) && (!format || format->accepts(text)) &&
           within(rule, "minLength", "maxLength", (double)strlen(text));
}

bool schema_value_fits(const json_t *rule, const json_t *value)
{
    if (!schema_type_fits(rule, value) || !choice_fits(rule, value))
        return false;
    if (json_is_number(value))
        return within(rule, "minimum", "maximum", json_number_value(value));
    if (json_is_array(value))
        return within(rule, "minItems", "maxItems", (double)json_array_size(value));
    if (json_is_object(value))
        return within(rule, "minProperties", "maxProperties", (double)json_object_size(value));
    return !json_is_string(value) || text_fits(rule, json_string_value(value));
}

static void add_limits(const json_t *rule, struct buffer *phrase)
{
    static const char *const limits[][3] = {
        {"minimum", "at least", ""},
        {"maximum", "at most", ""},
        {"minItems", "at least", " long"},
        {"maxItems", "at most", " long"},
        {"minProperties", "at least", " long"},
        {"maxProperties", "at most", " long"},
        {"minLength", "at least", " long"},
        {"maxLength", "at most", " long"},
        {"pattern", "matching", ""},
    };
    size_t added = 0;
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        if (!json_object_get(rule, limits[i][0]))
            continue;
        char *limit = json_to_text(json_object_get(rule, limits[i][0]));
        buffer_printf(phrase, "%s%s %s%s", added++ ? ", " : " (", limits[i][1], limit,
                      limits[i][2]);
        free(limit);
    }
    buffer_printf(phrase, "%s", added ? ")" : "");
}

static void add_phrase(json_t *phrases, const char *phrase)
{
    if (!json_has_text(phrases, phrase))
        json_array_append_new(phrases, json_string(phrase));
}

void schema_expectations(const json_t *rule, json_t *phrases)
{
    const char *title = member_text(rule, "title");
    const struct format *format = format_of(rule);
    if (title || format) {
        add_phrase(phrases, title ? title : format->phrase);
        return;
    }
    for (size_t i = 0; choice_at(rule, i); i++) {
        char *choice = json_to_text(choice_at(rule, i));
        add_phrase(phrases, choice);
        free(choice);
    }
    for (size_t i = 0; i < COUNT_OF(types) && !choice_at(rule, 0); i++) {
        if (!names_type(rule, types[i].name))
            continue;
        struct buffer phrase = {0};
        buffer_printf(&phrase, "%s", types[i].phrase);
        add_limits(rule, &phrase);
        add_phrase(phrases, buffer_text(&phrase));
        buffer_release(&phrase);
    }
}

void schema_list_phrases(const json_t *phrases, struct buffer *out)
{
    size_t count = json_array_size(phrases);
    for (size_t i = 0; i < count; i++) {
        const char *joint = i + 1 == count ? " or " : ", ";
        buffer_printf(out, "%s%s", i ? joint : "", json_string_value(json_array_get(phrases, i)));
    }
}

void schema_describe(const json_t *value, struct buffer *out)
{
    enum { LONGEST_SHOWN = 60 };
    if (json_is_object(value)) {
        buffer_printf(out, json_object_size(value) ? "a map" : "an empty map");
    } else if (json_is_array(value)) {
        buffer_printf(out, json_array_size(value) ? "a list" : "an empty list");
    } else if (json_is_null(value)) {
        buffer_printf(out, "nothing");
    } else {
        char *text =
            json_is_string(value) ? must(json_dumps(value, JSON_ENCODE_ANY)) : json_to_text(value);
        buffer_printf(out, "%s%.*s%s", json_is_number(value) ? "the number " : "", LONGEST_SHOWN,
                      text, strlen(text) > LONGEST_SHOWN ? "..." : "");
        free(text);
    }
}
