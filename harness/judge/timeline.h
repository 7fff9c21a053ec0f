/* What a finding shows of its trial or case: one event on each line. */
#ifndef IDEMRIG_JUDGE_TIMELINE_H
#define IDEMRIG_JUDGE_TIMELINE_H

#include "harness/base/list.h"
#include "harness/base/text.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdint.h>

enum column { COLUMN_ACTOR, COLUMN_TEXT, COLUMN_ANSWER, COLUMN_EFFECTS, COLUMN_NOTE, COLUMNS };

/* Where something took place. The names are borrowed, and NULL where they do not apply. */
struct lanes {
    uint64_t instances; /* a bit for each, the lowest for instance 1 */
    const char *worker;
    const char *store; /* a service, an address, or "files" */
};

struct log_line {
    struct lanes lanes;
    char *text;
    size_t left_out; /* how many more lines its program printed at that point */
};

struct event {
    char *columns[COLUMNS]; /* NULL where empty */
    struct lanes lanes;
    const char *fault;     /* the name of the one that its step met, or NULL. Static */
    bool is_told_late;     /* it happened at some time since the last event that was not */
    struct list log_lines; /* printed between this event and the next */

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

/* Says where the last event took place, if there is one. */
void timeline_locate(struct timeline *timeline, struct lanes lanes);

/* Adds a line that was printed when there were `told` events, at least one. Takes `text`. */
struct log_line *timeline_add_log_line(struct timeline *timeline, size_t told, struct lanes lanes,
                                       char *text);

/* In the form of docs/results.md, as a new array with one item for each event. */
json_t *timeline_to_json(const struct timeline *timeline);

/* Puts the log lines between the items of that array, whose indices are then no longer `line`s. */
void timeline_insert_log_lines(const struct timeline *timeline, json_t *lines);

void timeline_release(struct timeline *timeline);

#endif
