#include "harness/editor/action.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/base/record.h"
#include "harness/base/text.h"

static const char *const ack_names[] = {
    [ACK_LATE] = "late", [ACK_LOST] = "lost", [ACK_SILENCE] = "silence"};

const char *ack_reply_name(enum ack_reply reply)
{
    return ack_names[reply];
}

static void read_ack(const json_t *value, void *field)
{
    for (enum ack_reply reply = 0; reply < COUNT_OF(ack_names); reply++)
        if (text_is(json_string_value(value), ack_names[reply]))
            *(enum ack_reply *)field = reply;
}

static const struct field_type field_ack = {.read = read_ack};

static const struct field action_fields[] = {
    FIELD_AS("send", struct editor_action, batch),  FIELD(struct editor_action, like),
    FIELD(struct editor_action, patches),           FIELD(struct editor_action, twice),
    FIELD_OF(field_ack, struct editor_action, ack), {0},
};

struct editor_action editor_action_read(const json_t *line)
{
    struct editor_action action = {.fills_memory = member_is(line, "patches", "remembers")};
    record_read(action_fields, line, &action);
    return action;
}

json_t *editor_read_actions(struct node block)
{
    struct node lines = node_member(block, "steps");
    json_t *sent = json_array();
    for (size_t i = 0; i < node_count(lines); i++) {
        struct node line = node_item(lines, i);
        struct editor_action action = editor_action_read(line.value);
        if (json_has_text(sent, action.batch) &&
            (action.like || action.patches || action.fills_memory))
            node_reject(line, "%s was sent before, so this step repeats it as it was",
                        action.batch);
        if (action.like && !json_has_text(sent, action.like))
            node_reject(node_member(line, "like"), "no earlier step sends %s", action.like);
        json_array_append_new(sent, json_string(action.batch));
    }
    json_decref(sent);
    return json_deep_copy(lines.value);
}
