#include "harness/judge/meaning.h"

#include "harness/base/json.h"
#include "harness/base/json_exact.h"
#include "harness/base/memory.h"
#include "harness/base/record.h"

#include <stdlib.h>

static const struct field matcher_fields[] = {
    FIELD(struct answer_matcher, status), FIELD(struct answer_matcher, exit),
    FIELD(struct answer_matcher, header), FIELD(struct answer_matcher, matches),
    FIELD(struct answer_matcher, equals), FIELD(struct answer_matcher, present),
    FIELD(struct answer_matcher, absent), {0},
};

/* The settings that say how to read and compare answers. */
struct dialect {
    const json_t *answers; /* a list of matchers for each class */
    const json_t *same;    /* JSON pointers to the only parts that must repeat, "none" or NULL */
    const json_t *ignore;  /* JSON pointers to parts that may differ, and perhaps "status" */
};

static const struct field dialect_fields[] = {
    FIELD(struct dialect, answers),
    FIELD(struct dialect, same),
    FIELD(struct dialect, ignore),
    {0},
};

static struct dialect read_dialect(const json_t *settings)
{
    struct dialect dialect = {0};
    record_read(dialect_fields, settings, &dialect);
    return dialect;
}

struct answer_matcher answer_matcher_read(const json_t *item)
{
    struct answer_matcher matcher = {0};
    record_read(matcher_fields, item, &matcher);
    return matcher;
}

static int range_end(const json_t *range, size_t end)
{
    return (int)json_integer_value(json_array_get(range, end));
}

int answer_matcher_first_status(const struct answer_matcher *matcher, int usual)
{
    const json_t *range = json_array_get(matcher->status, 0);
    return range ? range_end(range, 0) : usual;
}

static bool status_fits(const json_t *ranges, int status)
{
    size_t i;
    json_t *range;
    json_array_foreach (ranges, i, range)
        if (range_end(range, 0) <= status && status <= range_end(range, 1))
            return true;
    return !ranges;
}

static bool exit_fits(const json_t *wanted, const struct answer *answer)
{
    size_t i;
    json_t *one;
    json_array_foreach (wanted, i, one)
        if (exit_fits(one, answer))
            return true;
    return !wanted || (answer->is_command && json_is_integer(wanted) &&
                       json_integer_value(wanted) == answer->exit_status);
}

/* A target file cannot hold a number past 2^63, so it gives the digits of one as a string. */
static bool is_wanted(const json_t *found, const json_t *wanted)
{
    return json_equal(found, wanted) ||
           text_is(json_large_number(found), json_string_value(wanted));
}

static bool members_fit(const struct answer_matcher *matcher, const json_t *body)
{
    const char *present = matcher->present;
    const char *absent = matcher->absent;
    const char *pointer;
    json_t *value;
    json_object_foreach ((json_t *)matcher->equals, pointer, value)
        if (!is_wanted(json_at(body, pointer), value))
            return false;
    /* Many servers write "errors": null where they mean that there are none. */
    const json_t *needed = present ? json_at(body, present) : json_true();
    const json_t *forbidden = absent ? json_at(body, absent) : NULL;
    return needed && !json_is_null(needed) && (!forbidden || json_is_null(forbidden));
}

/* A command has no status and no headers, so what a profile says of those is not about it. */
static bool is_about_commands(const struct answer_matcher *matcher)
{
    return !matcher->status && !matcher->header;
}

bool dialect_speaks_of_commands(const json_t *settings, const char *class)
{
    size_t i;
    json_t *item;
    json_array_foreach (json_object_get(read_dialect(settings).answers, class), i, item) {
        struct answer_matcher matcher = answer_matcher_read(item);
        if (is_about_commands(&matcher))
            return true;
    }
    return false;
}

bool dialect_names_status(const json_t *settings, const char *class, int status)
{
    size_t i;
    json_t *item;
    json_array_foreach (json_object_get(read_dialect(settings).answers, class), i, item)
        if (status_fits(answer_matcher_read(item).status, status))
            return true;
    return false;
}

static bool matcher_fits(const struct answer_matcher *matcher, const struct answer *answer)
{
    const char *header = matcher->header;
    const char *pattern = matcher->matches;
    if ((answer->is_command && !is_about_commands(matcher)) ||
        !status_fits(matcher->status, answer->status) || !exit_fits(matcher->exit, answer) ||
        (header && !answer_header(answer, header)) || (pattern && !answer_matches(answer, pattern)))
        return false;
    bool reads_json = matcher->equals || matcher->present || matcher->absent;
    json_t *body = reads_json ? answer_json(answer) : NULL;
    bool fits = members_fit(matcher, body);
    json_decref(body);
    return fits;
}

static bool class_fits(const struct dialect *dialect, const char *class,
                       const struct answer *answer)
{
    size_t i;
    json_t *item;
    json_array_foreach (json_object_get(dialect->answers, class), i, item) {
        struct answer_matcher matcher = answer_matcher_read(item);
        if (matcher_fits(&matcher, answer))
            return true;
    }
    return false;
}

static bool is_internal_error(const struct answer *answer)
{
    enum { JSON_RPC_INTERNAL_ERROR = -32603 };
    json_t *body = answer->is_failed_call ? answer_json(answer) : NULL;
    bool is_internal = json_integer_value(json_at(body, "/error/code")) == JSON_RPC_INTERNAL_ERROR;
    json_decref(body);
    return is_internal;
}

enum meaning answer_meaning(const json_t *settings, const struct answer *answer)
{
    static const struct {
        const char *class;
        enum meaning meaning;
    } declared[] = {{"in_flight", MEANS_IN_FLIGHT},
                    {"reused", MEANS_REUSED},
                    {"retryable", MEANS_RETRYABLE},
                    {"success", MEANS_SUCCESS}};
    struct dialect dialect = read_dialect(settings);
    if (answer->breaks_protocol)
        return MEANS_UNCLEAR;
    /* A server that refuses a request it has not read to the end resets the connection. */
    if (answer->failure && answer->status / 100 != 4)
        return answer->status ? MEANS_ERROR : MEANS_NOTHING;
    for (size_t i = 0; i < COUNT_OF(declared); i++)
        if (class_fits(&dialect, declared[i].class, answer) &&
            !(declared[i].meaning == MEANS_SUCCESS && answer->is_failed_call))
            return declared[i].meaning;
    if (answer->is_command && !answer->exit_status &&
        !dialect_speaks_of_commands(settings, "success"))
        return MEANS_SUCCESS;
    if (answer->status >= 500 || is_internal_error(answer))
        return MEANS_ERROR;
    if (answer->status == 408 || answer->status == 429)
        return MEANS_UNCLEAR;
    return MEANS_REFUSED; /* a 2xx that is not `success` carries its error in the body */
}

bool meaning_is_definite_refusal(enum meaning meaning)
{
    return meaning == MEANS_REFUSED || meaning == MEANS_REUSED;
}

bool meaning_is_turned_away(enum meaning meaning)
{
    return meaning == MEANS_IN_FLIGHT || meaning_is_definite_refusal(meaning);
}

/* The body less what is ignored, as a new value; NULL if it is not JSON. */
static json_t *heeded_part(const struct dialect *dialect, const struct answer *answer)
{
    json_t *body = answer_json(answer);
    size_t i;
    json_t *pointer;
    json_array_foreach (dialect->ignore, i, pointer)
        json_remove_at(body, json_string_value(pointer));
    return body;
}

/* The part of that which must repeat. */
static json_t *compared_part(const struct dialect *dialect, const struct answer *answer)
{
    const json_t *same = dialect->same;
    json_t *body = heeded_part(dialect, answer);
    size_t i;
    json_t *pointer;
    if (!body || !same)
        return body;
    json_t *parts = json_object();
    json_array_foreach (same, i, pointer)
        json_object_set(parts, json_string_value(pointer),
                        json_at(body, json_string_value(pointer)));
    /* Pointers that find nothing would make any two answers the same. */
    bool found = json_object_size(parts);
    json_decref(found ? body : parts);
    return found ? parts : body;
}

bool answers_are_same(const json_t *settings, const struct answer *one, const struct answer *other)
{
    struct dialect dialect = read_dialect(settings);
    if (json_is_string(dialect.same))
        return answer_meaning(settings, one) == answer_meaning(settings, other);
    if ((one->status != other->status || one->exit_status != other->exit_status) &&
        !json_has_text(dialect.ignore, "status"))
        return false;
    if (buffers_are_equal(&one->body, &other->body))
        return true;
    json_t *first = compared_part(&dialect, one);
    json_t *second = compared_part(&dialect, other);
    bool same = json_equal(first, second);
    json_decref(first);
    json_decref(second);
    return same;
}

struct difference answers_difference(const json_t *settings, const struct answer *one,
                                     const struct answer *other)
{
    struct dialect dialect = read_dialect(settings);
    struct difference difference = {0};
    json_auto_t *first = heeded_part(&dialect, one);
    json_auto_t *second = heeded_part(&dialect, other);
    if (!first || !second) {
        difference_add_bodies(&difference, &one->body, &other->body);
        return difference;
    }
    bool is_limited = false;
    size_t i;
    json_t *item;
    json_array_foreach (dialect.same, i, item) {
        const char *pointer = json_string_value(item);
        is_limited |= json_at(first, pointer) || json_at(second, pointer);
        difference_add_values(&difference, pointer, json_at(first, pointer),
                              json_at(second, pointer));
    }
    if (!is_limited)
        difference_add_values(&difference, "", first, second);
    return difference;
}

char *answers_contrast(const json_t *settings, const struct answer *one, const struct answer *other)
{
    struct answer_label first = answer_label(one), second = answer_label(other);
    struct difference difference = answers_difference(settings, one, other);
    bool has_other_body = difference.count;
    char *words = difference_take_words(&difference);
    /* A refusal has nothing in common with a success, and its own words say the most. */
    char *refusal =
        answer_meaning(settings, other) == MEANS_SUCCESS ? NULL : answer_describe(other);
    char *text = NULL;
    if (!has_other_body)
        text = text_format("%s, then %s with the same body", first.text, second.text);
    else if (refusal)
        text = text_format("%s, then %s", first.text, refusal);
    else if (text_is(first.text, second.text))
        text = text_format("%s twice, but %s", first.text, words);
    else
        text = text_format("%s, then %s, and %s", first.text, second.text, words);
    free(refusal);
    free(words);
    return text;
}

static void describe_matcher(const struct answer_matcher *matcher, struct buffer *text)
{
    size_t i;
    json_t *value;
    const char *pointer;
    json_array_foreach (matcher->status, i, value) {
        int low = range_end(value, 0);
        bool single = low == range_end(value, 1);
        buffer_printf(text, "%s%d%s", i ? " or " : "", single ? low : low / 100,
                      single ? "" : "xx");
    }
    char *exits = matcher->exit ? json_to_text(matcher->exit) : NULL;
    if (exits)
        buffer_printf(text, "exit %s", exits);
    else if (!i)
        buffer_printf(text, "an answer");
    free(exits);
    json_object_foreach ((json_t *)matcher->equals, pointer, value)
        if (json_is_string(value))
            buffer_printf(text, " %s", json_string_value(value));
    if (matcher->matches)
        buffer_printf(text, " matching \"%s\"", matcher->matches);
    if (matcher->header)
        buffer_printf(text, " with %s", matcher->header);
}

char *dialect_describe(const json_t *settings, const char *class)
{
    struct buffer text = {0};
    size_t i;
    json_t *item;
    const json_t *items = json_object_get(read_dialect(settings).answers, class);
    json_array_foreach (items, i, item) {
        struct answer_matcher matcher = answer_matcher_read(item);
        buffer_printf(&text, "%s", i ? ", or " : "");
        describe_matcher(&matcher, &text);
    }
    return buffer_take(&text);
}
