#include "harness/world/provider.h"

#include "harness/base/json.h"
#include "harness/base/json_exact.h"
#include "harness/base/memory.h"
#include "harness/drivers/difference.h"
#include "harness/drivers/request.h"
#include "harness/mock/mock.h"

#include <stdlib.h>
#include <strings.h>

enum { KEY_IS_REUSED = 422 };

struct provider {
    struct mock *mock;
    struct key_carrier carrier;
    json_t *fixed_answer; /* borrowed from the target; NULL to make up an id for each call */
    json_t *answers;      /* by key */
    json_t *requests;     /* by key: the path and the body that first came with it */
    char *conflict;
    size_t applied;
    int next_status;
};

/* The key that the request carries, or NULL. The caller frees. */
static char *key_of(const struct mock_request *request, const struct key_carrier *carrier)
{
    json_t *body = json_load_exact(buffer_text(&request->body), request->body.size);
    const json_t *key = carrier->json ? json_at(body, carrier->json)
                                      : json_object_get(request->form, carrier->form);
    const char *name;
    json_t *value;
    json_object_foreach (request->headers, name, value)
        if (carrier->header && strcasecmp(name, carrier->header) == 0)
            key = value;
    char *text = json_string_length(key) || json_is_number(key) ? json_to_text(key) : NULL;
    json_decref(body);
    return text;
}

/* Applies the call unless its key was seen before. Returns the answer to give, borrowed. */
static const json_t *apply(struct provider *provider, const char *key)
{
    if (!key || !json_object_get(provider->answers, key)) {
        json_t *given = json_incref(provider->fixed_answer);
        provider->applied++;
        json_object_set_new(
            provider->answers, key ? key : "",
            given ? given : json_pack("{so}", "id", json_sprintf("call_%zu", provider->applied)));
    }
    return json_object_get(provider->answers, key ? key : "");
}

/* As values, so that the order of members or fields does not matter. A new array. */
static json_t *path_and_body(const struct mock_request *request)
{
    const char *text = buffer_text(&request->body);
    json_t *body = json_object_size(request->form) ? json_copy(request->form)
                                                   : json_load_exact(text, request->body.size);
    return json_pack("[oo]", json_from_text(request->path),
                     body ? body : json_from_bytes(text, request->body.size));
}

static char *contrast(const json_t *first, const json_t *now)
{
    struct difference difference = {0};
    difference_add_texts(&difference, "the path", json_string_value(json_array_get(first, 0)),
                         json_string_value(json_array_get(now, 0)));
    difference_add_values(&difference, "", json_array_get(first, 1), json_array_get(now, 1));
    return difference_take_words(&difference);
}

static bool conflicts(struct provider *provider, const char *key,
                      const struct mock_request *request)
{
    json_auto_t *now = path_and_body(request);
    const json_t *first = json_object_get(provider->requests, key);
    if (!first)
        json_object_set(provider->requests, key, now);
    if (!first || json_equal(first, now))
        return false;
    if (!provider->conflict)
        provider->conflict = contrast(first, now);
    return true;
}

static void serve(void *context, struct mock_request *request)
{
    struct provider *provider = context;
    bool writes = !text_is(request->method, "GET") && !text_is(request->method, "HEAD");
    char *key = key_of(request, &provider->carrier);
    int status = writes ? provider->next_status : PROVIDER_SUCCEEDS;
    bool applies = writes && (status == PROVIDER_SUCCEEDS || status == PROVIDER_DROPS);
    if (applies && key && conflicts(provider, key, request)) {
        applies = false;
        status = KEY_IS_REUSED;
    }
    char *body = applies ? json_to_text(apply(provider, key)) : text_copy("{}");
    json_t *headers = json_pack("{ss}", "Content-Type", "application/json");
    if (status == PROVIDER_DROPS)
        mock_drop(request);
    else
        mock_answer(request, status, headers, body);
    if (writes)
        provider->next_status = PROVIDER_SUCCEEDS;
    json_decref(headers);
    free(body);
    free(key);
}

struct provider *provider_start(struct loop *loop, const json_t *party, struct error *error)
{
    struct provider *provider = allocate(sizeof *provider);
    *provider = (struct provider){.mock = mock_start(loop, 0, serve, provider, error),
                                  .carrier = key_carrier_from_json(json_object_get(party, "key")),
                                  .fixed_answer = json_object_get(party, "answer"),
                                  .answers = json_object(),
                                  .requests = json_object(),
                                  .next_status = PROVIDER_SUCCEEDS};
    if (!provider->mock) {
        provider_free(provider);
        return NULL;
    }
    supervisor_name_port(loop_supervisor(loop), mock_port(provider->mock), "provider");
    return provider;
}

void provider_free(struct provider *provider)
{
    if (!provider)
        return;
    if (provider->mock)
        mock_free(provider->mock);
    json_decref(provider->answers);
    json_decref(provider->requests);
    free(provider->conflict);
    free(provider);
}

int provider_port(const struct provider *provider)
{
    return mock_port(provider->mock);
}

size_t provider_count_calls(const struct provider *provider)
{
    return provider ? mock_requests(provider->mock)->count : 0;
}

size_t provider_count_applied(const struct provider *provider)
{
    return provider->applied;
}

const char *provider_conflict(const struct provider *provider)
{
    return provider ? provider->conflict : NULL;
}

void provider_forget_requests(struct provider *provider)
{
    if (!provider)
        return;
    json_object_clear(provider->requests);
    free(provider->conflict);
    provider->conflict = NULL;
}

void provider_answer_next(struct provider *provider, int status)
{
    if (provider)
        provider->next_status = status;
}
