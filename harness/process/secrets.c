#include "harness/process/secrets.h"

#include "harness/base/base64.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/credentials.h"
#include "harness/input/template.h"
#include "harness/process/secret_set.h"

#include <ctype.h>
#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Anything shorter turns up in ordinary words, and masking those would give it away. */
enum { SHORTEST_SECRET = 6 };

/*
 * A server may print new tokens without end. Past this they are masked only where they are named.
 */
enum { MOST_NOTICED_BYTES = 1 << 20 };

static struct {
    bool is_on;
    struct secret_set known;
    json_t *captures;   /* what to show, by the name of a capture */
    json_t *key_names;  /* the headers and members in which the idempotency key travels */
    json_t *open_words; /* a set of words that stay readable even if one is a password too */
} guard;

static void keep_spelling(const char *secret, size_t size, const char *label)
{
    if (size >= SHORTEST_SECRET)
        secret_set_add(&guard.known, secret, size, label);
}

/*
 * Inside a longer base64 text, such as Basic authentication, a secret is spelled in one of three
 * ways, depending on how many bytes come before it. The characters that it shares with its
 * neighbours are left out.
 */
static void keep_base64(const char *secret, const char *label)
{
    for (int before = 0; before < 3; before++) {
        char *shifted = text_format("%*s%s", before, "", secret);
        char *encoded = base64_encode(shifted, strlen(shifted));
        size_t first = before ? (size_t)before + 1 : 0;
        keep_spelling(encoded + first, strlen(shifted) * 4 / 3 - first, label);
        keep_spelling(encoded + first, strlen(encoded + first), label);
        free(encoded);
        free(shifted);
    }
}

/* As it is, and as a server would print it from a URL, inside JSON or in base64. */
static void keep_spellings(const char *secret, const char *label)
{
    if (strlen(secret) < SHORTEST_SECRET || json_object_get(guard.open_words, secret))
        return;
    keep_spelling(secret, strlen(secret), label);
    char *encoded = must(curl_easy_escape(NULL, secret, 0));
    char *decoded = must(curl_easy_unescape(NULL, secret, 0, NULL));
    keep_spelling(encoded, strlen(encoded), label);
    keep_spelling(decoded, strlen(decoded), label);
    curl_free(encoded);
    curl_free(decoded);
    json_t *string = json_from_text(secret);
    static const size_t escapes[] = {0, JSON_ENSURE_ASCII, JSON_ENSURE_ASCII | JSON_ESCAPE_SLASH};
    for (size_t i = 0; i < COUNT_OF(escapes); i++) {
        char *quoted = must(json_dumps(string, JSON_ENCODE_ANY | escapes[i]));
        keep_spelling(quoted + 1, strlen(quoted) - 2, label);
        free(quoted);
    }
    json_decref(string);
    keep_base64(secret, label);
}

/* What shows itself inside a value, such as the password of a URL. */
static void keep_found(const char *text, const char *label)
{
    const char *end = text + strlen(text);
    for (struct credential found; credential_find(text, end, &found); text = found.end) {
        char *secret = text_format("%.*s", (int)(found.end - found.start), found.start);
        keep_spellings(secret, label);
        free(secret);
    }
}

/* A server logs the password of Basic authentication, or the user if that is the key. */
static void keep_basic(const char *pair, const char *label)
{
    struct buffer plain = {0};
    if (!base64_decode(pair, &plain))
        buffer_printf(&plain, "%s", pair);
    char *colon = strchr(buffer_text(&plain), ':');
    if (colon) {
        *colon = '\0';
        keep_spellings(colon[1] ? colon + 1 : plain.data, label);
    }
    buffer_release(&plain);
}

/* Its parts count too: the token of `Bearer TOKEN`, each value of a cookie, each line of a key. */
static void keep(const char *secret, const char *label)
{
    keep_spellings(secret, label);
    keep_found(secret, label);
    size_t scheme = credential_scheme_size(secret);
    if (strncasecmp(secret, "Basic ", strlen("Basic ")) == 0)
        keep_basic(secret + scheme, label);
    keep_spellings(secret + scheme, label);
    char *copy = text_copy(secret + scheme);
    for (char *rest = copy; rest;) {
        char *part = strsep(&rest, " ,;\r\n");
        char *equals = strchr(part, '=');
        if (equals || value_is_opaque(part, strlen(part)))
            keep_spellings(equals && equals[1] && equals[1] != '=' ? equals + 1 : part, label);
    }
    free(copy);
}

/* A server inherits every variable, and may print any of them. */
static void learn_environment(void)
{
    for (char **entry = environ; *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        char *name = text_format("%.*s", (int)strcspn(*entry, "="), *entry);
        char *label = text_format("{{env.%s}}", name);
        if (equals && variable_is_secret(name, equals + 1))
            keep(equals + 1, label);
        else if (equals)
            keep_found(equals + 1, CREDENTIAL_MASK);
        free(label);
        free(name);
    }
}

static void learn_placeholder(const char *name, const char *label)
{
    char *placeholder = text_format("{{%s}}", name);
    const char *shown = label && !text_is(label, CREDENTIAL_MASK) ? label : placeholder;
    const char *variable = text_starts(name, "env.") ? name + strlen("env.") : NULL;
    const char *value = variable ? getenv(variable) : NULL;
    if (value && !variable_is_ordinary(variable, value))
        keep(value, shown);
    else if (!variable && label && !json_object_get(guard.captures, name))
        json_object_set_new(guard.captures, name, json_from_text(shown));
    free(placeholder);
}

/* `label` is NULL unless the whole text is a credential. */
static void learn_text(const char *text, const char *label)
{
    struct placeholder found;
    if (label && !template_find(text, &found) && !value_is_ordinary(text, strlen(text)) &&
        (!text_is(label, CREDENTIAL_MASK) ||
         strlen(text + credential_scheme_size(text)) >= SHORTEST_SECRET))
        keep(text, label);
    keep_found(text, label ? label : CREDENTIAL_MASK);
    for (; template_find(text, &found); text = found.end)
        learn_placeholder(found.name, label);
}

static void learn_query(const char *path)
{
    char *copy = text_copy(path);
    char *rest = copy;
    strsep(&rest, "?");
    while (rest) {
        char *value = strsep(&rest, "&");
        const char *name = strsep(&value, "=");
        if (value && credential_sign_of(FIELD_QUERY, name, value))
            learn_text(value, CREDENTIAL_MASK);
    }
    free(copy);
}

/* Notes where the key travels, given `key: {header: NAME}` or `key: {json: /POINTER}`. */
static void learn_key_name(const json_t *carrier)
{
    const char *place;
    json_t *name;
    json_object_foreach ((json_t *)carrier, place, name) {
        const char *text = json_string_value(name);
        const char *slash = text ? strrchr(text, '/') : NULL;
        json_array_append_new(guard.key_names, json_from_text(slash ? slash + 1 : text));
    }
}

static bool is_secret_setting(const char *owner, const char *name, const json_t *value)
{
    if (text_is(owner, "headers"))
        return credential_sign_of_header(name, value) != SIGN_NONE;
    const char *text = json_string_value(value);
    if (!text)
        return text_is(owner, "form") && json_is_array(value) && name_is_credential(name);
    return text_is(owner, "env") ? variable_is_secret(name, text) : name_is_credential(name);
}

/* `owner` is the name of the member that holds `setting`. */
static void learn_from(const json_t *setting, const char *owner, const char *label)
{
    if (json_is_string(setting))
        learn_text(json_string_value(setting), label);
    if (json_is_string(setting) && text_is(owner, "path"))
        learn_query(json_string_value(setting));
    if (text_is(owner, "key") || text_is(owner, "other_key"))
        learn_key_name(setting);

    size_t index;
    const char *name;
    json_t *part;
    json_array_foreach (setting, index, part)
        learn_from(part, owner, label);
    json_object_foreach ((json_t *)setting, name, part) {
        const char *text = json_string_value(part);
        bool is_secret = is_secret_setting(owner, name, part);
        if (text && template_uses(part, "key"))
            json_array_append_new(guard.key_names, json_string(name));
        if (!text_is(name, "capture"))
            learn_from(part, name, !label && is_secret ? CREDENTIAL_MASK : label);
    }
}

/* A test database's password is often its own name, which reports need for the steps of a write. */
static json_t *list_open_words(const json_t *settings)
{
    json_t *words = json_pack("{snsnsnsn}", "password", "secret", "postgres", "localhost");
    json_object_update(words, json_object_get(settings, "services"));
    return words;
}

void secrets_guard(const json_t *settings)
{
    secret_set_release(&guard.known);
    json_decref(guard.captures);
    json_decref(guard.key_names);
    json_decref(guard.open_words);
    guard.is_on = true;
    guard.captures = json_object();
    guard.key_names = json_array();
    guard.open_words = list_open_words(settings);

    size_t index;
    const char *name;
    json_t *item, *source;
    json_array_foreach (json_object_get(settings, "tenants"), index, item) {
        char *label = text_format("[tenant %zu]", index + 1);
        learn_from(item, NULL, label);
        free(label);
    }
    learn_from(json_object_get(settings, "rotated"), NULL, "[tenant 1, rotated]");
    learn_from(settings, NULL, NULL);
    json_array_foreach (json_object_get(settings, "setup"), index, item)
        json_object_foreach (json_object_get(item, "capture"), name, source)
            learn_placeholder(name, CREDENTIAL_MASK);
    learn_environment();
}

void secrets_notice(const char *name, const char *value)
{
    if (!guard.is_on || !value)
        return;
    const char *label = member_text(guard.captures, name);
    if (label || name_is_credential(name))
        keep(value, label ? label : CREDENTIAL_MASK);
}

/* A server's own name for the key, such as X-Retry-Token, is often a credential's anywhere else. */
static bool is_idempotency_key(const struct credential *found)
{
    size_t index;
    const json_t *name;
    json_array_foreach (guard.key_names, index, name)
        if (found->name_size && json_string_length(name) == found->name_size &&
            strncasecmp(json_string_value(name), found->name, found->name_size) == 0)
            return true;
    return false;
}

/* The next credential from `at` on, or an empty one at `end`. */
static struct credential next_credential(const char *at, const char *end)
{
    for (struct credential found; credential_find(at, end, &found); at = found.end)
        if (!is_idempotency_key(&found))
            return found;
    return (struct credential){.start = end, .end = end};
}

/* Only generated values are kept: a word that once followed "token:" must stay readable. */
static void notice_tokens(const char *text, size_t size)
{
    const char *end = text + size;
    while (text < end && guard.known.count < MOST_NOTICED_BYTES) {
        struct credential found = next_credential(text, end);
        size_t length = (size_t)(found.end - found.start);
        if (value_is_opaque(found.start, length) && !text_starts(found.end, "…"))
            secret_set_add(&guard.known, found.start, length, CREDENTIAL_MASK);
        text = found.end;
    }
}

void secrets_notice_text(const struct buffer *text)
{
    if (guard.is_on)
        notice_tokens(buffer_text(text), text->size);
}

/* Where a credential ends, given that a known secret may start inside it and reach further. */
static const char *end_with_overlap(const char *at, const char *end)
{
    const char *furthest = end;
    const char *label;
    for (; at < end; at++) {
        size_t size = secret_set_match(&guard.known, at, &label);
        furthest = at + size > furthest ? at + size : furthest;
        at += size ? size - 1 : 0;
    }
    return furthest;
}

static void add_masked(struct buffer *masked, const char *text, size_t size)
{
    const char *end = text + size;
    const char *copied = text;
    struct credential found = next_credential(text, end);
    for (const char *at = text; at < end;) {
        if (at >= found.end)
            found = next_credential(at, end);
        const char *label = NULL;
        const char *after = at + secret_set_match(&guard.known, at, &label);
        if (at >= found.start && after < found.end) {
            label = CREDENTIAL_MASK;
            after = end_with_overlap(at, found.end);
        }
        if (!label) {
            at++;
            continue;
        }
        buffer_add(masked, copied, (size_t)(at - copied));
        buffer_add(masked, label, strlen(label));
        copied = at = after;
    }
    buffer_add(masked, copied, (size_t)(end - copied));
}

void secrets_mask(struct buffer *text)
{
    if (!guard.is_on)
        return;
    struct buffer masked = {0};
    secrets_notice_text(text);
    add_masked(&masked, buffer_text(text), text->size);
    buffer_release(text);
    *text = masked;
}

void secrets_mask_error(struct error *error)
{
    struct buffer text = {0};
    buffer_printf(&text, "%s", error->text);
    secrets_mask(&text);
    error_set(error, "%s", buffer_text(&text));
    buffer_release(&text);
}

static void notice_string(json_t *string)
{
    notice_tokens(json_string_value(string), json_string_length(string));
}

static void mask_string(json_t *string)
{
    struct buffer text = {0};
    add_masked(&text, json_string_value(string), json_string_length(string));
    json_t *valid = json_from_bytes(buffer_text(&text), text.size);
    json_string_setn(string, json_string_value(valid), json_string_length(valid));
    json_decref(valid);
    buffer_release(&text);
}

/*
 * Facts go back to the job runners, which compare them with what they see, so only the two that are
 * shown as they are get masked there. What a report says of the others is masked with the report.
 */
static bool is_prose(const char *member, bool is_fact)
{
    static const char compared[] = "id verdict rule code severity trouble phase fault broke actor "
                                   "scenario scenarios left_out write profile target title";
    return is_fact ? text_has_word("name unobserved", member) : !text_has_word(compared, member);
}

static void visit_prose(json_t *value, const char *member, bool is_fact, void (*visit)(json_t *))
{
    size_t index;
    const char *name;
    json_t *part;
    json_array_foreach (value, index, part)
        visit_prose(part, member, is_fact, visit);
    json_object_foreach (value, name, part)
        visit_prose(part, name, is_fact || text_is(name, "facts"), visit);
    if (json_is_string(value) && is_prose(member, is_fact))
        visit(value);
}

void secrets_mask_result(json_t *result)
{
    if (!guard.is_on)
        return;
    /* A token that one member names may stand bare in an earlier one. */
    visit_prose(result, "result", false, notice_string);
    visit_prose(result, "result", false, mask_string);
}
