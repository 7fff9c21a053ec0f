/* What a finding shows of its trial or case: one event on each line. */
#ifndef IDEMRIG_JUDGE_TIMELINE_H
#define IDEMRIG_JUDGE_TIMELINE_H

#include "harness/base/list.h"
#include "harness/base/text.h"

#include <jansson.h>
#include <stdarg.h>

enum column { COLUMN_ACTOR, COLUMN_TEXT, COLUMN_ANSWER, COLUMN_EFFECTS, COLUMN_NOTE, COLUMNS };

struct event {
    char *columns[COLUMNS]; /* NULL where empty */

    /* If it tells of a step: what that step's source line can be found by. Interned, or NULL. */
    const char *stack;
    const char *code;
};

/* Zeroed, it is empty. */
struct timeline {
    struct list events;
};

/* `actor` may be NULL. */
void timeline_add(struct timeline *timeline, const char *actor, const char *format,
                  va_list arguments);

/* Fills in a column of the last event, if there is one. */
void timeline_set(struct timeline *timeline, enum column column, const char *text);

/* That column of the last event, or NULL. */
const char *timeline_last(const struct timeline *timeline, enum column column);

/* In the form of docs/results.md, as a new array. */
json_t *timeline_to_json(const struct timeline *timeline);

void timeline_release(struct timeline *timeline);

#endif
