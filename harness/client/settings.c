#include "harness/client/settings.h"

#include "harness/base/json.h"
#include "harness/base/record.h"
#include "harness/input/profile.h"
#include "harness/input/requests.h"
#include "harness/input/template.h"
#include "harness/judge/meaning.h"
#include "harness/mock/canned.h"
#include "harness/subject/client_process.h"

enum { DEFAULT_MOST_RETRIES = 20 };

/* What is served when neither the target nor its dialect says otherwise. */
static const struct {
    int status;
    const char *message;
} usual_replies[WHOLE_REPLY_COUNT] = {
    [REPLY_SUCCESS] = {200, NULL},
    [REPLY_ERROR] = {500, "Something went wrong."},
    [REPLY_REFUSAL] = {400, "The request is not valid."},
    [REPLY_IN_FLIGHT] = {409, "A request with this key is in progress."},
    [REPLY_REUSED] = {422, "This key was used for another request."},
};

static void read_command(struct node client, const struct client_verb_row *verb, json_t *into)
{
    struct node node = node_member(client, verb->name);
    json_t *env = node_member(client, "env").value;
    if (!node.value)
        return;
    subject_check_placeholders(node, NULL, verb->allowed);
    for (const char *const *need = verb->required; *need; need++)
        if (!template_uses(node.value, *need) && !template_uses(env, *need))
            node_reject(node, "`%s` must use {{%s}}", node.name, *need);
    client_process_check_address(client, node.name);
    json_object_set_new(into, node.name, command_read(node));
}

/* A canned answer that fits the matcher `item` (or NULL), as far as one can be made from it. */
static json_t *answer_fitting(const json_t *item, enum reply_kind kind)
{
    struct answer_matcher matcher = answer_matcher_read(item);
    const char *message = usual_replies[kind].message;
    json_t *body =
        message ? json_pack("{s{ss}}", "error", "message", message) : json_pack("{ss}", "id", "1");
    const char *pointer;
    json_t *value;
    json_object_foreach ((json_t *)matcher.equals, pointer, value)
        json_put_at(body, pointer, json_deep_copy(value));
    const char *present = matcher.present;
    if (present && !json_at(body, present))
        json_put_at(body, present, json_true());
    json_t *canned =
        canned_new(answer_matcher_first_status(&matcher, usual_replies[kind].status), body);
    if (matcher.header)
        json_object_set_new(json_object_get(canned, "headers"), matcher.header, json_string("1"));
    return canned;
}

/*
 * A canned answer for each class: the one in `serves`, or else one that fits the dialect.
 * A class that the dialect turns off gets none.
 */
static json_t *read_served(struct node serves, const json_t *answers)
{
    json_t *all = json_object();
    for (int kind = 0; kind < WHOLE_REPLY_COUNT; kind++) {
        const char *name = reply_kind_name(kind);
        struct node own = node_member(serves, name);
        const json_t *matchers = json_object_get(answers, name);
        const json_t *matcher = json_array_get(matchers, 0);
        if (own.value)
            json_object_set_new(all, own.name, canned_read(own, usual_replies[kind].status));
        else if (matcher || !matchers)
            json_object_set_new(all, name, answer_fitting(matcher, kind));
    }
    return all;
}

void client_read_target(struct node target, json_t *settings)
{
    struct node node = node_member(target, "client");
    profile_read(target, (struct node){0}, settings);
    json_object_update_missing_new(settings,
                                   json_pack("{s{sisi} ss}", "retries", "min", 0, "max",
                                             DEFAULT_MOST_RETRIES, "on_in_flight", "either"));
    json_t *client =
        subject_read(target, "client",
                     (const char *const[]){CLIENT_PROCESS_PLACEHOLDERS, "marker", NULL}, settings);
    for (size_t i = 0; i < CLIENT_VERB_COUNT; i++)
        read_command(node, &client_verbs[i], client);
    node_copy(node, "reports_outcome", client);
    node_copy(node, "refusal_exit", client);
    json_object_set_new(
        client, "serves",
        read_served(node_member(node, "serves"), json_object_get(settings, "answers")));
}

static const struct field block_fields[] = {
    FIELD(struct client_settings, reports_outcome),
    FIELD(struct client_settings, refusal_exit),
    {0},
};

static const struct field key_fields[] = {
    FIELD(struct client_key_place, header),
    FIELD(struct client_key_place, json),
    FIELD(struct client_key_place, form),
    FIELD(struct client_key_place, quoted),
    {0},
};

static void read_profile(const json_t *settings, struct client_settings *client)
{
    json_t *key = json_object_get(settings, "key");
    const json_t *retries = json_object_get(settings, "retries");
    const char *on_in_flight = member_text(settings, "on_in_flight");
    record_read(key_fields, key, &client->key);
    client->key.name = json_string_value(json_object_iter_value(json_object_iter(key)));
    client->longest_key = member_integer(settings, "longest_key");
    client->compares_bytes = member_is(settings, "compares", "bytes");
    client->least_retries = (int)member_integer(retries, "min");
    client->most_retries = (int)member_integer(retries, "max");
    client->on_in_flight = text_is(on_in_flight, "retry")  ? IN_FLIGHT_RETRY
                           : text_is(on_in_flight, "stop") ? IN_FLIGHT_STOP
                                                           : IN_FLIGHT_EITHER;
}

struct client_settings client_settings_read(const json_t *settings)
{
    struct client_settings client = {0};
    const json_t *block = json_object_get(settings, "client");
    const json_t *serves = json_object_get(block, "serves");
    record_read(block_fields, block, &client);
    for (int verb = 0; verb < CLIENT_VERB_COUNT; verb++)
        client.commands[verb] = json_object_get(block, client_verbs[verb].name);
    for (int kind = 0; kind < WHOLE_REPLY_COUNT; kind++)
        client.serves[kind] = json_object_get(serves, reply_kind_name(kind));
    read_profile(settings, &client);
    return client;
}
