#include "runner/init/draft.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/credentials.h"
#include "harness/input/requests.h"
#include "harness/input/template.h"
#include "runner/init/draft_programs.h"
#include "runner/init/draft_secrets.h"
#include "runner/init/write_fields.h"
#include "runner/openapi/nouns.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_MARKED_DRAFTS = 8, MOST_MARKED_NUMBERS = 4, ONE_VALUE_MS = 3000 };

static bool is_header(const struct write_field *field)
{
    return text_starts(field->pointer, "/headers/");
}

/* A name that says so is surer than one such as `request_id`, which may only trace a request. */
static const struct write_field *find_key(const struct list *fields)
{
    const struct write_field *likely = NULL;
    list_foreach (const struct write_field, field, fields) {
        if (name_kind_of(field->name, strlen(field->name)) != NAME_IDEMPOTENCY_KEY)
            continue;
        if (strcasestr(field->name, "idempoten"))
            return field;
        likely = likely ? likely : field;
    }
    return likely;
}

/* The `key` setting for that place, or NULL if only {{key}} can stand there. */
static json_t *key_setting(const json_t *write, const struct write_field *key)
{
    /* `key` would make it the last part, and a server may need its fields before a file. */
    bool is_part = text_starts(key->pointer, "/form") &&
                   headers_ask_for_multipart(json_object_get(write, "headers"));
    if (!key->is_member || is_part)
        return NULL;
    if (is_header(key))
        return json_pack("{sssb}", "header", key->name, "quoted", *key->value == '"');
    return text_starts(key->pointer, "/json")
               ? json_pack("{ss}", "json", key->pointer + strlen("/json"))
               : json_pack("{ss}", "form", key->name);
}

/*
 * Moves the key out of the write, since each trial brings its own. A second field that is named as
 * a key must change too, or every write would be a retry of the first.
 */
static void take_key(json_t *draft, json_t *write)
{
    struct list fields = write_fields_list(write);
    const struct write_field *key = template_uses(write, "key") ? NULL : find_key(&fields);
    json_t *setting = key ? key_setting(write, key) : NULL;
    for (size_t i = fields.count; key && i--;) {
        const struct write_field *field = fields.items[i];
        bool is_copy = name_kind_of(field->name, strlen(field->name)) == NAME_IDEMPOTENCY_KEY &&
                       text_is(field->value, key->value);
        if (field == key && setting)
            json_remove_at(write, field->pointer);
        else if (is_copy)
            write_field_replace(write, field, "{{key}}");
        else if (strcasestr(field->name, "idempoten") && name_ends_in(field->name, "key token id"))
            write_field_replace(write, field, "{{op.uuid}}");
    }
    json_object_set_new(draft, "key", setting);
    write_fields_release(&fields);
}

bool draft_has_key(const json_t *draft)
{
    return json_object_get(draft, "key") || template_uses(json_object_get(draft, "write"), "key");
}

void draft_set_scheme(json_t *draft, const char *scheme)
{
    if (text_is(scheme, "http"))
        json_remove_at(draft, "/server/scheme");
    else
        json_put_at(draft, "/server/scheme", json_string(scheme));
}

static void drop_empty_headers(json_t *call)
{
    if (!json_object_size(json_object_get(call, "headers")))
        json_object_del(call, "headers");
}

json_t *draft_add_request(json_t *draft, json_t *request)
{
    json_t *write =
        json_pack("{ss++sOsO*sO*sO*}", "request", member_text(request, "method"), " ",
                  member_text(request, "path"), "headers", json_object_get(request, "headers"),
                  "json", json_object_get(request, "json"), "form",
                  json_object_get(request, "form"), "body", json_object_get(request, "body"));
    json_object_set_new(draft, "write", write);
    take_key(draft, write);
    drop_empty_headers(write);
    /* Before the port is looked for, since a secret may hold its digits. */
    json_t *variables = draft_hide_secrets(draft);
    draft_add_port(draft, member_text(request, "port"));
    draft_set_scheme(draft, member_text(request, "scheme"));
    return variables;
}

static bool may_take_marker(const struct write_field *field)
{
    struct placeholder found;
    bool is_key = template_find(field->value, &found) && text_has_word("key op.uuid", found.name);
    return !is_header(field) && !is_key &&
           credential_sign_of(FIELD_BODY, field->name, field->value) != SIGN_CERTAIN;
}

/* Adds a copy of the draft for each field of one kind, with the marker in its place. */
static void mark_each(json_t *copies, const json_t *draft, const struct list *fields, bool in_query,
                      bool is_free_text)
{
    list_foreach (const struct write_field, field, fields) {
        if (json_array_size(copies) == MOST_MARKED_DRAFTS || !may_take_marker(field) ||
            text_is(field->pointer, "/request") != in_query ||
            name_holds_free_text(field->name) != is_free_text)
            continue;
        json_t *copy = json_deep_copy(draft);
        write_field_replace(json_object_get(copy, "write"), field, "{{marker}}");
        json_array_append_new(copies, copy);
    }
}

/* A raw body is replaced by the marker, unless that would lose a value that the server needs. */
static void mark_raw_body(json_t *copies, const json_t *draft)
{
    const json_t *body = json_at(draft, "/write/body");
    if (!json_string_length(body))
        return;
    json_t *copy = json_deep_copy(draft);
    const char *kept =
        template_uses(body, "env") || template_uses(body, "key") ? json_string_value(body) : NULL;
    bool is_form = kept && strchr(kept, '=') && !strpbrk(kept, " \n");
    json_put_at(copy, "/write/body",
                kept ? json_sprintf("%s%s{{marker}}", kept, is_form ? "&note=" : " ")
                     : json_string("{{marker}}"));
    json_array_append_new(copies, copy);
}

/*
 * Adds a copy of the draft for each size of marker. The longest comes first, since nothing else is
 * mistaken for it. Shorter ones get past a limit on an amount, a rate or a coordinate.
 */
static void mark_number(json_t *copies, const json_t *draft, const struct write_field *field)
{
    static const struct {
        int least, most, places;
    } sizes[] = {
        {1000000, 9999999, 0}, {10000, 29999, 0}, {10000, 99999, 2}, {100, 999, 2}, {1, 9, 6}};
    bool is_decimal = strchr(field->value, '.');
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        if (is_decimal != (sizes[i].places > 0))
            continue;
        json_t *kind = json_pack("{sssisi}", "type", is_decimal ? "decimal" : "integer", "min",
                                 sizes[i].least, "max", sizes[i].most);
        if (is_decimal)
            json_object_set_new(kind, "places", json_integer(sizes[i].places));
        if (field->is_text && text_starts(field->pointer, "/json"))
            json_object_set_new(kind, "quoted", json_true());
        json_t *copy = json_deep_copy(draft);
        write_field_replace(json_object_get(copy, "write"), field, "{{marker}}");
        json_object_set_new(copy, "marker", kind);
        json_array_append_new(copies, copy);
    }
}

/* Amounts come first. An id or a key is left alone, since another would name nothing. */
static void mark_numbers(json_t *copies, const json_t *draft)
{
    struct list numbers = write_numbers_list(json_object_get(draft, "write"));
    size_t marked = 0;
    for (int wants_amount = 1; wants_amount >= 0; wants_amount--) {
        list_foreach (const struct write_field, field, &numbers) {
            bool is_amount = name_ends_in(field->name, "amount cents price total");
            if (marked == MOST_MARKED_NUMBERS || is_amount != wants_amount ||
                !may_take_marker(field) || name_ends_in(field->name, "id ids key"))
                continue;
            mark_number(copies, draft, field);
            marked++;
        }
    }
    write_fields_release(&numbers);
}

static json_t *marked_drafts(const json_t *draft)
{
    json_t *copies = json_array();
    const json_t *write = json_object_get(draft, "write");
    if (!template_uses(write, "marker")) {
        struct list fields = write_fields_list(write);
        mark_each(copies, draft, &fields, false, true);
        mark_each(copies, draft, &fields, false, false);
        if (!json_array_size(copies))
            mark_raw_body(copies, draft);
        mark_each(copies, draft, &fields, true, true);
        mark_each(copies, draft, &fields, true, false);
        write_fields_release(&fields);
        mark_numbers(copies, draft);
    }
    if (!json_array_size(copies))
        json_array_append_new(copies, json_deep_copy(draft));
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

/* The write's headers, less those that are about its body or its key. A new object. */
static json_t *headers_for_reading(const json_t *write)
{
    json_t *headers = json_object();
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(write, "headers"), name, value)
        if (strcasecmp(name, "Content-Type") != 0 && strcasecmp(name, "Transfer-Encoding") != 0 &&
            !template_uses(value, "key") && !template_uses(value, "op"))
            json_object_set_new(headers, name, json_deep_copy(value));
    return headers;
}

json_t *draft_reading_back(const json_t *write, bool parent)
{
    const char *path = strchr(member_text(write, "request"), ' ') + 1;
    size_t size = strcspn(path, "?");
    while (parent && size && path[--size] != '/')
        continue;
    if (!size)
        return NULL;
    struct buffer line = {0};
    buffer_printf(&line, "GET %.*s", (int)size, path);
    add_query_credentials(&line, path);
    json_t *effects =
        json_pack("{ssso}", "request", line.data, "headers", headers_for_reading(write));
    drop_empty_headers(effects);
    buffer_release(&line);
    return effects;
}

/* For a server that takes only its own address as Host, and so in Origin and Referer too. */
static void use_own_host(json_t *write, const char *url_host)
{
    json_t *headers = json_object_get(write, "headers");
    json_object_del(headers, "Host");
    const char *name;
    json_t *value;
    json_object_foreach (headers, name, value) {
        const char *url = json_string_value(value);
        const char *host = url ? strstr(url, "//") : NULL;
        if (host && text_starts(host + 2, url_host))
            json_object_set_new(headers, name,
                                json_sprintf("%.*s//127.0.0.1:{{port}}%s", (int)(host - url), url,
                                             host + 2 + strlen(url_host)));
    }
    drop_empty_headers(write);
}

static void add_variants(json_t *variants, const json_t *marked, bool quoted, const char *url_host)
{
    size_t index;
    const json_t *draft;
    json_array_foreach (marked, index, draft) {
        json_t *variant = json_deep_copy(draft);
        json_t *write = json_object_get(variant, "write");
        if (!draft_has_key(draft))
            json_object_set_new(variant, "key",
                                json_pack("{sssb}", "header", "Idempotency-Key", "quoted", quoted));
        if (url_host)
            use_own_host(write, url_host);
        json_object_set_new(variant, "effects", draft_reading_back(write, false));
        json_array_append_new(variants, variant);
    }
}

json_t *draft_variants(const json_t *draft, const char *url_host)
{
    json_t *variants = json_array();
    json_auto_t *marked = marked_drafts(draft);
    for (int quoted = 0; quoted <= !draft_has_key(draft); quoted++) {
        add_variants(variants, marked, quoted, NULL);
        if (url_host)
            add_variants(variants, marked, quoted, url_host);
    }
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

void draft_name_tenant(json_t *draft)
{
    const char *name;
    json_t *value;
    json_object_foreach (json_at(draft, "/write/headers"), name, value) {
        if (!json_is_string(value) || !template_uses(value, "env") ||
            credential_sign_of_header(name, value) != SIGN_CERTAIN)
            continue;
        json_object_set_new(draft, "tenants", json_pack("[O]", value));
        json_t *reading = json_at(draft, "/effects/headers");
        if (json_object_get(reading, name))
            json_object_set_new(reading, name, json_string("{{tenant}}"));
        json_object_set_new(json_at(draft, "/write/headers"), name, json_string("{{tenant}}"));
        return;
    }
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
