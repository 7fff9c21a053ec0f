#include "harness/input/writes.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/parties.h"
#include "harness/input/profile.h"
#include "harness/input/requests.h"
#include "harness/input/template.h"

#include <strings.h>

/* Each write of a run needs a marker of its own. */
enum { FEWEST_MARKERS = 10000 };

const char *const write_variations[] = {"refused",     "other",  "guarded", "twin",
                                        "shapes",      "routes", "editors", "provider",
                                        "other_query", "delete", NULL};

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
    bool has_carrier = key_header || member_text(key, "json") || member_text(key, "form");
    if ((!has_carrier || json_object_get(request, "run")) && !template_uses(request, "key"))
        node_reject(node, "'%s' has no {{key}}, so it would be sent without one", node.name);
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
    json_t *request = write_read(node, base);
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
static void read_own(struct node target, struct node home, json_t *settings)
{
    node_foreach (route, node_member(home, "routes"))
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

/* A write that says where its key goes needs no other carrier, unless it has one beside it. */
static void place_key(struct node home, json_t *settings)
{
    if (member_flag(settings, "key_is_taken") ||
        !template_uses(json_object_get(settings, "write"), "key"))
        return;
    if (!node_member(home, "other_key").value)
        json_object_del(settings, "other_key");
    if (!node_member(home, "key").value)
        json_object_set_new(settings, "key", json_object());
    json_put_at(settings, "/key/placed", json_true());
}

/* A write's own setting, or else the target's. */
static struct node inherited(struct node target, struct node home, const char *name)
{
    struct node own = node_member(home, name);
    return own.value ? own : node_member(target, name);
}

/* `home` holds the write's variations: it is the target for `write`, and else the write itself. */
static void read_one(struct node target, struct node node, struct node home, json_t *settings)
{
    profile_read(target, home.name ? home : (struct node){0}, settings);
    if (!inherited(target, home, "effects").value)
        node_reject(
            home,
            "the setting 'effects' is missing\n"
            "It says where a write's marker shows. For example, effects: {request: GET /notes}");
    if (target.reading->failed)
        return;
    json_t *write = write_read(node, NULL);
    json_t *effects = effects_read(inherited(target, home, "effects"));
    json_object_set_new(settings, "marker", read_marker(inherited(target, home, "marker")));
    json_object_set_new(settings, "write", write);
    json_object_set_new(settings, "effects", effects);
    if (node_member(home, "other_query").value && !json_object_get(write, "path"))
        node_reject(node_member(home, "other_query"), "a command has no query");
    if (node_member(home, "other_query").value)
        json_object_set_new(settings, "other_query",
                            json_string(node_text(node_member(home, "other_query"))));
    if (node_member(home, "delete").value)
        json_object_set_new(settings, "delete", calls_read(node_member(home, "delete")));

    if (json_object_get(write, "run") && node_member(home, "key").value)
        node_reject(node_member(home, "key"),
                    "a command gets its key as {{key}} alone: leave this out");
    place_key(home, settings);
    check_key(node, write, json_object_get(settings, "key"));
    check_other_key(home, settings);
    check_countable(node, write, effects);
    read_overlays(home, settings);
    parties_read(home, settings);
    read_own(target, home, settings);
    if (node_member(home, "twin").value)
        read_twin(node_member(home, "twin"), settings);
}

/* One mock plays the provider for all, so the first write that reaches it describes it. */
static void share_provider(struct node node, const json_t *own, json_t *shared)
{
    const json_t *mine = json_at(own, "/provider/party");
    const json_t *first = json_at(shared, "/provider/party");
    if (mine && !first)
        json_object_set(shared, "provider", json_object_get(own, "provider"));
    static const char *const parts[] = {"key", "answer"};
    for (size_t i = 0; mine && first && i < COUNT_OF(parts); i++) {
        const json_t *one = json_object_get(mine, parts[i]),
                     *other = json_object_get(first, parts[i]);
        if (one != other && !json_equal(one, other))
            node_reject(
                node_member(node, "provider"),
                "there is one provider for all writes, so its `%s` must be the same in each",
                parts[i]);
    }
}

static json_t *read_named_write(struct node target, struct node node, const json_t *common)
{
    json_t *settings = json_copy((json_t *)common);
    /* It runs once a trial, or two requests under one key would go to different parent objects. */
    json_object_update_new(settings, json_pack("{ssso}", "write_name", node.name, "before",
                                               calls_read(node_member(node, "before"))));
    read_one(target, node, node, settings);
    return settings;
}

static void check_placing(struct node target)
{
    struct node named = node_member(target, "writes");
    if (node_member(target, "write").value) {
        if (node_member(named, "write").value)
            node_reject(node_member(named, "write"),
                        "this name is taken by the target's own `write`");
        return;
    }
    if (!named.value)
        node_reject(target,
                    "the setting 'write' is missing, or `writes` for several\n"
                    "For example, write: {request: POST /notes, json: {text: \"{{marker}}\"}}");
    for (const char *const *name = write_variations; *name; name++)
        if (node_member(target, *name).value)
            node_reject(node_member(target, *name),
                        "'%s' varies one write: move it under that write's name in `writes`",
                        *name);
}

void writes_read(struct node target, json_t *settings)
{
    struct node plain = node_member(target, "write");
    check_placing(target);
    json_auto_t *common = json_copy(settings);
    json_auto_t *writes = json_array();
    if (plain.value) {
        read_one(target, plain, target, settings);
        json_array_append_new(writes, json_copy(settings));
    }
    node_foreach (node, node_member(target, "writes")) {
        json_t *own = read_named_write(target, node, common);
        json_array_append_new(writes, own);
        if (json_array_size(writes) == 1)
            json_object_update_missing(settings, own);
        share_provider(node, own, settings);
        json_object_set(settings, "writes", writes);
    }
}
