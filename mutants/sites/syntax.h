/* libclang's syntax tree, seen as spans of the one file that is being mutated. */
#ifndef IDEMRIG_MUTANTS_SITES_SYNTAX_H
#define IDEMRIG_MUTANTS_SITES_SYNTAX_H

#include <clang-c/Index.h>
#include <jansson.h>
#include <stdbool.h>

/* Byte offsets. What a macro made has the span of the macro's use. Empty if in another file. */
struct span {
    unsigned start, end;
};

struct unit {
    CXFile file;
    const char *text;
    json_t *macros; /* each use of one: its end, by its start */
};

/* A node of the tree, with the way to it. Implicit conversions are left out. */
struct node {
    const struct unit *unit;
    const struct node *parent;
    unsigned position; /* among its parent's children */
    CXCursor cursor;
    enum CXCursorKind kind;
    struct span span;
};

struct span span_of(const struct unit *unit, CXCursor cursor);

/* The caller frees both. */
char *span_text(const struct unit *unit, struct span span);
char *cursor_name(CXCursor cursor);

/* What lies between two offsets, less the blanks and comments at either end. */
struct span span_between(const struct unit *unit, unsigned start, unsigned end);
bool span_is(const struct unit *unit, struct span span, const char *text);

struct node node_of(const struct unit *unit, const struct node *parent, CXCursor cursor);

/* False past the last child. */
bool node_child(const struct node *node, unsigned position, struct node *child);
bool node_is_last(const struct node *node);

/* Whether the node starts with a macro's use and ends within it. */
bool node_is_macro(const struct node *node);

/* Whether the node's span holds the node and nothing else, so that it can be replaced. */
bool node_is_written(const struct node *node);

CXType node_type(const struct node *node);

/* The operator of a unary or a binary expression; empty for any other node. */
struct span node_sign(const struct node *node);
bool node_has_sign(const struct node *node, const char *sign);

#endif
