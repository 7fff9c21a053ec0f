#include "harness/input/template.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/shell_quote.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

#define ESCAPED_BRACES "{{\"{{\"}}"

bool template_find(const char *text, struct placeholder *found)
{
    for (const char *start = strstr(text, "{{"); start; start = strstr(start + 1, "{{")) {
        const char *name = start + 2 + strspn(start + 2, " ");
        size_t size = strspn(name, LETTERS) ? strspn(name, LETTERS "0123456789.-") : 0;
        const char *close = name + size + strspn(name + size, " ");
        if (size > 0 && size < sizeof found->name && text_starts(close, "}}")) {
            *found = (struct placeholder){.start = start, .end = close + 2};
            memcpy(found->name, name, size);
            return true;
        }
    }
    return false;
}

/* A new reference, or NULL. */
static json_t *look_up(const char *name, const json_t *values, struct error *error)
{
    const json_t *known = json_object_get(values, name);
    if (known)
        return json_deep_copy(known);
    if (!text_starts(name, "env.")) {
        error_set(error, "{{%s}} has no value here", name);
        return NULL;
    }
    const char *variable = name + strlen("env.");
    const char *text = getenv(variable);
    if (!text)
        error_set(error, "the environment variable %s is not set", variable);
    return text ? must(json_string_nocheck(text)) : NULL;
}

static bool add_landed(struct buffer *out, const char *name, const char *text, size_t size,
                       enum landing landing, struct error *error)
{
    if (landing == LANDS_URL) {
        char *encoded = must(curl_easy_escape(NULL, text, (int)size));
        buffer_add(out, encoded, strlen(encoded));
        curl_free(encoded);
        return true;
    }
    if (landing == LANDS_HEADER && strcspn(text, "\r\n") != size)
        return error_set(error, "{{%s}} holds a line break or NUL, which a header cannot", name);
    if (landing == LANDS_SHELL)
        return shell_quote_add(out, text) ||
               error_set(error,
                         "the value of {{%s}} cannot be quoted at that place in the command; "
                         "assign it to a shell variable first",
                         name);
    buffer_add(out, text, size);
    return true;
}

static bool add_value(struct buffer *out, const char *name, const json_t *values,
                      enum landing landing, bool nul_allowed, struct error *error)
{
    json_t *value = look_up(name, values, error);
    if (!value)
        return false;
    char *printed = json_to_text(value);
    const char *text = json_is_string(value) ? json_string_value(value) : printed;
    size_t size = json_is_string(value) ? json_string_length(value) : strlen(printed);
    bool ok = nul_allowed || strlen(text) == size
                  ? add_landed(out, name, text, size, landing, error)
                  : error_set(error, "{{%s}} holds a NUL, which would cut it short here", name);
    free(printed);
    json_decref(value);
    return ok;
}

static void add_replacing(struct buffer *out, const char *text, const char *end, const char *old,
                          const char *new)
{
    for (const char *at; (at = memmem(text, (size_t)(end - text), old, strlen(old)));
         text = at + strlen(old)) {
        buffer_add(out, text, (size_t)(at - text));
        buffer_add(out, new, strlen(new));
    }
    buffer_add(out, text, (size_t)(end - text));
}

char *template_escape(const char *text)
{
    struct buffer out = {0};
    add_replacing(&out, text, text + strlen(text), "{{", ESCAPED_BRACES);
    return buffer_take(&out);
}

static bool fill(struct buffer *out, const char *template, const json_t *values,
                 enum landing landing, bool nul_allowed, struct error *error)
{
    struct placeholder found;
    for (; template_find(template, &found); template = found.end) {
        add_replacing(out, template, found.start, ESCAPED_BRACES, "{{");
        if (!add_value(out, found.name, values, landing, nul_allowed, error))
            return false;
    }
    add_replacing(out, template, template + strlen(template), ESCAPED_BRACES, "{{");
    return true;
}

char *template_fill(const char *template, const json_t *values, enum landing landing,
                    struct error *error)
{
    struct buffer out = {0};
    if (fill(&out, template, values, landing, landing == LANDS_URL, error))
        return buffer_take(&out);
    buffer_release(&out);
    return NULL;
}

static json_t *fill_string(const json_t *template, const json_t *values, struct error *error)
{
    const char *text = json_string_value(template);
    const char *end = text + json_string_length(template);
    struct placeholder found;
    if (template_find(text, &found) && found.start == text && found.end == end)
        return look_up(found.name, values, error);

    struct buffer out = {0};
    bool ok = true;
    for (const char *piece = text; ok && piece <= end; piece += strlen(piece) + 1) {
        buffer_add(&out, "", piece != text); /* the NUL that ended the piece before */
        ok = fill(&out, piece, values, LANDS_PLAIN, true, error);
    }
    json_t *filled = ok ? json_from_bytes(buffer_text(&out), out.size) : NULL;
    buffer_release(&out);
    return filled;
}

static json_t *fill_array(const json_t *template, const json_t *values, struct error *error)
{
    json_t *filled = json_array();
    for (size_t i = 0; i < json_array_size(template); i++) {
        json_t *item = template_fill_json(json_array_get(template, i), values, error);
        if (json_array_append_new(filled, item) != 0) {
            json_decref(filled);
            return NULL;
        }
    }
    return filled;
}

static json_t *fill_object(const json_t *template, const json_t *values, struct error *error)
{
    json_t *filled = json_object();
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach ((json_t *)template, key, member) {
        char *name = template_fill(key, values, LANDS_PLAIN, error);
        json_t *value = name ? template_fill_json(member, values, error) : NULL;
        bool ok = json_object_set_new_nocheck(filled, name, value) == 0;
        free(name);
        if (!ok) {
            json_decref(filled);
            return NULL;
        }
    }
    return filled;
}

json_t *template_fill_json(const json_t *template, const json_t *values, struct error *error)
{
    if (json_is_string(template))
        return fill_string(template, values, error);
    if (json_is_array(template))
        return fill_array(template, values, error);
    if (json_is_object(template))
        return fill_object(template, values, error);
    return json_deep_copy(template);
}

static bool text_uses(const char *text, const char *name)
{
    struct placeholder found;
    for (; template_find(text, &found); text = found.end)
        if (text_starts(found.name, name) && strchr(".", found.name[strlen(name)]))
            return true; /* strchr also finds the NUL that ends an exact match */
    return false;
}

bool template_uses(const json_t *template, const char *name)
{
    const char *key = NULL;
    size_t index = 0;
    json_t *part = NULL;
    json_object_foreach ((json_t *)template, key, part)
        if (text_uses(key, name) || template_uses(part, name))
            return true;
    json_array_foreach (template, index, part)
        if (template_uses(part, name))
            return true;
    return json_is_string(template) && text_uses(json_string_value(template), name);
}
