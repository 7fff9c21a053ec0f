/* Judges a value by its looks, and a field of a request by its name and where its value is from. */
#include "harness/input/credentials.h"

#include "harness/base/text.h"
#include "harness/input/template.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { SHORTEST_OPAQUE = 12, SHORTEST_RANDOM_RUN = 16 };
enum { LONGEST_PLAIN_WORD = 11, LONGEST_SMALL_NUMBER = 3 };

bool value_is_opaque(const char *value, size_t size)
{
    size_t digits = 0, capitals = 0, small = 0;
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)value[i];
        if (byte <= ' ' || strchr("\"'{}[]<>,;", byte) || text_starts(value + i, "://"))
            return false;
        digits += isdigit(byte) != 0;
        capitals += isupper(byte) != 0;
        small += islower(byte) != 0;
    }
    bool is_mixed = (digits >= 3 && capitals + small >= 3) || (digits && capitals && small) ||
                    (capitals >= 4 && small >= 4);
    return size >= SHORTEST_OPAQUE && is_mixed && !value_is_ordinary(value, size);
}

/* Base64 may start with a slash too, but not with a folder's name in small letters after it. */
static bool is_path(const char *value, size_t size)
{
    if (text_starts(value, "./") || text_starts(value, "../") || text_starts(value, "~/") ||
        text_starts(value, "/Users/"))
        return true;
    size_t at = 1;
    while (at < size && (islower((unsigned char)value[at]) || strchr("_-.", value[at])))
        at++;
    return value[0] == '/' && (at == size || (at > 3 && value[at] == '/'));
}

bool value_is_ordinary(const char *value, size_t size)
{
    if (!size || is_path(value, size) || strspn(value, "*[]{}") >= size)
        return true;
    if (size <= LONGEST_SMALL_NUMBER && strspn(value, "0123456789") >= size)
        return true;
    if (size > LONGEST_PLAIN_WORD)
        return false;
    char word[LONGEST_PLAIN_WORD + 1] = "";
    for (size_t i = 0; i < size; i++)
        word[i] = (char)tolower((unsigned char)value[i]);
    return text_has_word(
        "true false yes no on off ok null nil none undefined unset missing invalid "
        "expired required optional enabled disabled failed",
        word);
}

/* Stricter than value_is_opaque, which a version or the name of a platform may satisfy. */
static bool has_random_run(const char *value)
{
    for (const char *at = value; *at;) {
        size_t size = 0;
        while (isalnum((unsigned char)at[size]))
            size++;
        if (size >= SHORTEST_RANDOM_RUN && value_is_opaque(at, size))
            return true;
        at += size ? size : 1;
    }
    return false;
}

bool variable_is_secret(const char *name, const char *value)
{
    enum name_kind kind = name_kind_of(name, strlen(name));
    bool looks_random = value_is_opaque(value, strlen(value)) && has_random_run(value);
    return !variable_is_ordinary(name, value) &&
           (kind >= NAME_CREDENTIAL || (kind == NAME_UNKNOWN && looks_random));
}

bool header_takes_basic(const char *name, const char *value)
{
    return strcasestr(name, "authorization") && strncasecmp(value, "Basic ", strlen("Basic ")) == 0;
}

static bool holds_credential(const char *text)
{
    struct credential found;
    return credential_find(text, text + strlen(text), &found);
}

/* Values that idemrig makes for a write or a world, as opposed to ones that a call captured. */
static bool is_made_by_idemrig(const char *placeholder)
{
    return strchr(placeholder, '.') || text_has_word("marker key port dir", placeholder);
}

static enum credential_sign sign_of_placeholder(enum field_place place, const char *placeholder)
{
    if (text_is(placeholder, "tenant"))
        return SIGN_CERTAIN;
    if (text_starts(placeholder, "tenant."))
        return place == FIELD_HEADER || name_is_credential(placeholder) ? SIGN_CERTAIN
                                                                        : SIGN_LIKELY;
    if (text_starts(placeholder, "env.")) {
        const char *variable = placeholder + strlen("env.");
        const char *value = getenv(variable);
        if (!value || variable_is_ordinary(variable, value))
            return SIGN_NONE;
        if (variable_is_secret(variable, value) || holds_credential(value))
            return SIGN_CERTAIN;
        return place != FIELD_BODY || value_is_opaque(value, strlen(value)) ? SIGN_LIKELY
                                                                            : SIGN_NONE;
    }
    if (is_made_by_idemrig(placeholder))
        return SIGN_NONE;
    if (name_is_credential(placeholder))
        return SIGN_CERTAIN;
    return place == FIELD_HEADER ? SIGN_LIKELY : SIGN_NONE;
}

enum credential_sign credential_sign_of(enum field_place place, const char *name,
                                        const char *template)
{
    enum name_kind kind = name_kind_of(name, strlen(name));
    enum credential_sign sign = SIGN_NONE;
    struct placeholder found;
    bool is_literal = true;
    for (const char *at = template; template_find(at, &found); at = found.end) {
        /* Without these the request would be another write, and not the same one by nobody. */
        if (text_has_word("marker key op.uuid", found.name) && place != FIELD_HEADER)
            return SIGN_NONE;
        if (text_is(found.name, "key"))
            return SIGN_NONE;
        enum credential_sign own = sign_of_placeholder(place, found.name);
        sign = own > sign ? own : sign;
        is_literal = false;
    }
    if (sign == SIGN_CERTAIN || kind >= NAME_CREDENTIAL || holds_credential(template))
        return SIGN_CERTAIN;
    if (kind != NAME_UNKNOWN) {
        /* A header such as X-User-Id says who calls, once its value is kept out of the file. */
        bool names_caller = place == FIELD_HEADER && kind == NAME_ORDINARY && strlen(name) > 2 &&
                            strcasecmp(name + strlen(name) - 2, "id") == 0;
        return names_caller ? sign : SIGN_NONE;
    }
    if (is_literal && place != FIELD_BODY && value_is_opaque(template, strlen(template)))
        return SIGN_LIKELY;
    return sign;
}

enum credential_sign credential_sign_of_header(const char *name, const json_t *value)
{
    if (json_is_string(value))
        return credential_sign_of(FIELD_HEADER, name, json_string_value(value));
    enum credential_sign surest = SIGN_NONE;
    for (size_t i = 0; i < json_array_size(value); i++) {
        enum credential_sign sign = credential_sign_of_header(name, json_array_get(value, i));
        surest = sign > surest ? sign : surest;
    }
    return surest;
}
