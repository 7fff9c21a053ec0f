#include "harness/input/scope.h"

#include "harness/base/json.h"
#include "harness/input/nearest.h"
#include "harness/input/template.h"

#include <stdlib.h>
#include <string.h>

struct scope scope_within(const struct scope *outer)
{
    return (struct scope){json_copy(outer->names), outer->ports, outer->elsewhere};
}

void scope_release(struct scope *scope)
{
    json_decref(scope->names);
    scope->names = NULL;
}

void scope_add(struct scope *scope, const char *name, const char *part)
{
    char *whole = part ? text_format("%s.%s", name, part) : text_copy(name);
    json_object_set_new(scope->names, whole, json_true());
    free(whole);
}

/* Why a name that is in no scope, or not in this one, has no value. The caller frees. */
static char *explain_missing(const struct scope *scope, const char *name)
{
    struct nearest nearest = {.typed = name};
    struct buffer known = {0};
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (scope->names, key, value) {
        nearest_offer(&nearest, key);
        buffer_printf(&known, "%s, ", key);
    }
    nearest_offer(&nearest, scope->ports ? "port" : NULL);

    char *family = text_format("%.*s", (int)strcspn(name, "."), name);
    const char *reason = member_text(scope->elsewhere, name);
    if (!reason && !nearest.best)
        reason = member_text(scope->elsewhere, family);
    char *message = NULL;
    if (reason)
        message = text_format("{{%s}} is not available here: %s", name, reason);
    else if (nearest.best)
        message =
            text_format("unknown placeholder {{%s}}; did you mean {{%s}}?", name, nearest.best);
    else
        message = text_format("unknown placeholder {{%s}}\nKnown here: %s%senv.NAME", name,
                              buffer_text(&known), scope->ports ? "port, port.NAME, " : "");
    free(family);
    buffer_release(&known);
    return message;
}

/* NULL if the placeholder has a value. The caller frees. */
static char *problem_with(const struct scope *scope, const char *name)
{
    if (json_object_get(scope->names, name) || (scope->ports && text_is(name, "port")))
        return NULL;
    if (scope->ports && text_starts(name, "port.")) {
        const char *port = name + strlen("port.");
        if (!json_has_text(scope->ports, port))
            json_array_append_new(scope->ports, json_string(port));
        return NULL;
    }
    if (text_starts(name, "env.")) {
        const char *variable = name + strlen("env.");
        return getenv(variable) ? NULL
                                : text_format("the environment variable %s is not set", variable);
    }
    return explain_missing(scope, name);
}

static void check_text(const struct scope *scope, struct node node, const char *text)
{
    struct placeholder found;
    for (; !node.reading->failed && template_find(text, &found); text = found.end) {
        char *problem = problem_with(scope, found.name);
        char *typed = text_format("%.*s", (int)(found.end - found.start), found.start);
        if (problem && node_fails_first(node))
            document_reject_part(node.document, node.pointer, typed, node.reading->error, "%s",
                                 problem);
        free(typed);
        free(problem);
    }
}

void scope_check(const struct scope *scope, struct node node)
{
    const char *text = json_string_value(node.value);
    if (text && strlen(text) != json_string_length(node.value) && !strstr(node.pointer, "/json"))
        node_reject(node, "only a `json` body can contain a NUL");
    if (text)
        check_text(scope, node, text);
    for (size_t i = 0; i < json_array_size(node.value); i++)
        scope_check(scope, node_item(node, i));
    node_foreach (member, node) {
        check_text(scope, node, member.name);
        scope_check(scope, member);
    }
}
