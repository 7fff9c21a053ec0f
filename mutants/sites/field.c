#include "mutants/sites/field.h"

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "mutants/operator_files.h"
#include "mutants/sites/operators.h"

#include <stdlib.h>
#include <string.h>

/* Whether the text matches that pattern of fixtures/operators/c.yaml. */
static bool is_called(const char *pattern, const char *text)
{
    return pattern_allows(operator_file("c"), pattern, text);
}

static bool node_is_called(const char *pattern, const struct node *node)
{
    char *text = span_text(node->unit, node->span);
    bool matches = is_called(pattern, text);
    free(text);
    return matches;
}

/* Says in words what the last site does to `term`. */
static void describe(json_t *sites, const char *term, const char *does)
{
    json_object_update_new(json_array_get(sites, json_array_size(sites) - 1),
                           json_pack("{s:o, s:s}", "term", json_from_text(term), "does", does));
}

static bool is_read(const struct node *node)
{
    if (node->parent->kind == CXCursor_BinaryOperator)
        return node->position > 0 || !node_has_sign(node->parent, "=");
    return node->parent->kind == CXCursor_CallExpr && node->position > 0;
}

static void change_unit(const struct node *node, const char *text, json_t *sites)
{
    enum CXTypeKind type = node_type(node).kind;
    bool is_name = node->kind == CXCursor_DeclRefExpr || node->kind == CXCursor_MemberRefExpr ||
                   node_is_macro(node);
    if (!is_name || type <= CXType_Bool || type > CXType_LongDouble || !is_read(node) ||
        !is_called("lease", text))
        return;
    sites_add(sites, "wrong-unit", node->span, "(%s / 1000)", text);
    describe(sites, text, "is a thousand times shorter");
    sites_add(sites, "wrong-unit", node->span, "(%s * 1000LL)", text);
    describe(sites, text, "is a thousand times longer");
}

static bool is_text(const struct node *node)
{
    CXType type = node_type(node);
    enum CXTypeKind part =
        (type.kind == CXType_Pointer ? clang_getPointeeType(type) : clang_getElementType(type))
            .kind;
    return part == CXType_Char_S || part == CXType_Char_U;
}

/* Whether the call's function, the variable that gets its result, or its caller, makes a key. */
static bool makes_key(const struct node *call)
{
    bool found = false;
    for (const struct node *outer = call; outer && !found; outer = outer->parent) {
        if (outer->kind != CXCursor_CallExpr && !clang_isDeclaration(outer->kind))
            continue;
        char *name = cursor_name(outer->cursor);
        found = is_called("key", name);
        free(name);
    }
    return found;
}

/* A part is a text that is put into a format, as by snprintf(key, size, "%s:%s", user, name). */
static void drop_key_part(const struct node *node, const char *text, json_t *sites)
{
    const struct node *call = node->parent;
    struct node callee, first, format;
    if (call->kind != CXCursor_CallExpr || node->kind == CXCursor_StringLiteral || !is_text(node) ||
        !node_child(call, 0, &callee) || !node_child(call, 1, &first))
        return;
    CXType function = clang_getCursorType(clang_getCursorReferenced(callee.cursor));
    int fixed = clang_getNumArgTypes(function);
    if (fixed < 1 || node->position <= (unsigned)fixed || !node_child(call, fixed, &format) ||
        node_is_called("logging", &callee))
        return;
    bool joins = node_is_called("joining_format", &format) &&
                 (makes_key(call) || node_is_called("key", &first));
    if (joins || node_is_called("key_format", &format)) {
        sites_add(sites, "dropped-key-part", node->span, "\"\"");
        describe(sites, text, "is left out");
    }
}

/* The commit and the call before it change places. */
static void move_commit(const struct node *node, const char *text, json_t *sites)
{
    struct node earlier;
    if (node->kind != CXCursor_CallExpr || node->parent->kind != CXCursor_CompoundStmt ||
        !node->position || !is_called("commit", text) ||
        !node_child(node->parent, node->position - 1, &earlier) ||
        earlier.kind != CXCursor_CallExpr || !node_is_written(&earlier))
        return;
    char *call = span_text(node->unit, earlier.span);
    char *gap = span_text(node->unit, (struct span){earlier.span.end, node->span.start});
    sites_add(sites, "moved-commit", (struct span){earlier.span.start, node->span.end}, "%s%s%s",
              text, gap, call);
    describe(sites, text, "comes one statement earlier");
    free(gap);
    free(call);
}

void field_apply(const struct node *node, const char *text, json_t *sites)
{
    change_unit(node, text, sites);
    drop_key_part(node, text, sites);
    move_commit(node, text, sites);
    if (text_is(text, "LOCK_EX"))
        sites_add(sites, "dropped-lock", node->span, "LOCK_SH");
}
