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

json_t *timeline_to_json(const struct timeline *timeline)
{
    static const char *const names[COLUMNS] = {"actor", "text", "answer", "effects", "note"};
    json_t *lines = json_array();
    list_foreach (struct event, event, &timeline->events) {
        json_t *line = json_object();
        for (enum column column = 0; column < COLUMNS; column++)
            if (event->columns[column])
                json_object_set_new(line, names[column], json_from_text(event->columns[column]));
        json_array_append_new(lines, line);
    }
    return lines;
}

void timeline_release(struct timeline *timeline)
{
    list_foreach (struct event, event, &timeline->events)
        for (enum column column = 0; column < COLUMNS; column++)
            free(event->columns[column]);
    list_release(&timeline->events, free);
}
