#include "harness/drivers/anonymous.h"

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/input/credentials.h"
#include "harness/input/template.h"

#include <stdlib.h>
#include <string.h>

/* Takes the place of a credential that cannot be left out without changing the request's form. */
#define WRONG_VALUE "not-the-credential"

/* Removes the headers that look like credentials, and returns how sure the surest one was. */
static enum credential_sign strip_headers(json_t *headers)
{
    enum credential_sign surest = SIGN_NONE;
    const char *name;
    json_t *value;
    void *next;
    json_object_foreach_safe (headers, next, name, value) {
        enum credential_sign sign = credential_sign_of_header(name, value);
        surest = sign > surest ? sign : surest;
        if (sign)
            json_object_del(headers, name);
    }
    return surest;
}

/*
 * Whether to remove a field of the query or body. If a header certainly identifies the caller, a
 * field that only looks like a credential, such as a payment's token, is kept as the write's data.
 * Removing it would change the request, which the server would then refuse as a reuse of the key.
 * That would hide a server that replays answers to anybody.
 */
static bool is_left_out(enum credential_sign sign, bool header_named_caller)
{
    return sign == SIGN_CERTAIN || (sign == SIGN_LIKELY && !header_named_caller);
}

static enum credential_sign sign_of_member(const char *name, const json_t *value)
{
    if (json_is_string(value))
        return credential_sign_of(FIELD_BODY, name, json_string_value(value));
    return name_is_credential(name) && !template_uses(value, "marker") && !json_is_boolean(value)
               ? SIGN_CERTAIN
               : SIGN_NONE;
}

/*
 * Removes credentials from a body, but gives a password a wrong value instead. A password is often
 * the data of a sign-up and not a credential. With a wrong one a sign-up still succeeds, which
 * shows that the write needs no credential. With none it would be refused.
 */
static void strip_members(json_t *body, bool header_named_caller)
{
    size_t index;
    const char *name;
    json_t *value;
    void *next;
    json_array_foreach (body, index, value)
        strip_members(value, header_named_caller);
    json_object_foreach_safe (body, next, name, value) {
        if (!is_left_out(sign_of_member(name, value), header_named_caller)) {
            if (!header_named_caller)
                strip_members(value, false);
        } else if (json_is_string(value) && name_kind_of(name, strlen(name)) == NAME_PASSWORD) {
            json_string_set(value, WRONG_VALUE);
        } else {
            json_object_del(body, name);
        }
    }
}

/*
 * Copies text that has no fields to remove, with a wrong value in place of each credential.
 * {{tenant}} is kept in a path, because there it selects the route.
 */
static void add_with_wrong_values(struct buffer *out, const char *text, bool is_path)
{
    const char *end = text + strlen(text);
    struct buffer halfway = {0};
    for (struct credential found; credential_find(text, end, &found); text = found.end)
        buffer_printf(&halfway, "%.*s" WRONG_VALUE, (int)(found.start - text), text);
    buffer_printf(&halfway, "%s", text);

    text = buffer_text(&halfway);
    for (struct placeholder found; template_find(text, &found); text = found.end) {
        char *typed = text_format("{{%s}}", found.name);
        enum credential_sign sign = credential_sign_of(FIELD_BODY, "", typed);
        bool is_secret = is_path ? sign == SIGN_CERTAIN && !text_is(found.name, "tenant") : sign;
        buffer_printf(out, "%.*s%s", (int)(found.start - text), text,
                      is_secret ? WRONG_VALUE : typed);
        free(typed);
    }
    buffer_printf(out, "%s", text);
    buffer_release(&halfway);
}

static void strip_path(json_t *path, bool header_named_caller)
{
    struct buffer kept = {0};
    char *copy = text_copy(json_string_value(path));
    char *rest = copy;
    add_with_wrong_values(&kept, strsep(&rest, "?"), true);
    for (const char *separator = "?"; rest;) {
        char *value = strsep(&rest, "&");
        const char *name = strsep(&value, "=");
        if (value && is_left_out(credential_sign_of(FIELD_QUERY, name, value), header_named_caller))
            continue;
        buffer_printf(&kept, "%s%s%s%s", separator, name, value ? "=" : "", value ? value : "");
        separator = "&";
    }
    json_string_set(path, buffer_text(&kept));
    buffer_release(&kept);
    free(copy);
}

json_t *request_without_credentials(const json_t *request)
{
    json_t *copy = json_deep_copy(request);
    bool header_named_caller = strip_headers(json_object_get(copy, "headers")) == SIGN_CERTAIN;
    json_t *path = json_object_get(copy, "path");
    if (json_is_string(path))
        strip_path(path, header_named_caller);
    strip_members(json_object_get(copy, "json"), header_named_caller);
    strip_members(json_object_get(copy, "form"), header_named_caller);
    json_t *text = json_object_get(copy, json_object_get(copy, "run") ? "run" : "body");
    if (text) {
        struct buffer wrong = {0};
        add_with_wrong_values(&wrong, json_string_value(text), false);
        json_string_set(text, buffer_text(&wrong));
        buffer_release(&wrong);
    }
    return copy;
}
