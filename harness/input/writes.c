#include "harness/input/writes.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/parties.h"
#include "harness/input/requests.h"
#include "harness/input/template.h"

#include <strings.h>

/* Each write of a run needs a marker of its own. */
enum { FEWEST_MARKERS = 10000 };

static void check_marker_range(struct node node, const json_t *marker)
{
    double values = (double)(member_integer(marker, "max") - member_integer(marker, "min"));
    for (json_int_t i = 0; i < member_integer(marker, "places"); i++)
        values *= 10;
    if (values + 1 < FEWEST_MARKERS)
        node_reject(
            node,
            "markers from %lld to %lld are too few: each write needs its own, so allow at least %d",
            member_integer(marker, "min"), member_integer(marker, "max"), FEWEST_MARKERS);
}

static json_t *read_marker(struct node node)
{
    bool decimal = member_is(node.value, "type", "decimal");
    json_t *marker =
        json_pack("{ss si si si sb}", "type", "text", "min", decimal ? 10000 : 1000000, "max",
                  decimal ? 99999 : 9999999, "places", decimal ? 2 : 0, "quoted", false);
    json_object_update(marker, node.value);
    node_foreach (member, node) {
        if (member_is(marker, "type", "text") && !text_is(member.name, "type"))
            node_reject(member, "'%s' needs `type: integer` or `type: decimal`", member.name);
        if (!decimal && text_is(member.name, "places"))
            node_reject(member, "'places' needs `type: decimal`");
    }
    check_marker_range(node, marker);
    return marker;
}

/* The body that a carrier needs and `request` lacks, or NULL. */
static const char *body_lacking(const json_t *carrier, const json_t *request)
{
    if (member_text(carrier, "json") && !json_is_object(json_object_get(request, "json")))
        return "a `json` body that is a map";
    if (member_text(carrier, "form") && !json_object_get(request, "form"))
        return "a `form` body";
    return NULL;
}

static void check_key(struct node node, const json_t *request, const json_t *key)
{
    if (body_lacking(key, request))
        node_reject(node, "the key travels in the body, so '%s' needs %s", node.name,
                    body_lacking(key, request));
    const char *key_header = member_text(key, "header");
    node_foreach (header, node_member(node, "headers"))
        if (key_header && strcasecmp(header.name, key_header) == 0)
            node_reject(header, "idemrig sends the key itself: leave out the %s header",
                        key_header);
}

static void check_countable(struct node node, const json_t *request, json_t *effects)
{
    const char *name = NULL;
    json_t *effect = NULL;
    json_object_foreach (effects, name, effect)
        if (!json_object_get(effect, "number") && !template_uses(request, "marker"))
            node_reject(node,
                        "'%s' has no {{marker}}, so its effects cannot be counted\n"
                        "Put \"{{marker}}\" in a field that the server stores, or give the effect "
                        "`number` and `each`",
                        node.name);
}

json_t *overlay_read(struct node node, const json_t *settings, bool applies)
{
    struct node extends = node_member(node, "extends");
    const json_t *base = json_object_get(settings, extends.value ? node_text(extends) : "write");
    if (!base)
        node_reject(extends, "the target has no `%s`", node_text(extends));
    json_t *request = request_read(node, base);
    struct node own = node_member(node, "effects");
    json_t *effects = own.value ? effects_read(own) : NULL;
    if (node_member(node, "before").value)
        json_object_set_new(request, "before", calls_read(node_member(node, "before")));
    check_key(node, request, json_object_get(settings, "key"));
    if (effects || applies)
        check_countable(node, request, effects ? effects : json_object_get(settings, "effects"));
    if (effects)
        json_object_set_new(request, "effects", effects);
    return request;
}

static void read_overlays(struct node target, json_t *settings)
{
    static const char *const names[] = {"refused", "other", "guarded"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct node node = node_member(target, names[i]);
        if (node.value)
            json_object_set_new(settings, node.name,
                                overlay_read(node, settings, text_is(node.name, "guarded")));
    }
    if (node_member(target, "shapes").value)
        json_object_set_new(settings, "shapes", json_object());
    node_foreach (shape, node_member(target, "shapes"))
        json_object_set_new(json_object_get(settings, "shapes"), shape.name,
                            overlay_read(shape, settings, true));
}

/* The same write over plain HTTP, with a carrier of its own. */
static void read_twin(struct node node, json_t *settings)
{
    json_t *twin = request_read(node, NULL);
    node_copy(node, "key", twin);
    node_copy(node, "hint", twin);
    check_key(node, twin, json_object_get(twin, "key"));
    check_countable(node, twin, json_object_get(settings, "effects"));
    json_object_set_new(settings, "twin", twin);
}

/* For the target's own scenarios, which name them as they are named here: `routes.NAME`. */
static void read_own(struct node target, json_t *settings)
{
    node_foreach (route, node_member(target, "routes"))
        json_object_update_new(settings, json_pack("{s+o}", "routes.", route.name,
                                                   overlay_read(route, settings, false)));
    node_foreach (call, node_member(target, "calls"))
        json_object_update_new(settings, json_pack("{s+o}", "calls.", call.name, call_read(call)));
}

/* A profile's second carrier is only an offer, and lapses where the write has no place for it. */
static void check_other_key(struct node target, json_t *settings)
{
    const char *lacking =
        body_lacking(json_object_get(settings, "other_key"), json_object_get(settings, "write"));
    if (lacking && node_member(target, "other_key").value)
        node_reject(node_member(target, "other_key"),
                    "this key travels in the body, so 'write' needs %s", lacking);
    if (lacking)
        json_object_del(settings, "other_key");
}

void writes_read(struct node target, json_t *settings)
{
    struct node node = node_member(target, "write");
    json_t *write = request_read(node, NULL);
    json_t *effects = effects_read(node_member(target, "effects"));
    json_object_set_new(settings, "marker", read_marker(node_member(target, "marker")));
    json_object_set_new(settings, "write", write);
    json_object_set_new(settings, "effects", effects);

    check_key(node, write, json_object_get(settings, "key"));
    check_other_key(target, settings);
    check_countable(node, write, effects);
    read_overlays(target, settings);
    parties_read(target, settings);
    read_own(target, settings);
    if (node_member(target, "twin").value)
        read_twin(node_member(target, "twin"), settings);
}
