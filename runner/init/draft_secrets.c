#include "runner/init/draft_secrets.h"

#include "harness/base/base64.h"
#include "harness/base/json.h"
#include "harness/base/json_exact.h"
#include "harness/base/memory.h"
#include "harness/input/credentials.h"
#include "harness/input/template.h"

#include <ctype.h>
#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/*
 * A shorter value may match a variable by chance, and a shorter word is a stand-in such as "one".
 */
enum { SHORTEST_VALUE = 6, SHORTEST_COOKIE = 8, LONGEST_VARIABLE = 60 };

/* A value this long is no accident even in the middle of a word, as in /botTOKEN/send. */
enum { UNMISTAKABLE_VALUE = 12 };

enum { SMALLEST_PIN = 1000 };

/* How the text is read once its placeholders are filled, which decides what one may replace. */
enum syntax { SYNTAX_PLAIN, SYNTAX_FORM, SYNTAX_PATH, SYNTAX_QUERY, SYNTAX_COMMAND };

/* One string of the draft. */
struct site {
    json_t *variables; /* those made so far */
    const char *label; /* for the user: "the header", "--run" */
    const char *name;  /* of the header or field; "" for a whole command or body */
    enum syntax syntax;
};

static bool is_url(enum syntax syntax)
{
    return syntax == SYNTAX_PATH || syntax == SYNTAX_QUERY;
}

/* The caller frees. */
static char *url_decoded(const char *text, size_t size, bool plus_is_space)
{
    char *copy = text_format("%.*s", (int)size, text);
    for (char *plus = copy; plus_is_space && (plus = strchr(plus, '+'));)
        *plus = ' ';
    char *decoded = must(curl_easy_unescape(NULL, copy, 0, NULL));
    free(copy);
    copy = text_copy(decoded);
    curl_free(decoded);
    return copy;
}

static bool is_usable_name(const char *name)
{
    char *placeholder = text_format("{{env.%s}}", name);
    struct placeholder found;
    bool is_usable = template_find(placeholder, &found) && !*found.end && !text_is(name, "_");
    free(placeholder);
    return is_usable;
}

/* A placeholder is escaped as one piece, so it cannot stand for several words or path segments. */
static bool can_stand_for(enum syntax syntax, const char *value, bool is_one_piece)
{
    if (is_url(syntax) && strchr(value, '%'))
        return false;
    if (syntax == SYNTAX_COMMAND)
        return is_one_piece || !strpbrk(value, " \t\n");
    if (syntax == SYNTAX_QUERY)
        return is_one_piece || !strpbrk(value, "&+");
    return syntax != SYNTAX_PATH || !strchr(value, '/');
}

/* How much of `text`, from `at` on, is this variable's value; 0 if it is not there. */
static size_t match_variable(const struct site *site, const char *text, const char *at,
                             const char *name, const char *value)
{
    bool is_secret = name_is_credential(name) || value_is_opaque(value, strlen(value));
    bool is_quoted = at > text && strchr("'\"", at[-1]);
    if (!is_usable_name(name) || variable_is_ordinary(name, value) ||
        !can_stand_for(site->syntax, value, is_secret || is_quoted))
        return 0;
    char *encoded = must(curl_easy_escape(NULL, value, 0));
    char *spaced = text_copy(value);
    for (char *plus = spaced; (plus = strchr(plus, '+'));)
        *plus = ' ';
    /* The reader of a form has taken each + of a value that nobody escaped for a space. */
    const char *other = is_url(site->syntax)          ? encoded
                        : site->syntax == SYNTAX_FORM ? spaced
                                                      : value;
    size_t size = text_starts(at, value)   ? strlen(value)
                  : text_starts(at, other) ? strlen(other)
                                           : 0;
    curl_free(encoded);
    free(spaced);

    bool stands_alone =
        (at == text || !isalnum((unsigned char)at[-1])) && !isalnum((unsigned char)at[size]);
    if (size < SHORTEST_VALUE)
        return is_secret && !at[size] && (at == text || strchr(" :=", at[-1])) ? size : 0;
    bool is_address = text_is(value, "localhost") || !value[strspn(value, "0123456789.")];
    return is_secret || ((stands_alone || size >= UNMISTAKABLE_VALUE) && !is_address) ? size : 0;
}

/* Adds the placeholder of the variable that best explains the text at `at`. Returns its size. */
static size_t add_exported(struct buffer *out, const struct site *site, const char *text,
                           const char *at)
{
    char *best = NULL;
    size_t longest = 0;
    for (char **entry = environ; *entry; entry++) {
        const char *value = strchr(*entry, '=');
        /* An escaped value starts with % or a space, and any other with its own first byte. */
        if (!value || !*++value || (*at != *value && *at != '%' && *at != ' '))
            continue;
        char *name = text_format("%.*s", (int)strcspn(*entry, "="), *entry);
        size_t size = match_variable(site, text, at, name, value);
        if (size > longest ||
            (size && size == longest && name_is_credential(name) && !name_is_credential(best))) {
            free(best);
            best = text_copy(name);
            longest = size;
        }
        free(name);
    }
    if (best)
        buffer_printf(out, "{{env.%s}}", best);
    free(best);
    return longest;
}

/* The shell has expanded $TOKEN by now, so a variable is known by its value. The caller frees. */
static char *with_exported(const struct site *site, const char *text)
{
    struct buffer out = {0};
    struct placeholder found;
    bool has_placeholder = template_find(text, &found);
    for (const char *at = text; *at;) {
        if (has_placeholder && at >= found.start) {
            buffer_add(&out, at, at < found.end ? (size_t)(found.end - at) : 0);
            at = at < found.end ? found.end : at;
            has_placeholder = template_find(at, &found);
            continue;
        }
        size_t size = add_exported(&out, site, text, at);
        if (!size)
            buffer_add(&out, at, 1);
        at += size ? size : 1;
    }
    return buffer_take(&out);
}

/* IDEMRIG_API_KEY for `api-key`. The prefix keeps it from being one that the server reads. */
static char *variable_name_for(const char *field, bool is_password, const char *value)
{
    struct buffer stem = {0};
    buffer_printf(&stem, "IDEMRIG_");
    for (const char *at = field; *at && stem.size < LONGEST_VARIABLE; at++)
        if (isalnum((unsigned char)*at) || stem.data[stem.size - 1] != '_')
            buffer_printf(&stem, "%c", isalnum((unsigned char)*at) ? toupper(*at) : '_');
    if (!name_is_credential(stem.data) || text_is(stem.data, "IDEMRIG_KEY")) /* `sign` gets that */
        buffer_printf(&stem, "%s%s", stem.data[stem.size - 1] == '_' ? "" : "_",
                      is_password ? "PASSWORD" : "SECRET");
    char *name = text_copy(stem.data);
    for (int number = 2; getenv(name) && !text_is(getenv(name), value); number++) {
        free(name);
        name = text_format("%s_%d", stem.data, number);
    }
    buffer_release(&stem);
    return name;
}

/* Adds the placeholder of a new variable that holds what was typed. */
static void add_variable(struct buffer *out, const struct site *site,
                         const struct credential *typed)
{
    size_t size = (size_t)(typed->end - typed->start);
    char *text = text_format("%.*s", (int)size, typed->start);
    size_t letters = 0;
    while (isalpha((unsigned char)text[letters]))
        letters++;
    struct placeholder found;
    if (!size || template_find(text, &found) ||
        (letters == size && size < SHORTEST_VALUE && !typed->is_password)) {
        buffer_printf(out, "%s", text);
        free(text);
        return;
    }
    char *value = is_url(site->syntax) ? url_decoded(text, size, false) : text_copy(text);
    char *field = text_format("%.*s", (int)typed->name_size, typed->name);
    char *name = variable_name_for(*field ? field : site->name, typed->is_password, value);
    setenv(name, value, 1);
    const char *what = *field && !text_is(field, site->name) ? field : NULL;
    char *origin = text_format("%s%s%s%s%s%s", what ? what : "", what ? " in " : "", site->label,
                               *site->name ? " " : "", site->name,
                               text_is(value, text) ? "" : ", with its %-escapes decoded");
    if (!json_object_get(site->variables, name))
        json_object_set_new(site->variables, name, json_from_text(origin));
    buffer_printf(out, "{{env.%s}}", name);
    free(origin);
    free(name);
    free(field);
    free(value);
    free(text);
}

/* For a field that is a credential from `start` to its end. */
static void add_rest_as_variable(struct buffer *out, const struct site *site, const char *start)
{
    bool is_password = name_kind_of(site->name, strlen(site->name)) == NAME_PASSWORD;
    struct credential typed = {start, start + strlen(start), "", 0, is_password};
    if (!is_password && value_is_ordinary(start, strlen(start)))
        buffer_printf(out, "%s", start);
    else
        add_variable(out, site, &typed);
}

static void add_without_found(struct buffer *out, const struct site *site, const char *text)
{
    const char *end = text + strlen(text);
    for (struct credential found; credential_find(text, end, &found); text = found.end) {
        buffer_add(out, text, (size_t)(found.start - text));
        add_variable(out, site, &found);
    }
    buffer_printf(out, "%s", text);
}

/* Each cookie is judged alone, so that `theme=dark` stays and each login has its own variable. */
static void add_cookies(struct buffer *out, const struct site *site, const char *text)
{
    while (*text) {
        text += strspn(text, "; ");
        size_t size = strcspn(text, ";");
        const char *equals = memchr(text, '=', size);
        size_t name_size = equals ? (size_t)(equals - text) : 0;
        struct credential cookie = {equals ? equals + 1 : text, text + size, text, name_size,
                                    false};
        bool is_secret = cookie.end - cookie.start >= SHORTEST_COOKIE ||
                         name_kind_of(text, name_size) >= NAME_CREDENTIAL;
        buffer_add(out, text, is_secret ? (size_t)(cookie.start - text) : size);
        if (is_secret)
            add_variable(out, site, &cookie);
        text += size;
        buffer_add(out, text, strspn(text, "; "));
    }
}

/*
 * `pair` is USER:PASSWORD, in base64 or not. With no password, as for Stripe, the user is the key.
 */
static void add_basic(struct buffer *out, const struct site *site, const char *pair)
{
    struct buffer decoded = {0};
    bool is_encoded = base64_decode(pair, &decoded) &&
                      strlen(buffer_text(&decoded)) == decoded.size &&
                      text_is_utf8(buffer_text(&decoded)) && strchr(buffer_text(&decoded), ':') &&
                      !strpbrk(buffer_text(&decoded), "\r\n");
    char *plain = is_encoded ? with_exported(site, decoded.data) : text_copy(pair);
    const char *colon = strchr(plain, ':');
    if (!colon) {
        add_rest_as_variable(out, site, plain);
    } else {
        const char *name = colon[1] ? "password" : "user";
        struct credential typed = {colon[1] ? colon + 1 : plain,
                                   colon[1] ? strchr(colon, 0) : colon, name, strlen(name),
                                   colon[1] != '\0'};
        char *user = text_format("%.*s", (int)(typed.start - plain), plain);
        add_without_found(out, site, user);
        add_variable(out, site, &typed);
        buffer_printf(out, "%s", typed.end);
        free(user);
    }
    free(plain);
    buffer_release(&decoded);
}

static void add_field(struct buffer *out, const struct site *site, enum field_place place,
                      const char *typed)
{
    char *text = with_exported(site, typed);
    const char *end = text + strlen(text);
    size_t scheme = credential_scheme_size(text);
    struct placeholder placeholder;
    struct credential found;
    bool is_whole = !template_find(text, &placeholder) &&
                    credential_sign_of(place, site->name, text) &&
                    (name_is_credential(site->name) || !credential_find(text, end, &found));
    if (place == FIELD_HEADER && strcasecmp(site->name, "Cookie") == 0) {
        add_cookies(out, site, text);
    } else if (place == FIELD_HEADER && header_takes_basic(site->name, text)) {
        buffer_add(out, text, scheme);
        add_basic(out, site, text + scheme);
    } else if (is_whole) {
        buffer_add(out, text, scheme);
        add_rest_as_variable(out, site, text + scheme);
    } else {
        add_without_found(out, site, text);
    }
    free(text);
}

static void set_text(json_t *string, struct buffer *text)
{
    json_string_set_nocheck(string, buffer_text(text));
    buffer_release(text);
}

/* Every string in `value`, which is a map of headers or a body. An item has its list's name. */
static void hide_in_fields(struct site site, enum field_place place, json_t *value)
{
    size_t index;
    json_t *part;
    if (json_large_number(value))
        return;
    if (site.syntax == SYNTAX_FORM && *site.name && json_is_object(value))
        value = json_object_get(value, "text"); /* of a file */
    json_array_foreach (value, index, part)
        hide_in_fields(site, place, part);
    if (json_is_string(value)) {
        struct buffer text = {0};
        add_field(&text, &site, place, json_string_value(value));
        set_text(value, &text);
    }
    json_object_foreach (value, site.name, part) {
        /* A variable gives text, so a secret number such as a PIN has to become a string. */
        if (json_is_integer(part) && json_integer_value(part) >= SMALLEST_PIN &&
            name_is_credential(site.name))
            json_object_set_new(value, site.name, json_sprintf("%lld", json_integer_value(part)));
        hide_in_fields(site, place, json_object_get(value, site.name));
    }
}

/* For NAME=VALUE in a command, where only the value's looks show that it is a secret. */
static char *without_secret_assignments(const struct site *site, const char *text)
{
    struct buffer out = {0};
    while (*text) {
        size_t size = strcspn(text, " \t\n=");
        const char *value = text + size + (text[size] != '\0');
        value += text[size] == '=' && *value && strchr("'\"", *value);
        struct credential typed = {value, value + strcspn(value, " \t\n'\";&|)"), text, size,
                                   false};
        char *name = text_format("%.*s", (int)size, text);
        char *copy = text_format("%.*s", (int)(typed.end - value), value);
        buffer_add(&out, text, (size_t)(value - text));
        bool is_secret = text[size] == '=' && !name_is_credential(name) && !strchr(copy, '$') &&
                         variable_is_secret(name, copy);
        if (is_secret)
            add_variable(&out, site, &typed);
        text = is_secret ? typed.end : value;
        free(copy);
        free(name);
    }
    return buffer_take(&out);
}

static void add_text(struct buffer *out, const struct site *site, const char *typed)
{
    char *text = with_exported(site, typed);
    char *command = site->syntax == SYNTAX_COMMAND ? without_secret_assignments(site, text) : NULL;
    add_without_found(out, site, command ? command : text);
    free(command);
    free(text);
}

static void hide_in_text(struct site site, json_t *string)
{
    struct buffer text = {0};
    if (!string)
        return;
    add_text(&text, &site, json_string_value(string));
    set_text(string, &text);
}

static void hide_in_request_line(json_t *variables, json_t *line)
{
    if (!line)
        return;
    struct buffer text = {0};
    char *copy = text_copy(json_string_value(line));
    char *rest = copy;
    buffer_printf(&text, "%s ", strsep(&rest, " "));
    add_text(&text, &(struct site){variables, "the path", "", SYNTAX_PATH}, strsep(&rest, "?"));
    for (char separator = '?'; rest; separator = '&') {
        char *value = strsep(&rest, "&");
        const char *name = strchr(value, '=') ? strsep(&value, "=") : "";
        buffer_printf(&text, "%c%s%s", separator, name,
                      name + strlen(name) + 1 == value ? "=" : "");
        add_field(&text, &(struct site){variables, "the query parameter", name, SYNTAX_QUERY},
                  FIELD_QUERY, value);
    }
    set_text(line, &text);
    free(copy);
}

json_t *draft_hide_secrets(json_t *draft)
{
    json_t *variables = json_object();
    hide_in_request_line(variables, json_at(draft, "/write/request"));
    hide_in_fields((struct site){variables, "the header", "", SYNTAX_PLAIN}, FIELD_HEADER,
                   json_at(draft, "/write/headers"));
    hide_in_fields((struct site){variables, "the body's member", "", SYNTAX_PLAIN}, FIELD_BODY,
                   json_at(draft, "/write/json"));
    hide_in_fields((struct site){variables, "the form's field", "", SYNTAX_FORM}, FIELD_BODY,
                   json_at(draft, "/write/form"));
    hide_in_text((struct site){variables, "the body", "", SYNTAX_PLAIN},
                 json_at(draft, "/write/body"));
    hide_in_text((struct site){variables, "--run", "", SYNTAX_COMMAND},
                 json_at(draft, "/server/run"));
    hide_in_text((struct site){variables, "--prepare", "", SYNTAX_COMMAND},
                 json_object_get(draft, "prepare"));
    const char *name;
    json_t *service;
    json_object_foreach (json_object_get(draft, "services"), name, service)
        hide_in_text((struct site){variables, "--service", name, SYNTAX_COMMAND},
                     json_object_get(service, "run"));
    return variables;
}
