#include "harness/trial/near_misses.h"

#include "harness/base/json.h"
#include "harness/base/json_exact.h"
#include "harness/base/memory.h"
#include "harness/drivers/request.h"
#include "harness/input/template.h"
#include "harness/trial/effects.h"
#include "harness/trial/jobs.h"
#include "harness/trial/operation.h"

#include <stdlib.h>
#include <string.h>

/* Each pair is one number as a double, and the last overflows a signed 64-bit integer too. */
static const char *const huge_integers[][2] = {
    {"9007199254740992", "9007199254740993"},
    {"9223372036854775806", "9223372036854775807"},
    {"9223372036854775808", "9223372036854775809"},
};

struct listing {
    const json_t *settings;
    const char *root; /* where the fields are in the request */
    json_t *pairs;
    json_t *huge_pairs;
};

/* `value` is borrowed, and NULL for a field that is left out. */
static json_t *make_edit(const char *at, const char *field, const json_t *value)
{
    char *text = value ? json_dump_exact(value, JSON_COMPACT) : text_copy("absent");
    char *words = text_is(at, "/path") ? text_format("as %.100s", text)
                                       : text_format("%.60s %.40s", field, text);
    json_t *edit = json_pack("{sssssosO*}", "at", at, "field", field, "words",
                             json_from_text(words), "value", value);
    free(words);
    free(text);
    return edit;
}

/* Steals both values. */
static void add_pair(json_t *pairs, const char *at, const char *field, json_t *one, json_t *other)
{
    json_t *first = make_edit(at, field, one), *second = make_edit(at, field, other);
    json_array_append_new(pairs,
                          json_pack("{sssoso}", "name", field, "one", first, "other", second));
    json_decref(one);
    json_decref(other);
}

static json_t *load(const char *text)
{
    return json_load_exact(text, strlen(text));
}

static bool is_integer_text(const json_t *value)
{
    const char *text = json_string_value(value);
    return text && *text && *text != '0' && !text[strspn(text, "0123456789")];
}

static json_t *reversed(const json_t *array)
{
    json_t *result = json_array();
    for (size_t i = json_array_size(array); i--;)
        json_array_append(result, json_array_get(array, i));
    return result;
}

/* The nearest other value of its type, or NULL. */
static json_t *neighbour_of(const json_t *value)
{
    if (json_is_integer(value))
        return json_integer(json_integer_value(value) +
                            (json_integer_value(value) < INT32_MAX ? 1 : -1));
    if (json_is_real(value))
        return json_real(json_real_value(value) + 0.01);
    if (json_is_boolean(value))
        return json_boolean(json_is_false(value));
    if (json_is_string(value))
        return json_sprintf("%s%s", json_string_value(value), is_integer_text(value) ? "0" : "x");
    if (!json_array_size(value))
        return json_is_null(value) ? json_string("x") : NULL;
    json_t *longer = json_copy((json_t *)value);
    json_array_append(longer, json_array_get(value, 0));
    return longer;
}

/* The same value as another type or in another order, or NULL. */
static json_t *lookalike_of(const json_t *value, bool has_types)
{
    if (has_types && is_integer_text(value))
        return load(json_string_value(value));
    if (has_types && (json_is_number(value) || json_is_boolean(value))) {
        char *text = json_to_text(value);
        json_t *quoted = json_string(text);
        free(text);
        return quoted;
    }
    json_t *turned = json_is_array(value) ? reversed(value) : NULL;
    if (!json_equal(turned, value))
        return turned;
    json_decref(turned);
    return NULL;
}

/* The key's own place is no field, and nor is one that the server is meant to ignore. */
static bool is_left_alone(const struct listing *listing, const char *at, const char *field)
{
    static const char *const carriers[] = {"key", "other_key"};
    for (size_t i = 0; i < COUNT_OF(carriers); i++) {
        const json_t *carrier = json_object_get(listing->settings, carriers[i]);
        if ((text_starts(at, "/json") && member_is(carrier, "json", at + strlen("/json"))) ||
            (text_starts(at, "/form") && member_is(carrier, "form", field + 1)))
            return true;
    }
    return json_has_text(json_object_get(listing->settings, "ignored_fields"), field);
}

static bool holds_key(const struct listing *listing, const json_t *value)
{
    return json_is_true(json_at(listing->settings, "/key/placed")) && template_uses(value, "key");
}

static void list_value(struct listing *listing, const char *at, json_t *value);

static void list_child(struct listing *listing, const char *parent, const char *token,
                       json_t *value, bool is_member)
{
    char *at = pointer_join(parent, token);
    const char *field = at + strlen(listing->root);
    bool has_key = holds_key(listing, value);
    bool is_file =
        text_starts(at, "/form") && json_is_object(value); /* its members are no fields */
    if (!is_file && !is_left_alone(listing, at, field) && !(has_key && json_is_string(value))) {
        list_value(listing, at, value);
        if (is_member && !has_key)
            add_pair(listing->pairs, at, field,
                     text_starts(at, "/json") ? json_null() : json_string(""), NULL);
    }
    free(at);
}

static void list_value(struct listing *listing, const char *at, json_t *value)
{
    const char *field = at + strlen(listing->root);
    bool has_types = text_starts(at, "/json");
    json_t *others[] = {neighbour_of(value), lookalike_of(value, has_types)};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (others[i])
            add_pair(listing->pairs, at, *field ? field : "the body", json_incref(value),
                     others[i]);
    for (size_t i = 0;
         i < COUNT_OF(huge_integers) && (json_is_integer(value) || is_integer_text(value)); i++) {
        json_t *(*make)(const char *) = json_is_string(value) ? json_string : load;
        add_pair(listing->huge_pairs, at, field, make(huge_integers[i][0]),
                 make(huge_integers[i][1]));
    }
    const char *name;
    size_t index;
    json_t *child;
    json_object_foreach (json_large_number(value) ? NULL : value, name, child)
        list_child(listing, at, name, child, true);
    json_array_foreach (value, index, child) {
        char token[24];
        snprintf(token, sizeof token, "%zu", index);
        list_child(listing, at, token, child, false);
    }
}

/* Each parameter's value gets one more character. */
static void list_query(struct listing *listing, const char *path)
{
    for (const char *start = strchr(path, '?'); start && *start;
         start += 1 + strcspn(start + 1, "&")) {
        int end = (int)(start + 1 + strcspn(start + 1, "&") - path);
        char *field = text_format("?%.*s", (int)strcspn(start + 1, "=&"), start + 1);
        json_auto_t *parameter = json_stringn(start, (size_t)(path + end - start));
        if (!is_left_alone(listing, "/path", field) && !holds_key(listing, parameter))
            add_pair(listing->pairs, "/path", field, json_string(path),
                     json_sprintf("%.*s0%s", end, path, path + end));
        free(field);
    }
}

json_t *near_misses_list(const json_t *settings, bool may_spoil_data)
{
    const json_t *write = json_object_get(settings, "write");
    const char *root = request_template_from_json(write).is_tool ? "/json/params/arguments"
                       : json_object_get(write, "form")          ? "/form"
                                                                 : "/json";
    json_auto_t *huge_pairs = json_array();
    struct listing listing = {settings, root, json_array(), huge_pairs};
    if (json_at(write, root))
        list_value(&listing, root, json_at(write, root));
    list_query(&listing, member_text_or(write, "path", ""));
    if (may_spoil_data)
        json_array_extend(listing.pairs, huge_pairs);
    return listing.pairs;
}

json_t *near_miss_apply(const json_t *edit, json_t *request)
{
    if (!edit)
        return request;
    json_t *edited = json_deep_copy(request);
    json_t *value = json_object_get(edit, "value");
    if (value)
        json_put_at(edited, member_text(edit, "at"), json_incref(value));
    else
        json_remove_at(edited, member_text(edit, "at"));
    json_decref(request);
    return edited;
}

const char *near_miss_field(const json_t *edit)
{
    return text_intern(member_text(edit, "field"));
}

const char *near_miss_in_words(const json_t *edit)
{
    return member_text(edit, "words");
}

/* The field in the innermost object that holds both it and the marker; borrowed, or NULL. */
static json_t *find_beside(json_t *data, const char *marker, const char *field, bool *has_marker)
{
    const char *name;
    size_t index;
    json_t *child, *found = NULL;
    bool is_here = false;
    if (!json_is_object(data) && !json_is_array(data)) {
        char *text = json_to_text(data);
        is_here = strstr(text, marker);
        free(text);
    }
    json_object_foreach (data, name, child)
        found = found ? found : find_beside(child, marker, field, &is_here);
    json_array_foreach (data, index, child)
        found = found ? found : find_beside(child, marker, field, &is_here);
    *has_marker |= is_here;
    return found || !is_here || !json_is_object(data) ? found : json_at(data, field);
}

/* Data is one JSON value, or one on each line. */
static void add_shown(json_t *shown, const struct buffer *data, const char *marker,
                      const char *field)
{
    const char *text = buffer_text(data);
    json_t *value = json_load_exact(text, data->size);
    const char *line = value ? NULL : strstr(text, marker);
    while (line && line > text && line[-1] != '\n')
        line--;
    if (line)
        value = json_load_exact(line, strcspn(line, "\n"));
    json_t *found = value ? find_beside(value, marker, field, &(bool){false}) : NULL;
    if (found)
        json_array_append(shown, found);
    json_decref(value);
}

/* Each value that the server shows for the write's edited field, as a new array. */
static json_t *list_shown(struct trial *trial, const struct attempt *write)
{
    const struct operation *operation = write->operation;
    const char *field = near_miss_field(operation->edit);
    char *marker = json_to_text(json_object_get(operation->values, "marker"));
    json_t *shown = json_array();
    add_shown(shown, &write->exchange->answer.body, marker, field);
    const char *name;
    json_t *effect;
    json_object_foreach ((json_t *)route_effects(trial->executor->settings, operation->route), name,
                         effect) {
        struct buffer data = {0};
        struct trial aside; /* the odd value may well keep the effects from being read */
        trial_init_aside(&aside, trial);
        if (effects_fetch(&aside, effect,
                          (struct call_context){operation->tenant, operation->values}, &data))
            add_shown(shown, &data, marker, field);
        trial_release(&aside);
        buffer_release(&data);
    }
    free(marker);
    return shown;
}

bool near_misses_look_alike(struct trial *trial, const struct attempt *one,
                            const struct attempt *other)
{
    jobs_end_soon(trial);
    json_auto_t *first = list_shown(trial, one);
    json_auto_t *second = list_shown(trial, other);
    bool is_about_absence = !json_object_get(other->operation->edit, "value");
    return json_equal(first, second) && (json_array_size(first) || is_about_absence);
}
