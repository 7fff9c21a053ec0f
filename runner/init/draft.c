#include "runner/init/draft.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/credentials.h"
#include "harness/input/template.h"
#include "runner/init/draft_programs.h"
#include "runner/init/draft_secrets.h"
#include "runner/openapi/nouns.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_MARKED_DRAFTS = 4, ONE_VALUE_MS = 3000 };

/* Moves the key out of the request, since each trial brings its own. NULL if it shows none. */
static json_t *take_key(json_t *request)
{
    static const char *const carriers[] = {"headers", "json", "form"};
    for (size_t i = 0; i < COUNT_OF(carriers); i++) {
        json_t *members = json_object_get(request, carriers[i]);
        const char *name;
        json_t *value;
        json_object_foreach (members, name, value) {
            if (name_kind_of(name, strlen(name)) != NAME_IDEMPOTENCY_KEY || !json_is_string(value))
                continue;
            json_t *key = i == 0   ? json_pack("{sssb}", "header", name, "quoted",
                                               *json_string_value(value) == '"')
                          : i == 1 ? json_pack("{ss+}", "json", "/", name)
                                   : json_pack("{ss}", "form", name);
            json_object_del(members, name);
            return key;
        }
    }
    return NULL;
}

json_t *draft_add_request(json_t *draft, json_t *request)
{
    json_object_set_new(draft, "key", take_key(request));
    json_t *headers = json_object_get(request, "headers");
    json_object_set_new(draft, "write",
                        json_pack("{ss++sO*sO*sO*sO*}", "request", member_text(request, "method"),
                                  " ", member_text(request, "path"), "headers",
                                  json_object_size(headers) ? headers : NULL, "json",
                                  json_object_get(request, "json"), "form",
                                  json_object_get(request, "form"), "body",
                                  json_object_get(request, "body")));
    /* Before the port is looked for, since a secret may hold its digits. */
    json_t *variables = draft_hide_secrets(draft);
    draft_add_port(draft, member_text(request, "port"));
    return variables;
}

/* Adds a copy of `root` for each string below `value`, with the marker in its place. */
static void mark_each(json_t *copies, json_t *root, json_t *value, const char *name)
{
    size_t index;
    const char *member;
    json_t *part;
    json_array_foreach (value, index, part)
        mark_each(copies, root, part, name);
    json_object_foreach (value, member, part)
        mark_each(copies, root, part, member);
    if (!json_is_string(value) ||
        credential_sign_of(FIELD_BODY, name, json_string_value(value)) == SIGN_CERTAIN)
        return;
    char *typed = text_copy(json_string_value(value));
    json_string_set(value, "{{marker}}");
    json_array_insert_new(copies, name_holds_free_text(name) ? 0 : json_array_size(copies),
                          json_deep_copy(root));
    json_string_set(value, typed);
    free(typed);
}

/* A raw body is replaced by the marker, unless that would lose a value that the server needs. */
static void mark_raw_body(json_t *copies, const json_t *root)
{
    const json_t *body = json_at(root, "/write/body");
    if (!body)
        return;
    json_t *copy = json_deep_copy(root);
    const char *kept = template_uses(body, "env") ? json_string_value(body) : NULL;
    bool is_form = kept && strchr(kept, '=') && !strpbrk(kept, " \n");
    json_put_at(copy, "/write/body",
                kept ? json_sprintf("%s%s{{marker}}", kept, is_form ? "&note=" : " ")
                     : json_string("{{marker}}"));
    json_array_append_new(copies, copy);
}

static json_t *marked_drafts(const json_t *draft)
{
    json_t *copies = json_array();
    json_t *root = json_deep_copy(draft);
    if (!template_uses(json_object_get(root, "write"), "marker")) {
        mark_each(copies, root, json_at(root, "/write/json"), "");
        mark_each(copies, root, json_at(root, "/write/form"), "");
        mark_raw_body(copies, root);
    }
    if (!json_array_size(copies))
        json_array_append(copies, root);
    json_decref(root);
    return copies;
}

/* Adds those parameters of the path's query that say who calls, which a read needs too. */
static void add_query_credentials(struct buffer *line, const char *path)
{
    char *copy = text_copy(path);
    char *rest = copy;
    strsep(&rest, "?");
    for (char separator = '?'; rest;) {
        char *value = strsep(&rest, "&");
        const char *name = strsep(&value, "=");
        if (value && credential_sign_of(FIELD_QUERY, name, value)) {
            buffer_printf(line, "%c%s=%s", separator, name, value);
            separator = '&';
        }
    }
    free(copy);
}

/* A GET of the write's path, or for `parent` of the path above it. NULL if that is the root. */
static json_t *reading_back(const json_t *write, bool parent)
{
    const char *path = strchr(member_text(write, "request"), ' ') + 1;
    size_t size = strcspn(path, "?");
    while (parent && size && path[--size] != '/')
        continue;
    json_t *headers = json_deep_copy(json_object_get(write, "headers"));
    json_object_del(headers, "Content-Type");
    struct buffer line = {0};
    buffer_printf(&line, "GET %.*s", (int)size, path);
    add_query_credentials(&line, path);
    json_t *effects = size ? json_pack("{sssO*}", "request", line.data, "headers",
                                       json_object_size(headers) ? headers : NULL)
                           : NULL;
    buffer_release(&line);
    json_decref(headers);
    return effects;
}

static void add_variant(json_t *variants, const json_t *marked, bool parent, bool quoted)
{
    json_t *variant = json_deep_copy(marked);
    if (!json_object_get(marked, "key"))
        json_object_set_new(variant, "key",
                            json_pack("{sssb}", "header", "Idempotency-Key", "quoted", quoted));
    json_t *effects = reading_back(json_object_get(marked, "write"), parent);
    if (json_object_set_new(variant, "effects", effects) == 0)
        json_array_append(variants, variant);
    json_decref(variant);
}

json_t *draft_variants(const json_t *draft)
{
    json_t *variants = json_array();
    json_t *marked = marked_drafts(draft);
    for (size_t i = 0; i < json_array_size(marked) && i < MOST_MARKED_DRAFTS; i++)
        add_variant(variants, json_array_get(marked, i), false, false);
    if (!json_object_get(draft, "key"))
        add_variant(variants, json_array_get(marked, 0), false, true);
    add_variant(variants, json_array_get(marked, 0), true, false);
    json_decref(marked);
    return variants;
}

/*
 * The setting for a lease or a retention that was measured as a lower and an upper bound. The
 * bounds are close if the true value is a round one, and wider otherwise. NULL if no such limit
 * was found.
 */
static json_t *span_setting(struct bounds bounds, bool takes_range)
{
    int64_t least_ms = bounds.least_ms;
    int64_t most_ms = bounds.most_ms;
    if (!least_ms)
        return NULL;
    if (most_ms - least_ms <= ONE_VALUE_MS)
        return json_string(duration_format((least_ms + most_ms) / 2).text);
    if (!takes_range)
        return json_string(duration_format(least_ms - ONE_VALUE_MS / 2).text);
    return json_sprintf("%s..%s", duration_format(least_ms - ONE_VALUE_MS / 2).text,
                        duration_format(most_ms + ONE_VALUE_MS / 2).text);
}

void draft_add_spans(json_t *draft, const struct facts *facts)
{
    /* A claim that is never taken over is a finding until its owner writes `lease: none`. */
    json_object_set_new(draft, "lease", span_setting(facts->lease, true));
    json_t *retention = span_setting(facts->retention, false);
    if (retention)
        json_object_update_new(draft, json_pack("{sosb}", "retention", retention, "expires", true));
    else if (facts->retention.kind == BOUNDS_ENDLESS)
        json_object_set_new(draft, "retention", json_string("forever"));
}
