#include "runner/init/parents.h"

#include "harness/base/json.h"
#include "harness/base/json_exact.h"
#include "harness/base/memory.h"
#include "harness/input/template.h"
#include "runner/init/acceptance.h"
#include "runner/openapi/nouns.h"
#include "runner/openapi/render.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_COLLECTIONS = 12, DEEPEST_ID = 4 };

/* One object in the making. */
struct making {
    struct parents *parents;
    const char *route;  /* of its collection */
    const char *member; /* the name by which its id is asked for */
    char *capture;      /* the name under which that is captured */
    json_t *calls;
};

void parents_init(struct parents *parents, struct api_client *client)
{
    *parents = (struct parents){client, json_pack("{so}", "trial.uuid", rng_uuid(&client->rng)),
                                json_object(), json_object(), .lack = {""}};
}

void parents_release(struct parents *parents)
{
    json_decref(parents->values);
    json_decref(parents->ids);
    json_decref(parents->calls);
}

/* How well a member of an answer is named for the id that is wanted; 0 for not at all. */
static int rate_id(const struct making *making, const char *name)
{
    if (names_match(name, making->member))
        return 4;
    if (name_ends_in(making->member, name))
        return 3;
    if (names_match(name, "id") || names_match(name, "uuid"))
        return 2;
    return name_ends_in(name, "id") &&
           nouns_match(noun_of_member(name), noun_of_route(making->route));
}

/* The pointer to an id that lies just `depth` maps or lists down, or NULL. The caller frees. */
static char *find_id_at(const struct making *making, const json_t *value, const char *pointer,
                        int depth)
{
    if (json_is_array(value)) {
        char *first = pointer_join(pointer, "0");
        char *found = depth ? find_id_at(making, json_array_get(value, 0), first, depth - 1) : NULL;
        free(first);
        return found;
    }
    char *best = NULL;
    int best_rating = 0;
    const char *name;
    json_t *part;
    json_object_foreach ((json_t *)value, name, part) {
        char *below = pointer_join(pointer, name);
        bool is_id = json_string_length(part) || json_is_integer(part) || json_large_number(part);
        if (depth && !best) {
            best = find_id_at(making, part, below, depth - 1);
        } else if (!depth && is_id && rate_id(making, name) > best_rating) {
            free(best);
            best = text_copy(below);
            best_rating = rate_id(making, name);
        }
        free(below);
    }
    return best;
}

/* Makes a call, and has it capture the id in its answer. False if it fails or has none. */
static bool call_for_id(struct making *making, json_t *call, const char *guess)
{
    struct parents *parents = making->parents;
    struct sandbox_answer answer = {0};
    char *pointer = parents->client->sandbox ? NULL : text_copy(guess);
    if (parents->client->sandbox)
        answer = client_ask(parents->client, call, parents->values);
    for (int depth = 0; depth < DEEPEST_ID && !pointer && sandbox_answer_is_ok(&answer); depth++)
        pointer = find_id_at(making, answer.body, "", depth);
    if (pointer) {
        json_object_set(parents->values, making->capture, json_at(answer.body, pointer));
        json_object_set_new(call, "capture", json_pack("{ss}", making->capture, pointer));
    }
    if (pointer || sandbox_answer_is_ok(&answer))
        json_array_append(making->calls, call);
    bool is_found = pointer != NULL;
    free(pointer);
    sandbox_answer_release(&answer);
    return is_found;
}

static void rename_placeholder(json_t *value, const char *old, const char *new)
{
    const char *name;
    size_t index;
    json_t *part;
    json_object_foreach (value, name, part)
        rename_placeholder(part, old, new);
    json_array_foreach (value, index, part)
        rename_placeholder(part, old, new);
    const char *text = json_string_value(value);
    const char *found = text ? strstr(text, old) : NULL;
    if (!found)
        return;
    char *renamed = text_format("%.*s%s%s", (int)(found - text), text, new, found + strlen(old));
    json_string_set(value, renamed);
    free(renamed);
}

/*
 * A template for a parent's key, which must differ from trial to trial and from the keys of the
 * other parents. The caller frees.
 */
static char *key_for(struct making *making, const struct key_place *place)
{
    struct parents *parents = making->parents;
    size_t earlier = json_object_size(parents->calls);
    if (!earlier)
        return text_copy("{{trial.uuid}}");
    if (!place->wants_uuid)
        return text_format("{{trial.uuid}}-%zu", earlier + 1);
    char *name = text_format("%s_uuid", making->capture);
    json_object_set_new(parents->values, name, rng_uuid(&parents->client->rng));
    json_array_append_new(
        making->calls,
        json_pack("{sss{ss}}", "run", "cat /proc/sys/kernel/random/uuid", "capture", name, ""));
    char *key = text_format("{{%s}}", name);
    free(name);
    return key;
}

static bool post(struct making *making, const struct api_operation *operation)
{
    struct parents *parents = making->parents;
    struct api_request request;
    struct acceptance search = {parents, &request, .next_sample = 0};
    if (!api_request_init(&request, parents->client->api, operation))
        api_request_explain(&request, parents->client->api, &search.why);
    bool is_accepted = acceptance_next(&search);
    bool has_id = false;
    if (is_accepted) {
        json_auto_t *call = client_render(parents->client, &search.candidate);
        char *key = key_for(making, &search.candidate.key);
        rename_placeholder(call, "{{key}}", key);
        rename_placeholder(call, "{{op.uuid}}", "{{trial.uuid}}");
        free(key);
        has_id = call_for_id(making, call, "/id");
    }
    if (!has_id && !*parents->lack.text)
        error_set(&parents->lack, "It needs an object from POST %s, but %s", operation->path,
                  is_accepted ? "no id was found in the answer" : search.why.text);
    acceptance_release(&search);
    api_request_release(&request);
    return has_id;
}

static bool take_from_list(struct making *making, const struct api_operation *operation)
{
    struct api_client *client = making->parents->client;
    struct api_request request;
    bool has_id = false;
    if (api_request_init(&request, client->api, operation)) {
        const struct sample *sample = request.samples.items[0];
        json_auto_t *parts = security_apply(&client->security, operation, sample);
        parents_fill_path(making->parents, operation, sample, parts);
        json_auto_t *call = render_request(&request, parts, client->base);
        has_id = call_for_id(making, call, "/0/id");
    }
    api_request_release(&request);
    return has_id;
}

static const struct api_operation *find_on(const struct parents *parents, const char *method,
                                           const char *route)
{
    return api_find(parents->client->api, method, route, strlen(route));
}

/*
 * The id of an object of the collection, as a borrowed template; or NULL. Each is made only once.
 */
static json_t *obtain(struct parents *parents, const char *route, const char *member)
{
    json_t *known = json_object_get(parents->ids, route);
    if (known || json_object_size(parents->ids) >= MOST_COLLECTIONS)
        return json_is_null(known) ? NULL : known;
    /*
     * Until it is made it counts as missing, which ends a circle of objects that need each other.
     */
    json_object_set_new(parents->ids, route, json_null());
    struct noun noun = noun_of_route(route);
    struct making making = {parents, route, member, text_format("%s_id", noun.text), json_array()};
    for (int number = 2; json_object_get(parents->values, making.capture); number++) {
        free(making.capture);
        making.capture = text_format("%s_id_%d", noun.text, number);
    }
    json_object_set_new(parents->values, making.capture, json_null());
    const struct api_operation *maker = find_on(parents, "POST", route);
    const struct api_operation *lister = find_on(parents, "GET", route);
    struct error earlier_lack = parents->lack;
    bool is_had = (maker && post(&making, maker)) || (lister && take_from_list(&making, lister));
    if (is_had) {
        parents->lack = earlier_lack;
        json_object_set(parents->calls, making.capture, making.calls);
        json_object_set_new(parents->ids, route, json_sprintf("{{%s}}", making.capture));
    }
    json_decref(making.calls);
    free(making.capture);
    return is_had ? json_object_get(parents->ids, route) : NULL;
}

/* The route of the collection that a member such as `customer_id` points into, or NULL. */
static const char *collection_named(const struct parents *parents, const char *member)
{
    struct noun noun = noun_of_member(member);
    const char *best = NULL;
    list_foreach (const struct api_operation, operation, &parents->client->api->operations) {
        const char *route = operation->route;
        if (!nouns_match(noun, operation->noun) || route[strlen(route) - 1] == '}')
            continue;
        if (json_is_string(json_object_get(parents->ids, route)))
            return route;
        best = !best || strlen(route) < strlen(best) ? route : best;
    }
    return best;
}

/* A parameter of a path, and the route up to the part in which it stands. */
struct parameter {
    const char *in_path;
    const char *in_route;
    char *name;
    char *collection;
};

/* Start with a zeroed one. It holds nothing once this has returned false. */
static bool next_parameter(const struct api_operation *operation, struct parameter *parameter)
{
    free(parameter->name);
    free(parameter->collection);
    const char *in_path =
        strchr(parameter->in_path ? parameter->in_path + 1 : operation->path, '{');
    const char *in_route =
        strchr(parameter->in_route ? parameter->in_route + 1 : operation->route, '{');
    if (!in_path || !in_route)
        return false;
    *parameter = (struct parameter){
        in_path, in_route, text_format("%.*s", (int)strcspn(in_path + 1, "}"), in_path + 1),
        text_format("%.*s", (int)(in_route - operation->route - (in_route[-1] == '/')),
                    operation->route)};
    return true;
}

/* A key, or a value from a list, names no object. */
static bool is_chosen_by_caller(const struct sample *sample, const char *name)
{
    list_foreach (const struct slot, slot, &sample->slots)
        if (text_starts(slot->pointer, "/path/") && text_is(slot->name, name) &&
            slot->facets.choice)
            return true;
    return strcasestr(name, "idempoten");
}

void parents_fill_path(struct parents *parents, const struct api_operation *operation,
                       const struct sample *sample, json_t *parts)
{
    json_t *path = json_object_get(parts, "path");
    for (struct parameter each = {0}; next_parameter(operation, &each);) {
        json_t *id = NULL;
        if (!is_chosen_by_caller(sample, each.name)) {
            id = obtain(parents, each.collection, each.name);
            const char *named = id ? NULL : collection_named(parents, each.name);
            id = named ? obtain(parents, named, each.name) : id;
        }
        json_object_set_new(path, each.name, json_deep_copy(id));
        if (!strcasestr(each.name, "idempoten"))
            json_object_set_new(parents->ids, each.collection,
                                json_deep_copy(json_object_get(path, each.name)));
    }
}

bool parents_reuse_path(const struct parents *parents, const struct api_operation *operation,
                        json_t *parts)
{
    bool suffices = true;
    for (struct parameter each = {0}; next_parameter(operation, &each);) {
        const json_t *id = json_object_get(parents->ids, each.collection);
        suffices &= id && !json_is_null(id);
        json_object_set_new(json_object_get(parts, "path"), each.name, json_deep_copy(id));
    }
    return suffices;
}

bool parents_fill_members(struct parents *parents, const struct api_operation *operation,
                          const struct sample *sample, json_t *parts, bool may_make)
{
    bool has_filled = false;
    list_foreach (const struct slot, slot, &sample->slots) {
        bool is_member =
            text_starts(slot->pointer, "/body/") || text_starts(slot->pointer, "/query/");
        const char *route = is_member && slot->is_filled && !slot->facets.choice &&
                                    !template_uses(json_at(parts, slot->pointer), "env")
                                ? collection_named(parents, slot->name)
                                : NULL;
        /* In a POST to /orders, `order_id` is the new order's own. */
        if (!route || text_is(route, operation->route))
            continue;
        const json_t *id =
            may_make ? obtain(parents, route, slot->name) : json_object_get(parents->ids, route);
        if (id && !json_is_null(id))
            has_filled |= json_put_at(parts, slot->pointer, json_deep_copy(id));
    }
    return has_filled;
}

json_t *parents_calls_for(const struct parents *parents, const json_t *write)
{
    json_auto_t *users = json_pack("[O]", write);
    json_auto_t *needed = json_object();
    const char *name;
    json_t *calls;
    /* A parent's own calls may need another parent. */
    for (size_t round = 0; round < json_object_size(parents->calls); round++)
        json_object_foreach (parents->calls, name, calls)
            if (!json_object_get(needed, name) && template_uses(users, name)) {
                json_object_set_new(needed, name, json_true());
                json_array_append(users, calls);
            }
    json_t *before = json_array();
    json_object_foreach (parents->calls, name, calls)
        if (json_object_get(needed, name))
            json_array_extend(before, calls);
    return before;
}
