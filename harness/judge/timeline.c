#include "harness/judge/timeline.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"

#include <stdlib.h>

void timeline_add(struct timeline *timeline, const char *actor, const char *format,
                  va_list arguments)
{
    struct event *event = allocate(sizeof *event);
    event->columns[COLUMN_ACTOR] = actor ? text_copy(actor) : NULL;
    event->columns[COLUMN_TEXT] = text_vformat(format, arguments);
    list_append(&timeline->events, event);
}

void timeline_set(struct timeline *timeline, enum column column, const char *text)
{
    struct event *event = list_last(&timeline->events);
    if (!event)
        return;
    free(event->columns[column]);
    event->columns[column] = text_copy(text);
}

const char *timeline_last(const struct timeline *timeline, enum column column)
{
    const struct event *event = list_last(&timeline->events);
    return event ? event->columns[column] : NULL;
}

void timeline_locate(struct timeline *timeline, struct lanes lanes)
{
    struct event *event = list_last(&timeline->events);
    if (event)
        event->lanes = lanes;
}

struct log_line *timeline_add_log_line(struct timeline *timeline, size_t told, struct lanes lanes,
                                       char *text)
{
    /* Better after a step that it came before, than before a step that it tells of. */
    const struct list *events = &timeline->events;
    while (told < events->count && ((const struct event *)events->items[told])->is_told_late)
        told++;
    struct log_line *line = allocate(sizeof *line);
    *line = (struct log_line){.lanes = lanes, .text = text};
    list_append(&((struct event *)events->items[told - 1])->log_lines, line);
    return line;
}

static json_t *lanes_to_json(struct lanes lanes)
{
    json_t *instances = lanes.instances ? json_array() : NULL;
    for (int number = 1; lanes.instances; number++, lanes.instances >>= 1)
        if (lanes.instances & 1)
            json_array_append_new(instances, json_integer(number));
    return json_pack("{so*so*so*}", "instances", instances, "worker", json_from_text(lanes.worker),
                     "store", json_from_text(lanes.store));
}

json_t *timeline_to_json(const struct timeline *timeline)
{
    static const char *const names[COLUMNS] = {"actor", "text", "answer", "effects", "note"};
    json_t *lines = json_array();
    list_foreach (struct event, event, &timeline->events) {
        json_t *line = json_object();
        for (enum column column = 0; column < COLUMNS; column++)
            if (event->columns[column])
                json_object_set_new(line, names[column], json_from_text(event->columns[column]));
        json_object_update_new(line, lanes_to_json(event->lanes));
        if (event->fault)
            json_object_set_new(line, "fault", json_string(event->fault));
        json_array_append_new(lines, line);
    }
    return lines;
}

void timeline_insert_log_lines(const struct timeline *timeline, json_t *lines)
{
    size_t at = 0;
    list_foreach (const struct event, event, &timeline->events) {
        at++;
        list_foreach (const struct log_line, printed, &event->log_lines) {
            json_t *line = json_pack("{sbso}", "log", true, "text", json_from_text(printed->text));
            json_object_update_new(line, lanes_to_json(printed->lanes));
            if (printed->left_out)
                json_object_set_new(line, "more", json_integer((json_int_t)printed->left_out));
            json_array_insert_new(lines, at++, line);
        }
    }
}

void timeline_release(struct timeline *timeline)
{
    list_foreach (struct event, event, &timeline->events) {
        for (enum column column = 0; column < COLUMNS; column++)
            free(event->columns[column]);
        list_foreach (struct log_line, line, &event->log_lines)
            free(line->text);
        list_release(&event->log_lines, free);
    }
    list_release(&timeline->events, free);
}
