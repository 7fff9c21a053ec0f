#include "harness/editor/settings.h"

#include "harness/base/json.h"
#include "harness/base/record.h"
#include "harness/input/requests.h"
#include "harness/input/template.h"
#include "harness/mock/canned.h"
#include "harness/subject/client_process.h"

#include <string.h>

enum { DEFAULT_REMEMBERS = 32, ACCEPTED = 204, GONE = 410 };

/* The schema has checked that it is a method, a space and a path. */
static json_t *read_route(struct node node)
{
    const char *text = node_text(node);
    size_t method = strcspn(text, " ");
    return json_pack("{ss%ss}", "method", text, method, "path", text + method + 1);
}

static json_t *read_message(struct node node, const json_t *editor)
{
    struct node data = node_choice(node, (const char *const[]){"json", "text", NULL});
    if (!data.value)
        node_reject(node, "`%s` needs `json` or `text`", node.name);
    if (member_text(node.value, "event") && member_is(editor, "stream", "lines"))
        node_reject(node_member(node, "event"), "a stream of lines has no `event` names");
    return json_deep_copy(node.value);
}

static json_t *read_patch(struct node node, const json_t *editor)
{
    static const char *const names[] = {"patch_id", "marker", NULL};
    subject_check_placeholders(node, NULL, names);
    json_t *message = read_message(node, editor);
    for (const char *const *name = names; *name; name++)
        if (!template_uses(node.value, *name))
            node_reject(node, "`patch` must use {{%s}}", *name);
    return message;
}

static json_t *read_ack(struct node node)
{
    subject_check_placeholders(node_member(node, "request"), NULL,
                               (const char *const[]){"patch_id", NULL});
    json_t *ack = read_route(node_member(node, "request"));
    node_copy(node, "matches", ack);
    json_object_set_new(ack, "accepted", canned_read(node_member(node, "accepted"), ACCEPTED));
    json_object_set_new(ack, "late", canned_read(node_member(node, "late"), GONE));
    return ack;
}

static json_t *read_effects(struct node node)
{
    struct node source = node_choice(node, (const char *const[]){"file", "run", NULL});
    subject_check_placeholders(node, NULL, (const char *const[]){"dir", NULL});
    if (!source.value)
        node_reject(node, "`effects` needs `file` or `run`");
    json_t *effects = json_pack("{si}", "each", 1);
    node_copy(node, "each", effects);
    if (source.value)
        json_object_set_new(effects, source.name, json_string(node_text(source)));
    return effects;
}

void editor_read_target(struct node target, json_t *settings)
{
    struct node node = node_member(target, "editor");
    struct node hello = node_member(node, "hello");
    json_t *editor = subject_read(
        target, "editor", (const char *const[]){CLIENT_PROCESS_PLACEHOLDERS, NULL}, settings);
    client_process_check_address(node, "run");
    json_object_set_new(editor, "remembers", json_integer(DEFAULT_REMEMBERS));
    node_copy(node, "remembers", editor);
    node_copy(node, "stream", editor);
    node_copy(node, "patch_ids", editor);
    subject_check_placeholders(node_member(node, "connect"), NULL, (const char *const[]){NULL});
    subject_check_placeholders(hello, NULL, (const char *const[]){NULL});
    json_object_set_new(editor, "connect", read_route(node_member(node, "connect")));
    if (hello.value)
        json_object_set_new(editor, "hello", read_message(hello, editor));
    json_object_set_new(editor, "patch", read_patch(node_member(node, "patch"), editor));
    json_object_set_new(editor, "ack", read_ack(node_member(node, "ack")));
    json_object_set_new(editor, "effects", read_effects(node_member(target, "effects")));
}

static const struct field route_fields[] = {
    FIELD(struct editor_route, method),
    FIELD(struct editor_route, path),
    {0},
};

static const struct field message_fields[] = {
    FIELD(struct editor_message, event),
    FIELD(struct editor_message, text),
    FIELD(struct editor_message, json),
    {0},
};

static const struct field ack_fields[] = {
    FIELD(struct editor_ack, matches),
    FIELD(struct editor_ack, accepted),
    FIELD(struct editor_ack, late),
    {0},
};

static const struct field effects_fields[] = {
    FIELD(struct editor_effects, file),
    FIELD(struct editor_effects, run),
    FIELD(struct editor_effects, each),
    {0},
};

struct editor_settings editor_settings_read(const json_t *block)
{
    struct editor_settings editor = {.remembers = member_integer(block, "remembers"),
                                     .streams_lines = member_is(block, "stream", "lines"),
                                     .has_integer_ids = member_is(block, "patch_ids", "integer")};
    const json_t *ack = json_object_get(block, "ack");
    record_read(route_fields, json_object_get(block, "connect"), &editor.connect);
    record_read(message_fields, json_object_get(block, "hello"), &editor.hello);
    record_read(message_fields, json_object_get(block, "patch"), &editor.patch);
    record_read(route_fields, ack, &editor.ack.route);
    record_read(ack_fields, ack, &editor.ack);
    record_read(effects_fields, json_object_get(block, "effects"), &editor.effects);
    return editor;
}
