#include "mutants/sites/pieces.h"

#include "harness/base/json.h"

#include <stdlib.h>
#include <string.h>

struct search {
    const struct unit *unit;
    json_t *macros; /* the uses within the body, each as [start, end] */
    json_t *spans;
    json_t *first_stores;
};

/* What some code holds that ties it to the code around it. */
struct ties {
    bool has_label;    /* a jump from outside would enter only one of its copies */
    bool has_case;     /* likewise, of a switch outside */
    bool has_lifetime; /* it makes a name or an object that lasts to the end of the block */
};

static bool is_label(enum CXCursorKind kind)
{
    return kind == CXCursor_LabelStmt || kind == CXCursor_CaseStmt || kind == CXCursor_DefaultStmt;
}

static bool splits_macro(const struct search *search, unsigned offset)
{
    size_t index;
    const json_t *use;
    json_array_foreach (search->macros, index, use)
        if (json_integer_value(json_array_get(use, 0)) < offset &&
            offset < json_integer_value(json_array_get(use, 1)))
            return true;
    return false;
}

static void add_piece(struct search *search, struct span span)
{
    if (span.start < span.end && !splits_macro(search, span.start) &&
        !splits_macro(search, span.end))
        json_array_append_new(search->spans, json_pack("[ii]", span.start, span.end));
}

static void note_store(struct search *search, const struct node *node)
{
    struct node left, right;
    if (!node_child(node, 0, &left) || !node_child(node, 1, &right) ||
        !span_is(node->unit, span_between(node->unit, left.span.end, right.span.start), "="))
        return;
    for (struct node inner; node_child(&left, 0, &inner);)
        left = inner;
    CXCursor variable = clang_getCursorReferenced(left.cursor);
    if (clang_getCursorKind(variable) == CXCursor_VarDecl &&
        !clang_Cursor_hasVarDeclGlobalStorage(variable) &&
        clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(variable)))
        json_array_append_new(search->first_stores, json_integer(node->span.start));
}

static struct ties walk(struct search *search, const struct node *node);

static void add_ties(struct ties *ties, struct ties more)
{
    ties->has_label |= more.has_label;
    ties->has_case |= more.has_case;
    ties->has_lifetime |= more.has_lifetime;
}

/* Moves `statement` past the labels in front of it. False if one macro makes a label and more. */
static bool skip_labels(struct node *statement, struct ties *labels)
{
    bool is_apart = true;
    while (is_label(statement->kind)) {
        add_ties(labels, (struct ties){.has_label = statement->kind == CXCursor_LabelStmt,
                                       .has_case = statement->kind != CXCursor_LabelStmt});
        struct node label = *statement, inner;
        for (unsigned at = 0; node_child(&label, at, &inner); at++)
            *statement = inner;
        statement->parent = label.parent;
        struct span before = span_between(label.unit, label.span.start, statement->span.start);
        is_apart &= before.start < before.end && label.unit->text[before.end - 1] == ':';
    }
    return is_apart;
}

/*
 * Whether only a semicolon, blanks and comments lie between two statements. One macro may make
 * several statements, and one that is empty for libclang may not be for gcc.
 */
static bool is_clean_gap(const struct unit *unit, unsigned start, unsigned end)
{
    if (!start || start > end)
        return false;
    struct span gap = span_between(unit, start, end);
    return span_is(unit, gap, "") || span_is(unit, gap, ";");
}

static enum CXChildVisitResult count_child(CXCursor cursor, CXCursor parent, CXClientData count)
{
    (void)cursor;
    (void)parent;
    ++*(unsigned *)count;
    return CXChildVisit_Continue;
}

/*
 * A piece is one statement, up to the start of the next. If what it makes lives on, the piece is
 * all the rest of the block. The statements are taken from the last, so that the rest is known.
 */
static struct ties walk_block(struct search *search, const struct node *block)
{
    const char *text = search->unit->text;
    unsigned count = 0, close = block->span.end - 1, next = close;
    clang_visitChildren(block->cursor, count_child, &count);
    /* The last statement of `({ ... })` is its value, which a copy in braces would lose. */
    bool is_plain = block->span.end && text[block->span.start] == '{' && text[close] == '}' &&
                    block->parent->kind != CXCursor_StmtExpr;
    struct ties rest = {0};
    for (struct node statement, before; count-- && node_child(block, count, &statement);) {
        unsigned start = statement.span.start;
        unsigned previous = count && node_child(block, count - 1, &before) ? before.span.end
                                                                           : block->span.start + 1;
        struct ties labels = {0};
        bool is_apart = skip_labels(&statement, &labels) &&
                        is_clean_gap(search->unit, previous, start) &&
                        is_clean_gap(search->unit, statement.span.end, next);
        struct ties own = walk(search, &statement);
        add_ties(&rest, own);
        struct ties tied = own.has_lifetime ? rest : own;
        if (is_plain && is_apart && !tied.has_label && !tied.has_case)
            add_piece(search, (struct span){statement.span.start, own.has_lifetime ? close : next});
        add_ties(&rest, labels);
        next = start;
    }
    rest.has_lifetime = false;
    return rest;
}

static struct ties walk(struct search *search, const struct node *node)
{
    if (node->kind == CXCursor_CompoundStmt)
        return walk_block(search, node);
    if (node->kind == CXCursor_BinaryOperator)
        note_store(search, node);
    struct ties ties = {
        .has_label = node->kind == CXCursor_LabelStmt,
        .has_case = node->kind == CXCursor_CaseStmt || node->kind == CXCursor_DefaultStmt,
        .has_lifetime =
            node->kind == CXCursor_DeclStmt || node->kind == CXCursor_CompoundLiteralExpr,
    };
    struct node child;
    for (unsigned at = 0; node_child(node, at, &child); at++)
        add_ties(&ties, walk(search, &child));
    ties.has_case &= node->kind != CXCursor_SwitchStmt;
    ties.has_lifetime &= node->kind != CXCursor_ForStmt;
    return ties;
}

/* A piece could hold half of an #if, or part a #pragma from its statement. */
static bool has_directive(const struct node *body)
{
    const char *end = body->unit->text + body->span.end;
    const char *at = body->unit->text + body->span.start;
    if (memmem(at, (size_t)(end - at), "_Pragma", strlen("_Pragma")))
        return true;
    for (; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        if (at[strspn(at, "\n \t")] == '#')
            return true;
    return false;
}

json_t *pieces_find(const struct node *body)
{
    struct search search = {body->unit, json_array(), json_array(), json_array()};
    const char *key;
    const json_t *end;
    json_object_foreach (body->unit->macros, key, end) {
        long start = strtol(key, NULL, 10);
        if (start < body->span.end && json_integer_value(end) > body->span.start)
            json_array_append_new(search.macros, json_pack("[iO]", (int)start, end));
    }
    if (!has_directive(body))
        walk(&search, body);
    json_decref(search.macros);
    return json_pack("{s:o, s:o}", "spans", search.spans, "first_stores", search.first_stores);
}
