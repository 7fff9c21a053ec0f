#include "harness/client/writes.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/drivers/difference.h"

#include <stdlib.h>
#include <string.h>

enum { KEY_SHOWN = 8 };

struct write *writes_add(struct writes *writes, json_t *marker)
{
    struct write *write = allocate(sizeof *write);
    write->name[0] = (char)('A' + writes->all.count);
    write->marker = marker;
    list_append(&writes->all, write);
    return write;
}

static void free_write(void *item)
{
    struct write *write = item;
    json_decref(write->marker);
    json_decref(write->given_key);
    free(write->key);
    free(write);
}

void writes_release(struct writes *writes)
{
    list_release(&writes->all, free_write);
}

void writes_close(struct writes *writes)
{
    list_foreach (struct write, write, &writes->all)
        write->closed = true;
}

static json_t *parsed_body(const struct mock_request *request)
{
    if (json_object_size(request->form))
        return json_incref(request->form);
    return json_loadb(buffer_text(&request->body), request->body.size, JSON_DECODE_ANY, NULL);
}

/* The request's key as it was sent, from the profile's place for it, or NULL. The caller frees. */
static char *carried_key(const struct client_settings *settings, const struct mock_request *request)
{
    const struct client_key_place *place = &settings->key;
    const char *name;
    json_t *value;
    if (place->header) {
        json_object_foreach (request->headers, name, value)
            if (strcasecmp(name, place->header) == 0)
                return json_to_text(value);
        return NULL;
    }
    json_t *body = parsed_body(request);
    value = place->json ? json_at(body, place->json) : json_object_get(body, place->form);
    char *key = value && !json_is_null(value) ? json_to_text(value) : NULL;
    json_decref(body);
    return key;
}

static bool is_quoted(const char *key)
{
    return key[0] == '"' && key[1] && key[strlen(key) - 1] == '"';
}

/* The request's key without its quotes; NULL if it is missing or empty. The caller frees. */
static char *key_of(const struct client_settings *settings, const struct mock_request *request)
{
    char *carried = carried_key(settings, request);
    int quotes = carried && is_quoted(carried);
    int size = carried ? (int)strlen(carried) - 2 * quotes : 0;
    char *key = size ? text_format("%.*s", size, carried + quotes) : NULL;
    free(carried);
    return key;
}

static bool same_route(const struct mock_request *one, const struct mock_request *other)
{
    return text_is(one->method, other->method) && text_is(one->path, other->path);
}

static bool same_request(const struct client_settings *settings, const struct mock_request *one,
                         const struct mock_request *other)
{
    json_t *bodies[] = {parsed_body(one), parsed_body(other)};
    bool same_values = !settings->compares_bytes && json_equal(bodies[0], bodies[1]);
    json_decref(bodies[0]);
    json_decref(bodies[1]);
    return same_route(one, other) && (same_values || buffers_are_equal(&one->body, &other->body));
}

struct write *writes_find(const struct writes *writes, const struct mock_request *request)
{
    if (text_is(request->method, "GET") || text_is(request->method, "HEAD"))
        return NULL;
    list_foreach (struct write, write, &writes->all)
        if (!write->closed && mock_request_mentions(request, json_string_value(write->marker)))
            return write;

    /* A retry may lack the marker, for example if the first attempt used up a streamed body. */
    struct write *found = NULL;
    char *key = key_of(writes->settings, request);
    list_foreach (struct write, write, &writes->all)
        if (!write->closed && write->first && same_route(write->first, request) &&
            (text_is(key, write->key) || !request->body.size))
            found = write;
    free(key);
    return found;
}

static void add_finding(const struct writes *writes, enum rule rule, enum symptom symptom,
                        const char *note, const char *message)
{
    journal_set(writes->journal, COLUMN_NOTE, "%s", note);
    journal_find(writes->journal, rule, symptom, "%s", message);
}

static void judge_first(const struct writes *writes, const struct write *write)
{
    if (write->given_key && !text_is(write->key, json_string_value(write->given_key)))
        add_finding(writes, RULE_AT_MOST_ONCE, SYMPTOM_GIVEN_KEY_DROPPED, "not the given key",
                    "the key that it was given is not the one that it sent");
    list_foreach (struct write, other, &writes->all)
        if (other != write && text_is(other->key, write->key))
            add_finding(writes, RULE_ISOLATED, SYMPTOM_SHARED_KEY, "another write's key",
                        "two writes share a key, so the second would be replayed or refused");
}

static void report_change(const struct writes *writes, const struct mock_request *first,
                          const struct mock_request *retry)
{
    struct difference difference = {0};
    difference_add_texts(&difference, "the method", first->method, retry->method);
    difference_add_texts(&difference, "the path", first->path, retry->path);
    if (json_object_size(first->form) && !json_equal(first->form, retry->form))
        difference_add_values(&difference, "", first->form, retry->form);
    else
        difference_add_bodies(&difference, &first->body, &retry->body);
    char *words = difference_take_words(&difference);
    char *message = text_format("it changed the request and kept the key: %s", words);
    add_finding(writes, RULE_SAME_REQUEST, SYMPTOM_CHANGED_REQUEST, "not the first request",
                message);
    free(message);
    free(words);
}

static void judge_retry(const struct writes *writes, const struct write *write,
                        const struct mock_request *request, const char *key)
{
    if (write->told == TOLD_REFUSED)
        add_finding(writes, RULE_BOUNDED, SYMPTOM_NEEDLESS_RETRY, "retried a refusal",
                    "it retried a write that was refused");
    else if (!key || !write->key)
        add_finding(writes, RULE_AT_MOST_ONCE, SYMPTOM_NO_KEY, "could apply twice",
                    "it retried without a key");
    else if (!text_is(key, write->key))
        add_finding(writes, RULE_AT_MOST_ONCE, SYMPTOM_NEW_KEY, "could apply twice",
                    "it retried under a new key");
    else if (!same_request(writes->settings, write->first, request))
        report_change(writes, write->first, request);
    else if (write->told == TOLD_APPLIED)
        add_finding(writes, RULE_BOUNDED, SYMPTOM_NEEDLESS_RETRY, "retried a success",
                    "it retried a write that had succeeded");
}

/* Keys are shown by their ends, since many share a prefix. */
static void add_to_timeline(const struct writes *writes, const struct write *write,
                            const struct mock_request *request, const char *key)
{
    size_t hidden = key && strlen(key) > KEY_SHOWN ? strlen(key) - KEY_SHOWN : 0;
    journal_add(writes->journal, write->name, "%s %.60s  %s%s%s", request->method, request->path,
                key ? "key " : "no key", hidden ? "…" : "", key ? key + hidden : "");
}

void writes_take(struct writes *writes, struct write *write, const struct mock_request *request)
{
    char *key = key_of(writes->settings, request);
    add_to_timeline(writes, write, request, key);
    evidence_add(writes->journal->circumstances, FACET_BY, "client");
    if (write->attempts++) {
        judge_retry(writes, write, request, key);
        free(key);
    } else {
        write->first = request;
        write->key = key;
        judge_first(writes, write);
    }
}

void writes_judge_key(const struct writes *writes, const struct write *write)
{
    const char *place = writes->settings->key.name;
    size_t longest = (size_t)writes->settings->longest_key;
    char *carried = carried_key(writes->settings, write->first);
    if (!write->key)
        journal_find(writes->journal, RULE_AT_MOST_ONCE, SYMPTOM_NO_KEY,
                     "the write has no key in %s", place);
    else if (writes->settings->key.quoted && !is_quoted(carried))
        journal_find(writes->journal, RULE_DIALECT, SYMPTOM_MALFORMED_KEY,
                     "the profile's key is a string in double quotes");
    else if (strchr(write->key, '\n'))
        journal_find(writes->journal, RULE_DIALECT, SYMPTOM_MALFORMED_KEY,
                     "%s is there more than once", place);
    else if (longest && strlen(write->key) > longest)
        journal_find(writes->journal, RULE_DIALECT, SYMPTOM_MALFORMED_KEY,
                     "the key has %zu bytes, and the profile allows %zu", strlen(write->key),
                     longest);
    free(carried);
}
