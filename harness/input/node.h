/*
 * A value in a document that knows where it stands, passed by value. Only the first mistake is
 * kept, so code that reads many settings runs straight through and asks once whether it failed.
 */
#ifndef IDEMRIG_INPUT_NODE_H
#define IDEMRIG_INPUT_NODE_H

#include "harness/input/document.h"

struct reading {
    struct error *error; /* NULL in a trial, which only asks whether there is a mistake */
    bool failed;
};

struct node {
    struct reading *reading;
    const struct document *document;
    json_t *value;    /* borrowed; NULL for a setting that is not there */
    const char *name; /* in its map; NULL for the root and for list items */
    char pointer[256];
};

struct node node_root(const struct document *document, struct reading *reading);
struct node node_member(struct node map, const char *name);

/* Wherever a list may stand, a single value counts as a list of one, and no value as empty. */
size_t node_count(struct node list);
struct node node_item(struct node list, size_t index);

/* The member after `previous`, or the first if that is NULL. Its value is NULL past the last. */
struct node node_next(struct node map, const char *previous);

/* NOLINTBEGIN(bugprone-macro-parentheses): `member` is being declared. */
#define node_foreach(member, map)                                 \
    for (struct node member = node_next(map, NULL); member.value; \
         member = node_next(map, member.name))
/* NOLINTEND(bugprone-macro-parentheses) */

/* A scalar as it was typed, be it a number or a boolean; NULL for anything else. */
const char *node_text(struct node node);

/* The member that is set among `names`, which NULL ends. Rejects a second one. */
struct node node_choice(struct node map, const char *const names[]);

/* Copies a member, if it is there, to the object `into`. */
void node_copy(struct node map, const char *name, json_t *into);

/* Notes a mistake. True if the caller should now put it in `node.reading->error`. */
bool node_fails_first(struct node node);

void node_reject(struct node node, const char *format, ...) PRINTF_LIKE(2);

#endif
