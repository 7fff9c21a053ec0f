#include "mutants/sites/operators.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "mutants/sites/field.h"
#include "mutants/strings.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *from, *to, *name;
} swaps[] = {
    {"==", "!=", "comparison"}, {"!=", "==", "comparison"}, {"<", ">=", "comparison"},
    {"<=", ">", "comparison"},  {">", "<=", "comparison"},  {">=", "<", "comparison"},
    {"<", "<=", "boundary"},    {"<=", "<", "boundary"},    {">", ">=", "boundary"},
    {">=", ">", "boundary"},    {"&&", "||", "logic"},      {"||", "&&", "logic"},
    {"+", "-", "arithmetic"},   {"-", "+", "arithmetic"},   {"*", "/", "arithmetic"},
    {"/", "*", "arithmetic"},   {"%", "/", "arithmetic"},   {"+=", "-=", "arithmetic"},
    {"-=", "+=", "arithmetic"}, {"*=", "/=", "arithmetic"}, {"/=", "*=", "arithmetic"},
    {"++", "--", "arithmetic"}, {"--", "++", "arithmetic"},
};

void sites_add(json_t *sites, const char *name, struct span span, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    json_array_append_new(sites, json_pack("{s:s, s:i, s:i, s:o}", "operator", name, "start",
                                           span.start, "end", span.end, "replacement",
                                           json_from_bytes(buffer_text(&text), text.size)));
    buffer_release(&text);
}

static void swap_sign(const struct node *node, json_t *sites)
{
    struct node right;
    bool is_binary = node_child(node, 1, &right);
    bool is_step = node_has_sign(node, "++") || node_has_sign(node, "--");
    if (!is_binary && !is_step)
        return;
    bool takes_pointer = is_binary && node_type(&right).kind == CXType_Pointer;
    struct span sign = node_sign(node);
    for (size_t i = 0; i < COUNT_OF(swaps); i++)
        if (span_is(node->unit, sign, swaps[i].from) &&
            !(takes_pointer && text_is(swaps[i].name, "arithmetic")))
            sites_add(sites, swaps[i].name, sign, "%s", swaps[i].to);
}

static void drop_operands(const struct node *node, json_t *sites)
{
    const char *name = node_has_sign(node, "|")                                 ? "dropped-flag"
                       : node_has_sign(node, "&&") || node_has_sign(node, "||") ? "dropped-operand"
                                                                                : NULL;
    struct node left, right;
    if (!name || !node_child(node, 0, &left) || !node_child(node, 1, &right))
        return;
    sites_add(sites, name, (struct span){left.span.end, right.span.end}, "%s", "");
    /*
     * In `a && b && c` the left side is `a && b`. It is not dropped whole, because `a` and `b` are
     * each dropped when that node is visited.
     */
    char *sign = span_text(node->unit, node_sign(node));
    if (!node_has_sign(&left, sign))
        sites_add(sites, name, (struct span){left.span.start, right.span.start}, "%s", "");
    free(sign);
}

static bool is_condition(const struct node *node)
{
    enum CXCursorKind owner = node->parent->kind;
    if (owner == CXCursor_DoStmt)
        return node->position == 1 && node->kind != CXCursor_IntegerLiteral;
    return node->position == 0 && (owner == CXCursor_IfStmt || owner == CXCursor_WhileStmt ||
                                   owner == CXCursor_ConditionalOperator);
}

static bool is_comparison(const struct node *node)
{
    for (size_t i = 0; i < COUNT_OF(swaps); i++)
        if (text_is(swaps[i].name, "comparison") && node_has_sign(node, swaps[i].from))
            return true;
    return false;
}

static void negate(const struct node *node, const char *text, json_t *sites)
{
    if (node_has_sign(node, "!"))
        sites_add(sites, "negation", node_sign(node), "%s", "");
    else if (is_condition(node) && !is_comparison(node))
        sites_add(sites, "negation", node->span, "!(%s)", text);
    if (is_condition(node) && node->parent->kind == CXCursor_IfStmt && !text_is(text, "0"))
        sites_add(sites, "dropped-branch", node->span, "0");
}

/* The first member of `enumeration` with another value than `own`, for the caller to free. */
static char *other_member(const struct unit *unit, CXCursor enumeration, CXCursor own)
{
    struct node members = node_of(unit, NULL, enumeration), member;
    for (unsigned at = 0; node_child(&members, at, &member); at++)
        if (member.kind == CXCursor_EnumConstantDecl &&
            (clang_Cursor_isNull(own) ||
             clang_getEnumConstantDeclValue(member.cursor) != clang_getEnumConstantDeclValue(own)))
            return cursor_name(member.cursor);
    return NULL;
}

/*
 * A member of a named enum is one of several choices, so it becomes another member. A member of an
 * unnamed enum is a quantity, such as a limit, so it becomes 0 or 1.
 */
static void change_member(const struct node *node, CXCursor member, json_t *sites)
{
    CXCursor enumeration = clang_getCursorSemanticParent(member);
    char *other = clang_Cursor_isAnonymous(enumeration)
                      ? NULL
                      : other_member(node->unit, enumeration, member);
    sites_add(sites, "constant", node->span, "%s",
              other                                    ? other
              : clang_getEnumConstantDeclValue(member) ? "0"
                                                       : "1");
    free(other);
}

/* False if the node is no constant. */
static bool change_constant(const struct node *node, const char *text, json_t *sites)
{
    CXCursor named = clang_getCursorReferenced(node->cursor);
    if (text_is(text, "true") || text_is(text, "false")) {
        sites_add(sites, "constant", node->span, "%s", *text == 't' ? "false" : "true");
    } else if (node->kind == CXCursor_DeclRefExpr &&
               clang_getCursorKind(named) == CXCursor_EnumConstantDecl) {
        change_member(node, named, sites);
    } else if (node->kind != CXCursor_IntegerLiteral) {
        return text_is(text, "NULL");
    } else if (text_is(text, "0") || text_is(text, "1")) {
        if (node->parent->kind != CXCursor_InitListExpr) /* {0} is an idiom, not a number */
            sites_add(sites, "constant", node->span, "%d", *text == '0');
    } else if (!node_has_sign(node->parent, "|")) {
        sites_add(sites, "constant", node->span, "(%s + 1)", text);
    }
    return true;
}

static void change_result(const struct node *node, json_t *sites)
{
    const struct node *function = node;
    while (function->parent)
        function = function->parent;
    CXType type = clang_getCanonicalType(clang_getCursorResultType(function->cursor));
    if (type.kind == CXType_Enum) {
        char *first =
            other_member(node->unit, clang_getTypeDeclaration(type), clang_getNullCursor());
        sites_add(sites, "returned-value", node->span, "%s", first ? first : "0");
        free(first);
    } else if (type.kind == CXType_Pointer ||
               (type.kind >= CXType_Bool && type.kind <= CXType_LongDouble)) {
        sites_add(sites, "returned-value", node->span, "0");
    }
    if (type.kind == CXType_Bool)
        sites_add(sites, "returned-value", node->span, "1");
}

bool node_is_statement(const struct node *node)
{
    switch (node->parent ? node->parent->kind : CXCursor_InvalidCode) {
    case CXCursor_CompoundStmt:
        return true;
    case CXCursor_IfStmt:
        return node->position > 0;
    case CXCursor_DoStmt:
        return node->position == 0;
    case CXCursor_WhileStmt:
    case CXCursor_ForStmt:
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
    case CXCursor_LabelStmt:
        return node_is_last(node);
    default:
        return false;
    }
}

static void remove_statement(const struct node *node, const char *text, json_t *sites)
{
    bool jumps = node->kind == CXCursor_BreakStmt || node->kind == CXCursor_ContinueStmt ||
                 node->kind == CXCursor_GotoStmt || text_is(text, "return");
    bool does_nothing = node->kind == CXCursor_CStyleCastExpr && !strchr(text + 1, '(');
    if (node->kind == CXCursor_CallExpr)
        sites_add(sites, "removed-call", node->span, "(void)0");
    else if (jumps || (clang_isExpression(node->kind) && !does_nothing))
        sites_add(sites, "removed-statement", node->span, "(void)0");
}

/* The literal that the node is, or that the constant which it names holds. The caller frees. */
static char *literal_of(const struct node *node)
{
    if (node->kind == CXCursor_StringLiteral)
        return cursor_name(node->cursor);
    struct node variable = node_of(node->unit, NULL, clang_getCursorReferenced(node->cursor));
    if (node->kind != CXCursor_DeclRefExpr || variable.kind != CXCursor_VarDecl ||
        clang_getCursorLinkage(variable.cursor) == CXLinkage_NoLinkage ||
        !clang_isConstQualifiedType(node_type(&variable)))
        return NULL;
    struct node value =
        node_of(node->unit, NULL, clang_Cursor_getVarDeclInitializer(variable.cursor));
    return value.kind == CXCursor_StringLiteral ? cursor_name(value.cursor) : NULL;
}

static const char *find_once(const char *text, const char *part)
{
    const char *found = strstr(text, part);
    return found && !strstr(found + 1, part) ? found : NULL;
}

/*
 * A string that comes from a macro or a constant is mutated at each use. The name at that use is
 * replaced by the whole mutated text.
 */
static void change_string(const struct node *node, const char *text, json_t *sites)
{
    char *literal = literal_of(node);
    char *sql = literal && *literal == '"'
                    ? text_format("%.*s", (int)strlen(literal) - 2, literal + 1)
                    : text_copy("");
    char *view = text_copy(sql);
    strings_mark_blanks(view, strlen(view));
    json_t *mutations = strings_mutations(view, sql);
    size_t index;
    const json_t *mutation;
    json_array_foreach (mutations, index, mutation) {
        int start = (int)member_integer(mutation, "start");
        int end = (int)member_integer(mutation, "end");
        const char *name = member_text(mutation, "operator");
        const char *replacement = member_text(mutation, "replacement");
        char *term = text_format("%.*s", end - start, sql + start);
        const char *written = find_once(sql, term) ? find_once(text, term) : NULL;
        unsigned offset = node->span.start + (written ? (unsigned)(written - text) : 0);
        if (written)
            sites_add(sites, name, (struct span){offset, offset + strlen(term)}, "%s", replacement);
        else
            sites_add(sites, name, node->span, "\"%.*s%s%s\"", start, sql, replacement, sql + end);
        json_object_update_new(json_array_get(sites, json_array_size(sites) - 1),
                               json_pack("{s:s, s:s, s:s}", "term", term, "term_becomes",
                                         member_flag(mutation, "removes") ? "" : replacement,
                                         "statement", sql));
        free(term);
    }
    json_decref(mutations);
    free(view);
    free(sql);
    free(literal);
}

void operators_apply(const struct node *node, json_t *sites)
{
    char *text = span_text(node->unit, node->span);
    swap_sign(node, sites);
    drop_operands(node, sites);
    negate(node, text, sites);
    change_string(node, text, sites);
    if (!change_constant(node, text, sites) && node->parent->kind == CXCursor_ReturnStmt)
        change_result(node, sites);
    if (node_is_statement(node))
        remove_statement(node, text, sites);
    field_apply(node, text, sites);
    free(text);
}
