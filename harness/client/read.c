/* A client's target and scenarios, put in the form that play.c reads. */
#include "harness/client/client.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/profile.h"
#include "harness/input/requests.h"
#include "harness/input/template.h"
#include "harness/mock/canned.h"
#include "harness/subject/client_process.h"

enum { DEFAULT_MOST_RETRIES = 20 };

static const struct {
    const char *name;
    const char *needs[3]; /* the placeholders by which we know its writes; NULL ends both lists */
    const char *allows[8];
} commands[] = {
    {"run", {"marker"}, {CLIENT_PROCESS_PLACEHOLDERS, "marker"}},
    {"with_key", {"marker", "key"}, {CLIENT_PROCESS_PLACEHOLDERS, "marker", "key"}},
    {"two_writes",
     {"marker", "next_marker"},
     {CLIENT_PROCESS_PLACEHOLDERS, "marker", "next_marker", "key"}},
};

static const struct {
    const char *name;
    int status;
    const char *message;
} served[] = {
    {"success", 200, NULL},
    {"error", 500, "Something went wrong."},
    {"refusal", 400, "The request is not valid."},
    {"in_flight", 409, "A request with this key is in progress."},
    {"reused", 422, "This key was used for another request."},
};

static void read_command(struct node client, size_t which, json_t *into)
{
    struct node node = node_member(client, commands[which].name);
    json_t *env = json_object_get(client.value, "env");
    if (!node.value)
        return;
    subject_check_placeholders(node, NULL, commands[which].allows);
    for (const char *const *need = commands[which].needs; *need; need++)
        if (!template_uses(node.value, *need) && !template_uses(env, *need))
            node_reject(node, "`%s` must use {{%s}}", node.name, *need);
    client_process_check_address(client, node.name);
    json_object_set_new(into, node.name, command_read(node));
}

/* An answer that fits `matcher`, which may be NULL, as far as one can be made from it. */
static json_t *answer_fitting(const json_t *matcher, int status, const char *message)
{
    json_t *body =
        message ? json_pack("{s{ss}}", "error", "message", message) : json_pack("{ss}", "id", "1");
    const char *pointer;
    json_t *value;
    json_object_foreach (json_object_get(matcher, "equals"), pointer, value)
        json_put_at(body, pointer, json_deep_copy(value));
    const char *present = member_text(matcher, "present");
    if (present && !json_at(body, present))
        json_put_at(body, present, json_true());
    const json_t *lowest = json_at(matcher, "/status/0/0");
    json_t *canned = canned_new(lowest ? (int)json_integer_value(lowest) : status, body);
    if (member_text(matcher, "header"))
        json_object_set_new(json_object_get(canned, "headers"), member_text(matcher, "header"),
                            json_string("1"));
    return canned;
}

/* What the target writes out, or else what the dialect describes. A class that is off has none. */
static json_t *read_served(struct node serves, const json_t *answers)
{
    json_t *all = json_object();
    for (size_t i = 0; i < COUNT_OF(served); i++) {
        struct node own = node_member(serves, served[i].name);
        const json_t *matchers = json_object_get(answers, served[i].name);
        const json_t *matcher = json_array_get(matchers, 0);
        if (own.value)
            json_object_set_new(all, own.name, canned_read(own, served[i].status));
        else if (matcher || !matchers)
            json_object_set_new(all, served[i].name,
                                answer_fitting(matcher, served[i].status, served[i].message));
    }
    return all;
}

void client_read_target(struct node target, json_t *settings)
{
    struct node node = node_member(target, "client");
    profile_read(target, settings);
    json_object_update_missing_new(settings,
                                   json_pack("{s{sisi} ss}", "retries", "min", 0, "max",
                                             DEFAULT_MOST_RETRIES, "on_in_flight", "either"));
    json_t *client =
        subject_read(target, "client",
                     (const char *const[]){CLIENT_PROCESS_PLACEHOLDERS, "marker", NULL}, settings);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        read_command(node, i, client);
    node_copy(node, "reports_outcome", client);
    node_copy(node, "refusal_exit", client);
    json_object_set_new(
        client, "serves",
        read_served(node_member(node, "serves"), json_object_get(settings, "answers")));
}

json_t *client_read_steps(struct node block)
{
    return json_deep_copy(node_member(block, "steps").value);
}
