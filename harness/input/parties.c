#include "harness/input/parties.h"

#include "harness/base/json.h"
#include "harness/input/requests.h"
#include "harness/input/writes.h"

enum { DEFAULT_ACK_TIMEOUT_MS = 30000 };

static void add_route(struct node block, json_t *party, json_t *effect, json_t *settings)
{
    json_t *route = overlay_read(node_member(block, "write"), settings, true);
    const json_t *own = json_object_get(route, "effects");
    json_t *effects = json_deep_copy(own ? own : json_object_get(settings, "effects"));
    if (json_object_set(effects, "data", json_object_get(effects, "effects")) == 0)
        json_object_del(effects, "effects"); /* beside the party's, a lone effect needs a name */
    json_object_set_new(effect, "party", json_string(block.name));
    json_object_set_new(effects, block.name, effect);
    json_object_update_new(route, json_pack("{soso}", "effects", effects, "party", party));
    json_object_set_new(settings, block.name, route);
}

static void read_editors(struct node block, json_t *settings)
{
    struct node timeout = node_member(block, "ack_timeout");
    json_t *party =
        json_pack("{sososo}", "connect", request_read(node_member(block, "connect"), NULL), "ack",
                  request_read(node_member(block, "ack"), NULL), "ack_timeout",
                  timeout.value ? duration_read(timeout) : json_integer(DEFAULT_ACK_TIMEOUT_MS));
    node_copy(block, "patch", party);
    node_copy(block, "unknown", party);
    add_route(block, party, json_object(), settings);
}

/* A call to a provider need not hold the marker, so its effect is a running total. */
static void read_provider(struct node block, json_t *settings)
{
    json_t *party = json_pack("{s{ss}}", "key", "header", "Idempotency-Key");
    node_copy(block, "key", party);
    node_copy(block, "answer", party);
    if (!node_member(block, "write").value)
        json_object_set_new(party, "serves_write", json_true());
    add_route(block, party, json_pack("{sssi}", "number", "", "each", 1), settings);
}

void parties_read(struct node target, json_t *settings)
{
    if (node_member(target, "editors").value)
        read_editors(node_member(target, "editors"), settings);
    if (node_member(target, "provider").value)
        read_provider(node_member(target, "provider"), settings);
}
