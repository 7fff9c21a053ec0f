#include "runner/openapi/security.h"

#include "harness/base/json.h"
#include "harness/input/credentials.h"
#include "harness/input/template.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_STEM = 60, MOST_REQUIREMENTS = 16 };

/* The credentials of one requirement. */
struct grant {
    const struct security *security;
    json_t *parts;
    json_t *variables;
};

static const char *spelling_of(const json_t *headers, const char *name)
{
    const char *spelling;
    json_t *unused;
    json_object_foreach ((json_t *)headers, spelling, unused)
        if (strcasecmp(spelling, name) == 0)
            return spelling;
    return NULL;
}

void parts_set_header(json_t *parts, const char *name, json_t *value)
{
    json_object_update_missing_new(parts, json_pack("{s{}}", "header"));
    json_t *headers = json_object_get(parts, "header");
    const char *spelling = spelling_of(headers, name);
    json_object_set_new(headers, spelling ? spelling : name, value);
}

/*
 * Adds {{env.IDEMRIG_API_KEY}} for `apiKey`. The prefix keeps a file from naming a variable that is
 * meant for something else, and the name is always one whose value gets masked.
 */
static void add_variable(struct buffer *out, const struct grant *grant, const char *name,
                         const char *suffix, const char *what)
{
    struct buffer variable = {0};
    buffer_printf(&variable, "IDEMRIG_");
    for (const char *at = name; *at && variable.size < LONGEST_STEM; at++) {
        bool is_letter = isalnum((unsigned char)*at);
        bool starts_word =
            at > name && isupper((unsigned char)*at) && islower((unsigned char)at[-1]);
        if ((!is_letter || starts_word) && variable.data[variable.size - 1] != '_')
            buffer_add(&variable, "_", 1);
        if (is_letter)
            buffer_printf(&variable, "%c", toupper((unsigned char)*at));
    }
    if (!suffix && (!name_is_credential(variable.data) || text_is(variable.data, "IDEMRIG_KEY")))
        suffix = "SECRET";
    if (suffix)
        buffer_printf(&variable, "%s%s", variable.data[variable.size - 1] == '_' ? "" : "_",
                      suffix);
    char *origin = text_format("%s `%.80s`", what, name);
    json_object_set_new(grant->variables, variable.data, json_from_text(origin));
    free(origin);
    buffer_printf(out, "{{env.%s}}", variable.data);
    buffer_release(&variable);
}

static void put(const struct grant *grant, const char *place, const char *name,
                struct buffer *value)
{
    char *escaped = template_escape(name);
    char *base = text_format("/%s", place);
    char *pointer = pointer_join(base, escaped);
    if (text_is(place, "header"))
        parts_set_header(grant->parts, name, json_string(buffer_text(value)));
    else
        json_put_at(grant->parts, pointer, json_string(buffer_text(value)));
    free(pointer);
    free(base);
    free(escaped);
    buffer_release(value);
}

/* Whether it takes a variable: the user may have given that header already. */
static bool is_open(const struct grant *grant, const char *place, const char *name)
{
    if (!name || !text_has_word("header query cookie", place))
        return false;
    const char *header = text_is(place, "cookie") ? "Cookie" : name;
    return text_is(place, "query") ||
           (header_name_is_valid(name) && !spelling_of(grant->security->headers, header));
}

static void add_scheme(const struct grant *grant, const char *name)
{
    const struct api *api = grant->security->api;
    const json_t *scheme = api_member(
        api, api_member(api, api_member(api, api->root, "components"), "securitySchemes"), name);
    struct buffer value = {0};
    if (member_is(scheme, "type", "apiKey") &&
        is_open(grant, member_text(scheme, "in"), member_text(scheme, "name"))) {
        add_variable(&value, grant, name, NULL, "the key of the security scheme");
        put(grant, member_text(scheme, "in"), member_text(scheme, "name"), &value);
    }
    if (!text_has_word("http oauth2 openIdConnect", member_text(scheme, "type")) ||
        !is_open(grant, "header", "Authorization"))
        return;
    const char *word = member_text_or(scheme, "scheme", "bearer");
    if (strcasecmp(word, "basic") == 0) {
        buffer_printf(&value, "Basic ");
        add_variable(&value, grant, name, "USER", "the user of the security scheme");
        buffer_printf(&value, ":");
        add_variable(&value, grant, name, "PASSWORD", "the password of the security scheme");
    } else {
        buffer_printf(&value, "%s ",
                      strcasecmp(word, "bearer") != 0 && header_name_is_valid(word) ? word
                                                                                    : "Bearer");
        add_variable(&value, grant, name, NULL, "the token of the security scheme");
    }
    put(grant, "header", "Authorization", &value);
}

static void add_requirement(const struct grant *grant, const json_t *requirement)
{
    const char *name;
    json_t *scopes;
    json_object_foreach ((json_t *)requirement, name, scopes)
        add_scheme(grant, name);
}

/* Best is a credential that is at hand, and next a requirement that asks for none. */
static int rate(const struct security *security, const json_t *requirement)
{
    struct grant trial = {security, json_object(), json_object()};
    add_requirement(&trial, requirement);
    bool is_at_hand = true;
    const char *name;
    json_t *unused;
    json_object_foreach (trial.variables, name, unused)
        is_at_hand &= getenv(name) != NULL;
    json_decref(trial.parts);
    json_decref(trial.variables);
    return !is_at_hand ? 0 : json_object_size(requirement) ? 2 : 1;
}

static const json_t *choose_requirement(const struct security *security,
                                        const struct api_operation *operation)
{
    const json_t *own = json_object_get(operation->value, "security");
    const json_t *all = own ? own : json_object_get(security->api->root, "security");
    const json_t *best = json_array_get(all, 0);
    for (size_t i = 1; i < json_array_size(all) && i < MOST_REQUIREMENTS; i++)
        if (rate(security, json_array_get(all, i)) > rate(security, best))
            best = json_array_get(all, i);
    return best;
}

static void add_credential_parameters(const struct grant *grant, const struct sample *sample)
{
    list_foreach (const struct slot, slot, &sample->slots) {
        const char *rest = slot->pointer;
        char *place = pointer_take(&rest);
        if (slot->is_filled && name_is_credential(slot->name) && !slot->facets.choice &&
            is_open(grant, place, slot->name)) {
            struct buffer value = {0};
            add_variable(&value, grant, slot->name, NULL, "the whole value of the parameter");
            put(grant, place, slot->name, &value);
        }
        free(place);
    }
}

json_t *security_apply(const struct security *security, const struct api_operation *operation,
                       const struct sample *sample)
{
    struct grant grant = {security, json_deep_copy(sample->value), security->variables};
    add_credential_parameters(&grant, sample);
    add_requirement(&grant, choose_requirement(security, operation));
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)security->headers, name, value)
        parts_set_header(grant.parts, name, json_deep_copy(value));
    return grant.parts;
}
