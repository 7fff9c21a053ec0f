#include "harness/process/secrets.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/template.h"

#include <curl/curl.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

/* Anything shorter turns up in ordinary words, and masking those would give it away. */
enum { SHORTEST_SECRET = 6, SHORTEST_STUMP = 8 };

#define MASKED "[masked]"

static struct {
    json_t *labels;   /* what to show, by secret; NULL while masking is off */
    json_t *captures; /* what to show, by the name of a capture */
    regex_t header;   /* its second group is the value of a credential header */
} guard;

bool secrets_is_telling_name(const char *name)
{
    static const char *const signs[] = {"auth",  "cookie",  "token",     "secret",
                                        "passw", "session", "credential"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strcasestr(name, signs[i]) && strcasecmp(name, "author") != 0)
            return true;
    size_t size = strlen(name);
    return size > 3 && strcasecmp(name + size - 3, "key") == 0;
}

static void keep_spelling(const char *secret, const char *label)
{
    if (strlen(secret) >= SHORTEST_SECRET && !json_object_get(guard.labels, secret))
        json_object_set_new_nocheck(guard.labels, secret, json_string(label));
}

/* As it is, and as a server would print it from a URL or inside JSON. */
static void keep_spellings(const char *secret, const char *label)
{
    if (strlen(secret) < SHORTEST_SECRET)
        return;
    keep_spelling(secret, label);
    char *encoded = must(curl_easy_escape(NULL, secret, 0));
    keep_spelling(encoded, label);
    curl_free(encoded);
    json_t *string = json_from_text(secret);
    char *quoted = must(json_dumps(string, JSON_ENCODE_ANY));
    quoted[strlen(quoted) - 1] = '\0';
    keep_spelling(quoted + 1, label);
    free(quoted);
    json_decref(string);
}

/* The parts after the first count too: the token of `Bearer TOKEN`, the value of `name=VALUE`. */
static void keep(const char *secret, const char *label)
{
    keep_spellings(secret, label);
    char *copy = text_copy(secret);
    char *rest = copy;
    strsep(&rest, " ;=");
    while (rest)
        keep_spellings(strsep(&rest, " ;="), label);
    free(copy);
}

static void expect_capture(const char *name, const char *label)
{
    char *placeholder = text_format("{{%s}}", name);
    const char *shown = label && !text_is(label, MASKED) ? label : placeholder;
    const char *value = text_starts(name, "env.") ? getenv(name + strlen("env.")) : NULL;
    if (value)
        keep(value, shown);
    else if (label && !json_object_get(guard.captures, name))
        json_object_set_new(guard.captures, name, json_string(shown));
    free(placeholder);
}

/* `label` is NULL where only what comes from the environment is secret. */
static void learn_from(const json_t *setting, const char *label)
{
    const char *text = json_string_value(setting);
    struct placeholder found;
    if (text && label && !template_find(text, &found))
        keep(text, label);
    for (; text && template_find(text, &found); text = found.end)
        expect_capture(found.name, label);

    size_t index;
    const char *name;
    json_t *part;
    json_array_foreach (setting, index, part)
        learn_from(part, label);
    json_object_foreach ((json_t *)setting, name, part) {
        bool is_telling = json_is_string(part) && secrets_is_telling_name(name);
        if (!text_is(name, "capture"))
            learn_from(part, !label && is_telling ? MASKED : label);
    }
}

void secrets_guard(const json_t *settings)
{
    if (!guard.labels)
        regcomp(
            &guard.header,
            "(authorization|cookie|api[-_]?key|-token)[\"']?: *[\"']?([^[{\"' \r\n][^\"'\r\n]*)",
            REG_EXTENDED | REG_ICASE);
    json_decref(guard.labels);
    json_decref(guard.captures);
    guard.labels = json_object();
    guard.captures = json_object();

    size_t index;
    const char *name;
    json_t *item, *source;
    json_array_foreach (json_object_get(settings, "tenants"), index, item) {
        char *label = text_format("[tenant %zu]", index + 1);
        learn_from(item, label);
        free(label);
    }
    learn_from(settings, NULL);
    json_array_foreach (json_object_get(settings, "setup"), index, item)
        json_object_foreach (json_object_get(item, "capture"), name, source)
            expect_capture(name, MASKED);
}

void secrets_notice(const char *name, const char *value)
{
    const char *label = member_text(guard.captures, name);
    if (guard.labels && value && (label || secrets_is_telling_name(name)))
        keep(value, label ? label : MASKED);
}

/* How much of the text is the secret, or its start where a message has cut it short. */
static size_t match_size(const char *text, const char *secret)
{
    size_t size = 0;
    while (secret[size] && text[size] == secret[size])
        size++;
    bool is_cut = !text[size] || text[size] == '"' || text_starts(text + size, "…");
    return !secret[size] || (is_cut && size >= SHORTEST_STUMP) ? size : 0;
}

static size_t longest_match(const char *text, const char **label)
{
    size_t longest = 0;
    const char *secret;
    json_t *shown;
    json_object_foreach (guard.labels, secret, shown) {
        size_t size = match_size(text, secret);
        if (size > longest) {
            longest = size;
            *label = json_string_value(shown);
        }
    }
    return longest;
}

static void mask_values(const struct buffer *text, struct buffer *masked)
{
    for (size_t at = 0; at < text->size;) {
        const char *label = NULL;
        size_t size = longest_match(text->data + at, &label);
        if (label)
            buffer_add(masked, label, strlen(label));
        else
            buffer_add(masked, text->data + at, 1);
        at += size ? size : 1;
    }
}

/* For credentials that idemrig never held, such as a cookie that the server sets. */
static void mask_headers(const struct buffer *text, struct buffer *masked)
{
    const char *start = buffer_text(text);
    regoff_t done = 0;
    regmatch_t groups[3] = {{0, (regoff_t)text->size}};
    while (regexec(&guard.header, start, COUNT_OF(groups), groups, REG_STARTEND) == 0) {
        buffer_add(masked, start + done, (size_t)(groups[2].rm_so - done));
        buffer_printf(masked, MASKED);
        done = groups[2].rm_eo;
        groups[0] = (regmatch_t){done, (regoff_t)text->size};
    }
    buffer_add(masked, start + done, text->size - (size_t)done);
}

void secrets_mask(struct buffer *text)
{
    if (!guard.labels)
        return;
    struct buffer halfway = {0};
    mask_values(text, &halfway);
    buffer_release(text);
    mask_headers(&halfway, text);
    buffer_release(&halfway);
}

static bool is_prose(const char *member)
{
    static const char *const members[] = {"reason", "details", "problem", "failure", "message",
                                          "where",  "text",    "note",    "name",    "unobserved"};
    for (size_t i = 0; i < COUNT_OF(members); i++)
        if (text_is(member, members[i]))
            return true;
    return false;
}

static void mask_member(const char *member, json_t *value)
{
    size_t index;
    const char *name;
    json_t *part;
    json_array_foreach (value, index, part)
        mask_member(member, part);
    json_object_foreach (value, name, part)
        mask_member(name, part);
    if (!json_is_string(value) || !is_prose(member))
        return;
    struct buffer text = {0};
    buffer_add(&text, json_string_value(value), json_string_length(value));
    secrets_mask(&text);
    json_t *valid = json_from_bytes(buffer_text(&text), text.size);
    json_string_setn(value, json_string_value(valid), json_string_length(valid));
    json_decref(valid);
    buffer_release(&text);
}

void secrets_mask_result(json_t *result)
{
    mask_member(NULL, result);
}
