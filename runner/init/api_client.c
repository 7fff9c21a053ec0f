#include "runner/init/api_client.h"

#include "harness/base/json.h"
#include "runner/openapi/render.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WITNESSES = 4 };

/* How many of a few operations with this method the server knows under `base`. */
static size_t count_known(struct api_client *client, const char *method, const char *base)
{
    size_t asked = 0;
    size_t known = 0;
    list_foreach (const struct api_operation, operation, &client->api->operations) {
        if (asked == MOST_WITNESSES || !text_is(operation->method, method) || operation->base ||
            strchr(operation->route, '{') || json_object_get(client->silent_reads, operation->name))
            continue;
        struct api_request request;
        if (api_request_init(&request, client->api, operation)) {
            json_auto_t *parts =
                security_apply(&client->security, operation, request.samples.items[0]);
            json_auto_t *call = render_request(&request, parts, base);
            struct sandbox_answer answer = client_ask(client, call, NULL);
            if (!answer.status)
                json_object_set_new(client->silent_reads, operation->name, json_true());
            known += answer.status && answer.status != 404;
            known += sandbox_answer_is_ok(&answer); /* a server may say 401 to any path */
            sandbox_answer_release(&answer);
            asked++;
        }
        api_request_release(&request);
    }
    return known;
}

void client_find_base(struct api_client *client)
{
    static const char *const methods[] = {"GET", "POST"};
    const json_t *bases = client->api->bases;
    client->base = json_string_value(json_array_get(bases, 0));
    size_t most = 0;
    for (size_t i = 0; i < 2 && !most && client->sandbox && json_array_size(bases) > 1; i++) {
        size_t index;
        const json_t *base;
        json_array_foreach (bases, index, base) {
            size_t known = count_known(client, methods[i], json_string_value(base));
            client->base = known > most ? json_string_value(base) : client->base;
            most = known > most ? known : most;
        }
    }
}

json_t *client_render(const struct api_client *client, const struct candidate *candidate)
{
    json_auto_t *parts = json_deep_copy(candidate->parts);
    key_place_fill(&candidate->key, parts, "{{key}}");
    return render_request(candidate->request, parts, client->base);
}

void client_begin_operation(struct api_client *client, json_t *values)
{
    json_object_set_new(values, "key", rng_uuid(&client->rng));
    json_object_set_new(values, "op.uuid", rng_uuid(&client->rng));
}

json_t *client_values(const struct api_client *client, const json_t *values)
{
    json_t *all = values ? json_copy((json_t *)values) : json_object();
    const char *name;
    json_t *unused;
    json_object_foreach (client->security.variables, name, unused)
        if (!getenv(name))
            json_object_update_new(all, json_pack("{s+s}", "env.", name, STAND_IN));
    return all;
}

struct sandbox_answer client_ask(struct api_client *client, const json_t *call,
                                 const json_t *values)
{
    json_auto_t *all = client_values(client, values);
    return sandbox_ask(client->sandbox, call, all);
}

int client_send(struct api_client *client, const struct candidate *candidate, const json_t *values,
                struct error *said)
{
    json_auto_t *call = client_render(client, candidate);
    struct sandbox_answer answer = client_ask(client, call, values);
    if (said)
        *said = answer.said;
    sandbox_answer_release(&answer);
    return answer.status;
}

bool client_send_anew(struct api_client *client, const struct candidate *candidate, json_t *values,
                      struct error *said)
{
    client_begin_operation(client, values);
    return client_send(client, candidate, values, said) / 100 == 2;
}
