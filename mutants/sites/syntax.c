#include "mutants/sites/syntax.h"

#include "harness/base/json.h"
#include "harness/base/text.h"

#include <ctype.h>
#include <string.h>

struct span span_of(const struct unit *unit, CXCursor cursor)
{
    CXSourceRange range = clang_getCursorExtent(cursor);
    CXFile first, last;
    struct span span;
    clang_getFileLocation(clang_getRangeStart(range), &first, NULL, NULL, &span.start);
    clang_getFileLocation(clang_getRangeEnd(range), &last, NULL, NULL, &span.end);
    if (!clang_File_isEqual(first, unit->file) || !clang_File_isEqual(last, unit->file))
        return (struct span){0};
    /* Within another macro's argument, libclang ends a macro's use where it starts. */
    char key[16];
    snprintf(key, sizeof key, "%u", span.end);
    if (json_object_get(unit->macros, key))
        span.end = (unsigned)member_integer(unit->macros, key);
    return span.start < span.end ? span : (struct span){0};
}

char *span_text(const struct unit *unit, struct span span)
{
    return text_format("%.*s", (int)(span.end - span.start), unit->text + span.start);
}

char *cursor_name(CXCursor cursor)
{
    CXString spelling = clang_getCursorSpelling(cursor);
    char *name = text_copy(clang_getCString(spelling));
    clang_disposeString(spelling);
    return name;
}

static unsigned skip_blanks(const char *text, unsigned at, unsigned end)
{
    while (at < end) {
        const char *closer = text_starts(text + at, "/*")   ? "*/"
                             : text_starts(text + at, "//") ? "\n"
                                                            : NULL;
        const char *closed = closer ? strstr(text + at + 2, closer) : NULL;
        if (closed)
            at = (unsigned)(closed + strlen(closer) - text);
        else if (isspace((unsigned char)text[at]))
            at++;
        else
            break;
    }
    return at;
}

struct span span_between(const struct unit *unit, unsigned start, unsigned end)
{
    struct span span = {.start = skip_blanks(unit->text, start, end)};
    span.end = span.start;
    while (skip_blanks(unit->text, span.end, end) < end)
        span.end++;
    return span;
}

bool span_is(const struct unit *unit, struct span span, const char *text)
{
    return strlen(text) == span.end - span.start && text_starts(unit->text + span.start, text);
}

struct search {
    unsigned to_skip;
    CXCursor found;
};

static enum CXChildVisitResult count_down(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct search *search = data;
    if (search->to_skip--)
        return CXChildVisit_Continue;
    search->found = cursor;
    return CXChildVisit_Break;
}

static CXCursor child_at(CXCursor cursor, unsigned position)
{
    struct search search = {position, clang_getNullCursor()};
    clang_visitChildren(cursor, count_down, &search);
    return search.found;
}

static bool is_conversion(CXCursor cursor)
{
    return clang_getCursorKind(cursor) == CXCursor_UnexposedExpr &&
           clang_equalRanges(clang_getCursorExtent(cursor),
                             clang_getCursorExtent(child_at(cursor, 0)));
}

struct node node_of(const struct unit *unit, const struct node *parent, CXCursor cursor)
{
    while (is_conversion(cursor))
        cursor = child_at(cursor, 0);
    return (struct node){
        unit, parent, 0, cursor, clang_getCursorKind(cursor), span_of(unit, cursor)};
}

bool node_child(const struct node *node, unsigned position, struct node *child)
{
    CXCursor cursor = child_at(node->cursor, position);
    if (clang_Cursor_isNull(cursor))
        return false;
    *child = node_of(node->unit, node, cursor);
    child->position = position;
    return true;
}

bool node_is_last(const struct node *node)
{
    return clang_Cursor_isNull(child_at(node->parent->cursor, node->position + 1));
}

static unsigned macro_end(const struct node *node)
{
    char key[16];
    snprintf(key, sizeof key, "%u", node->span.start);
    return (unsigned)member_integer(node->unit->macros, key);
}

bool node_is_macro(const struct node *node)
{
    return node->span.end && node->span.end <= macro_end(node);
}

/* An expression that starts in a macro's argument and ends in its body has an unmatched one. */
static bool has_matched_parentheses(const struct node *node)
{
    int depth = 0;
    char quote = 0;
    for (unsigned at = node->span.start; at < node->span.end && depth >= 0; at++) {
        char letter = node->unit->text[at];
        if (quote && letter == '\\')
            at++;
        else if (letter == quote)
            quote = 0;
        else if (!quote && (letter == '"' || letter == '\''))
            quote = letter;
        else if (!quote)
            depth += (letter == '(') - (letter == ')');
    }
    return depth == 0;
}

bool node_is_written(const struct node *node)
{
    if (!node->span.end || !has_matched_parentheses(node))
        return false;
    if (!node_is_macro(node))
        return true;
    for (const struct node *outer = node->parent; outer; outer = outer->parent)
        if (outer->span.start == node->span.start && node_is_macro(outer))
            return false;
    /* A macro may stand for several arguments or statements, of which this is only one. */
    struct node sibling;
    for (unsigned at = 0; node->parent && node_child(node->parent, at, &sibling); at++)
        if (at != node->position && sibling.span.start == node->span.start)
            return false;
    return node->span.end == macro_end(node);
}

CXType node_type(const struct node *node)
{
    return clang_getCanonicalType(clang_getCursorType(node->cursor));
}

/* libclang 14 cannot name an operator, so it is read from between the operands. */
struct span node_sign(const struct node *node)
{
    struct node left, right;
    if (node_is_macro(node) || !node_child(node, 0, &left))
        return (struct span){0};
    if (node->kind == CXCursor_UnaryOperator)
        return left.span.start > node->span.start
                   ? span_between(node->unit, node->span.start, left.span.start)
                   : span_between(node->unit, left.span.end, node->span.end);
    bool is_binary =
        node->kind == CXCursor_BinaryOperator || node->kind == CXCursor_CompoundAssignOperator;
    return is_binary && node_child(node, 1, &right) && left.span.end
               ? span_between(node->unit, left.span.end, right.span.start)
               : (struct span){0};
}

bool node_has_sign(const struct node *node, const char *sign)
{
    return span_is(node->unit, node_sign(node), sign);
}
