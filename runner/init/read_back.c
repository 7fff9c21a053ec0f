#include "runner/init/read_back.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/template.h"
#include "runner/init/paging.h"
#include "runner/openapi/nouns.h"
#include "runner/openapi/render.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_READS = 24, DEEPEST_LIST = 4 };

/* How a GET's route stands to that of a write, such as /orders/{}/refunds. */
enum kinship {
    KIN_SAME,
    KIN_OWNER,    /* /orders/{} */
    KIN_BESIDE,   /* /orders/{}/events */
    KIN_NAMESAKE, /* /refunds */
    KIN_ABOVE,    /* /orders */
    KIN_FAR,
    KIN_NONE,
};

static enum kinship kinship_of(const struct api_operation *reader,
                               const struct api_operation *writer)
{
    const char *read = reader->route;
    const char *write = writer->route;
    size_t shared = 0;
    while (read[shared] && read[shared] == write[shared])
        shared++;
    if (text_is(read, write))
        return KIN_SAME;
    /* A record of requests shows a replay too, which would pass for a second effect. */
    if (text_has_word("log auditlog accesslog requestlog audit debug metric trace",
                      reader->noun.text))
        return KIN_NONE;
    if (memchr(read, '}', shared))
        return read[shared] ? KIN_BESIDE : KIN_OWNER;
    if (nouns_match(reader->noun, writer->noun))
        return KIN_NAMESAKE;
    if (shared && !read[shared] && strchr("/:", write[shared]))
        return KIN_ABOVE;
    return text_is(reader->noun.text, "request") ? KIN_NONE : KIN_FAR;
}

static bool is_endless_stream(const struct api *api, const struct api_operation *operation)
{
    const json_t *content = api_member(
        api, api_member(api, api_member(api, operation->value, "responses"), "200"), "content");
    return json_object_size(content) == 1 && json_object_get(content, "text/event-stream");
}

static void free_read(void *pointer)
{
    struct read_back *read = pointer;
    api_request_release(&read->request);
    json_decref(read->parts);
    free(read);
}

static void add_read(struct parents *parents, const struct api_operation *operation,
                     bool is_related, struct list *reads)
{
    struct api_client *client = parents->client;
    struct read_back *read = allocate(sizeof *read);
    if (!api_request_init(&read->request, client->api, operation)) {
        free_read(read);
        return;
    }
    const struct sample *sample = read->request.samples.items[0];
    read->is_related = is_related;
    read->parts = security_apply(&client->security, operation, sample);
    parents_reuse_path(parents, operation, read->parts);
    parents_fill_members(parents, operation, sample, read->parts, false);
    list_append(reads, read);
}

void read_backs_list(struct parents *parents, const struct api_operation *write, struct list *reads)
{
    const struct api *api = parents->client->api;
    for (enum kinship kinship = KIN_SAME; kinship < KIN_NONE; kinship++)
        list_foreach (const struct api_operation, operation, &api->operations)
            if (reads->count < MOST_READS && text_is(operation->method, "GET") &&
                kinship_of(operation, write) == kinship && !is_endless_stream(api, operation) &&
                parents_reuse_path(parents, operation, NULL))
                add_read(parents, operation, kinship < KIN_FAR, reads);
}

void read_backs_release(struct list *reads)
{
    list_release(reads, free_read);
}

json_t *read_back_render(const struct api_client *client, const struct read_back *read)
{
    return render_request(&read->request, read->parts, client->base);
}

static struct sandbox_answer ask_with(struct parents *parents, const struct read_back *read,
                                      const json_t *parts)
{
    struct api_client *client = parents->client;
    const char *name = read->request.operation->name;
    if (json_object_get(client->silent_reads, name))
        return (struct sandbox_answer){0};
    json_auto_t *call = render_request(&read->request, parts, client->base);
    struct sandbox_answer answer = client_ask(client, call, parents->values);
    if (!answer.status)
        json_object_set_new(client->silent_reads, name, json_true());
    return answer;
}

static json_t *with_value(const json_t *parts, const struct slot *slot, json_t *value)
{
    json_t *copy = json_deep_copy(parts);
    json_put_at(copy, slot->pointer, value);
    return copy;
}

struct sandbox_answer read_back_ask(struct parents *parents, struct read_back *read)
{
    static const json_int_t sizes[] = {10000, 1000, 100};
    const struct slot *slot = read->is_sized ? NULL : paging_size(read->request.samples.items[0]);
    read->is_sized = true;
    for (size_t i = 0; slot && i < COUNT_OF(sizes); i++) {
        json_int_t size = slot->facets.maximum <= (double)sizes[i] && slot->facets.maximum > 1
                              ? (json_int_t)slot->facets.maximum - slot->facets.excludes_maximum
                              : sizes[i];
        json_auto_t *parts = with_value(read->parts, slot, json_integer(size));
        struct sandbox_answer answer = ask_with(parents, read, parts);
        if (sandbox_answer_is_ok(&answer)) {
            json_object_update(read->parts, parts);
            return answer;
        }
        sandbox_answer_release(&answer);
    }
    return ask_with(parents, read, read->parts);
}

static long count_in(const char *data, const json_t *marker)
{
    char *text = json_to_text(marker);
    bool is_number = isdigit((unsigned char)*text);
    long count = 0;
    for (const char *at = data; (at = strstr(at, text)); at += strlen(text)) {
        const char *after = at + strlen(text);
        after += strchr(text, '.') ? strspn(after, "0") : 0;
        count += !is_number ||
                 !((at > data && isdigit((unsigned char)at[-1])) || isdigit((unsigned char)*after));
    }
    free(text);
    return count;
}

static char *read_for(struct parents *parents, const json_t *effect, const json_t *marker)
{
    json_auto_t *values = client_values(parents->client, parents->values);
    json_object_set(values, "marker", (json_t *)marker);
    return sandbox_read(parents->client->sandbox, effect, values);
}

long read_back_count(struct parents *parents, const json_t *effect, const json_t *marker)
{
    char *data = read_for(parents, effect, marker);
    long count = data ? count_in(data, marker) : -1;
    free(data);
    return count;
}

/* An answer to a search may repeat what was searched for, so what an unused marker gets is taken
 * off. */
static enum sighting sight(struct parents *parents, const json_t *effect,
                           const struct evidence *evidence)
{
    const json_t *markers[] = {evidence->never, evidence->once, evidence->twice};
    long counts[COUNT_OF(markers)];
    char *data = NULL;
    for (size_t i = 0; i < COUNT_OF(markers); i++) {
        if (!i || template_uses(effect, "marker")) {
            free(data);
            data = read_for(parents, effect, markers[i]);
        }
        if (!data)
            return SIGHTING_NONE;
        counts[i] = count_in(data, markers[i]) - (i ? counts[0] : 0);
    }
    free(data);
    if (counts[1] > 0 && counts[2] == 2 * counts[1])
        return SIGHTING_COUNTED;
    return counts[2] <= 0 ? SIGHTING_NONE : counts[1] <= 0 ? SIGHTING_LATEST : SIGHTING_MERGED;
}

/* Adds the pointer of each list that is not within another. */
static void find_lists(const json_t *value, const char *pointer, int depth, json_t *pointers)
{
    if (json_array_size(value))
        json_array_append_new(pointers, json_string(pointer));
    const char *name;
    json_t *part;
    json_object_foreach ((json_t *)value, name, part) {
        char *below = pointer_join(pointer, name);
        if (depth < DEEPEST_LIST && json_array_size(pointers) < MOST_READS)
            find_lists(part, below, depth + 1, pointers);
        free(below);
    }
}

/* A list that is searched by the marker needs no pages, however long it grows. Or NULL. */
static json_t *searching_effect(struct parents *parents, const struct read_back *read,
                                const char *member)
{
    const struct sample *sample = read->request.samples.items[0];
    list_foreach (const struct slot, slot, &sample->slots) {
        if (!text_starts(slot->pointer, "/query/") || !names_match(slot->name, member))
            continue;
        json_auto_t *parts = with_value(read->parts, slot, json_string("{{marker}}"));
        return render_request(&read->request, parts, parents->client->base);
    }
    return NULL;
}

/* The whole list, page by page. The way to the next page shows best where a page has one item. */
static json_t *paging_effect(struct parents *parents, const struct read_back *read,
                             const struct sandbox_answer *page, const char *list)
{
    const struct sample *sample = read->request.samples.items[0];
    const struct slot *size = paging_size(sample);
    json_auto_t *parts = size ? with_value(read->parts, size, json_integer(1)) : NULL;
    struct sandbox_answer small =
        size ? ask_with(parents, read, parts) : (struct sandbox_answer){0};
    json_t *next = paging_next(sample, sandbox_answer_is_ok(&small) ? &small : page);
    if (!next && size && list && json_array_size(json_at(small.body, list)) == 1)
        next = paging_after_last(sample, &small, list,
                                 json_integer_value(json_at(read->parts, size->pointer)));
    sandbox_answer_release(&small);
    json_t *effect = next ? read_back_render(parents->client, read) : NULL;
    json_object_set_new(effect, "next", next);
    return effect;
}

/*
 * Beside its list an answer may show the latest write once more, so each list is tried alone too.
 */
static enum sighting sight_with_lists(struct parents *parents, json_t *effect, const json_t *lists,
                                      const struct evidence *evidence)
{
    enum sighting whole = effect ? sight(parents, effect, evidence) : SIGHTING_NONE;
    for (size_t i = 0; whole && whole != SIGHTING_COUNTED && i < json_array_size(lists); i++) {
        json_object_set(effect, "select", json_array_get(lists, i));
        if (sight(parents, effect, evidence) == SIGHTING_COUNTED)
            return SIGHTING_COUNTED;
    }
    return whole;
}

enum sighting read_back_look(struct parents *parents, struct read_back *read,
                             const struct evidence *evidence, json_t **effect)
{
    struct sandbox_answer page = read_back_ask(parents, read);
    json_auto_t *lists = json_array();
    find_lists(page.body, "", 0, lists);
    /* A search may insist on its parameter, and then gives no page without it. */
    json_auto_t *effects = json_array();
    if (page.status)
        json_array_append_new(effects, searching_effect(parents, read, evidence->member));
    if (sandbox_answer_is_ok(&page)) {
        json_array_append_new(effects, paging_effect(parents, read, &page,
                                                     json_string_value(json_array_get(lists, 0))));
        json_array_append_new(effects, read_back_render(parents->client, read));
    }
    sandbox_answer_release(&page);
    enum sighting best = SIGHTING_NONE;
    for (size_t i = 0; i < json_array_size(effects) && best != SIGHTING_COUNTED; i++) {
        enum sighting seen = sight_with_lists(parents, json_array_get(effects, i), lists, evidence);
        best = seen > best ? seen : best;
        if (seen == SIGHTING_COUNTED)
            *effect = json_incref(json_array_get(effects, i));
    }
    return best;
}
