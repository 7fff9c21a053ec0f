#include "harness/trial/operation.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/trial/send.h"
#include "harness/trial/session.h"
#include "harness/world/provider.h"

#include <stdlib.h>
#include <string.h>

enum { UUID_LENGTH = 36, LONGEST_KEY_TRIED = 255 };

static const json_t *route_block(const json_t *settings, const char *route)
{
    if (text_starts(route, SHAPE_ROUTE))
        return json_object_get(json_object_get(settings, "shapes"), route + strlen(SHAPE_ROUTE));
    return json_object_get(settings, text_is(route, "other_query") ? "write" : route);
}

json_t *route_request(const json_t *settings, const char *route)
{
    json_t *request = json_copy((json_t *)route_block(settings, route));
    const char *path = member_text(request, "path");
    if (path && text_is(route, "other_query"))
        json_object_set_new(request, "path",
                            json_sprintf("%s%s%s", path, strchr(path, '?') ? "&" : "?",
                                         member_text(settings, route)));
    return request;
}

const json_t *route_effects(const json_t *settings, const char *route)
{
    const json_t *own = json_object_get(route_block(settings, route), "effects");
    bool needs_own = text_starts(route, "other") || text_starts(route, "routes.");
    return own || needs_own ? own : json_object_get(settings, "effects");
}

json_t *trial_marker(struct trial *trial, const char *request)
{
    const json_t *kind = json_object_get(trial->executor->settings, "marker");
    if (!json_object_get(trial->markers, request))
        json_object_set_new(trial->markers, request, rng_marker(&trial->executor->rng, kind));
    return json_object_get(trial->markers, request);
}

static json_t *named_key(struct trial *trial, const char *name)
{
    if (!json_object_get(trial->keys, name))
        json_object_set_new(trial->keys, name, rng_uuid(&trial->executor->rng));
    return json_object_get(trial->keys, name);
}

static bool accepts_key_length(const struct trial *trial, int64_t length)
{
    struct trial aside;
    trial_init_aside(&aside, trial);
    struct key_shape key = {KEY_OF_LENGTH, .length = length};
    const struct attempt *attempt =
        trial_send(&aside, &(struct send_options){.key_shape = key, .unobserved = true});
    bool accepted = attempt && attempt->meaning == MEANS_SUCCESS;
    trial_release(&aside);
    return accepted;
}

static int64_t longest_key(struct trial *trial)
{
    struct executor *executor = trial->executor;
    struct rng trunk = rng_branch(&executor->rng); /* another job may have found it already */
    if (!executor->facts.longest_key) {
        int64_t accepted = UUID_LENGTH;
        int64_t refused = LONGEST_KEY_TRIED + 1;
        for (int64_t length = LONGEST_KEY_TRIED; length > accepted;
             length = (accepted + refused) / 2)
            *(accepts_key_length(trial, length) ? &accepted : &refused) = length;
        executor->facts.longest_key = accepted;
    }
    executor->rng = trunk;
    return executor->facts.longest_key;
}

static int64_t length_of(struct trial *trial, const struct key_shape *shape)
{
    switch (shape->size) {
    case KEY_LONGEST:
        return longest_key(trial);
    case KEY_PROMISED:
        return trial->executor->promises.longest_key;
    case KEY_OF_LENGTH:
        return shape->length;
    default:
        return UUID_LENGTH + (shape->ending ? (int64_t)strlen(shape->ending) : 0);
    }
}

/* Key K, cut or padded to the length asked for, with an ending, and perhaps a NUL and more. */
static json_t *shaped_key(struct trial *trial, const struct key_shape *shape)
{
    const char *ending = shape->ending ? shape->ending : "";
    size_t length = (size_t)length_of(trial, shape);
    const char *stem = json_string_value(named_key(trial, "K"));
    struct buffer key = {0};
    while (key.size + strlen(ending) < length)
        buffer_add(&key, key.size < UUID_LENGTH ? &stem[key.size] : "k", 1);
    buffer_printf(&key, "%s", ending);
    if (shape->after_nul) {
        buffer_add(&key, "", 1);
        buffer_printf(&key, "%s", shape->after_nul);
    }
    json_t *value = json_stringn(buffer_text(&key), key.size);
    buffer_release(&key);
    return value;
}

/* A new reference, or NULL for no key. */
static json_t *key_of(struct trial *trial, const struct send_options *options)
{
    const char *name = options->key_name ? options->key_name : "K";
    if (options->key_shape.size != KEY_UNSHAPED)
        return shaped_key(trial, &options->key_shape);
    return text_is(name, "none") ? NULL : json_incref(named_key(trial, name));
}

static bool is_same(const struct promises *promises, const struct operation *one,
                    const struct operation *other)
{
    return one->key && operations_share_key(one, other) && text_is(one->route, other->route) &&
           one->edit == other->edit &&
           (text_is(one->request, other->request) || promises->replays_reuse);
}

static struct operation *begin(struct trial *trial, const struct operation *wanted)
{
    struct executor *executor = trial->executor;
    struct operation *operation = allocate(sizeof *operation);
    *operation = *wanted;
    operation->began_ms = world_now_ms(executor->world);
    operation->values = json_pack("{sOso}", "marker", trial_marker(trial, operation->request),
                                  "op.uuid", rng_uuid(&executor->rng));
    /* A near miss differs in its edit alone. */
    list_foreach (const struct operation, other, &trial->history.operations)
        if (operation->edit && text_is(other->request, operation->request))
            json_object_update(operation->values, other->values);
    if (json_is_true(json_at(executor->settings, "/key/placed")))
        json_object_set(operation->values, "key", operation->key);
    if (operation->predecessor)
        provider_forget_requests(executor->world->provider);
    list_append(&trial->history.operations, operation);
    const json_t *before =
        json_object_get(route_block(executor->settings, operation->route), "before");
    struct call_context context = {operation->tenant, operation->values};
    return session_run(trial, "before", before, context, operation->values) ? operation : NULL;
}

struct operation *operation_for(struct trial *trial, const struct send_options *options)
{
    struct operation wanted = {.tenant = options->tenant ? options->tenant : 1,
                               .route = options->route ? options->route : "write",
                               .key = key_of(trial, options),
                               .edit = options->edit,
                               .request = options->request ? options->request : "A"};
    if (options->anonymous)
        wanted.tenant = ANONYMOUS;
    int64_t kept_ms = facts_retention(&trial->executor->promises, &trial->executor->facts).least_ms;
    list_foreach (struct operation, operation, &trial->history.operations) {
        if (!is_same(&trial->executor->promises, operation, &wanted))
            continue;
        operation->ended |= kept_ms && history_has_outlived(&trial->history, operation, kept_ms,
                                                            world_now_ms(trial->executor->world));
        if (!operation->ended) {
            json_decref(wanted.key);
            return operation;
        }
        wanted.predecessor = operation;
    }
    return begin(trial, &wanted);
}
