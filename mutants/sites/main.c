/*
 * idemrig-sites FILE [COMPILER FLAG...]
 *
 * Prints where a C file can be mutated. It is a program of its own so that idemrig does not need
 * libclang. The output is an array with one object for each function:
 *   "name", "labels"
 *   "start", "end"    the byte offsets of its body
 *   "pieces"          as in pieces.h
 *   "sites"           as in operators.h, each with the offsets of its statement as "from" and "to"
 */
#include "harness/base/text.h"
#include "mutants/sites/operators.h"
#include "mutants/sites/pieces.h"

#include <err.h>
#include <stdlib.h>

/* Nothing here runs, or a change would only break the build or an assertion. */
static bool is_left_alone(const struct node *node)
{
    enum CXCursorKind owner = node->parent->kind;
    if (owner == CXCursor_CaseStmt || owner == CXCursor_UnexposedExpr)
        return !node_is_last(node);
    if (owner == CXCursor_VarDecl) {
        CXCursor value = clang_Cursor_getVarDeclInitializer(node->parent->cursor);
        return clang_Cursor_isNull(value) || !node_is_last(node);
    }
    if (clang_isDeclaration(node->kind))
        return node->kind != CXCursor_VarDecl;
    return node->kind == CXCursor_UnaryExpr ||
           (node_is_macro(node) && text_starts(node->unit->text + node->span.start, "assert("));
}

/* The statement around the node. The coverage of its lines says whether the node ran. */
static struct span statement_around(const struct node *node)
{
    while (node->parent->parent && !clang_isStatement(node->parent->kind))
        node = node->parent;
    struct span span = node->span;
    if (!node_is_statement(node) && node->parent->span.end)
        span.start = node->parent->span.start;
    return span;
}

static void note_sites(const struct node *node, json_t *function)
{
    json_t *sites = json_object_get(function, "sites");
    size_t first = json_array_size(sites);
    operators_apply(node, sites);
    struct span statement = statement_around(node);
    for (size_t i = first; i < json_array_size(sites); i++)
        json_object_update_new(
            json_array_get(sites, i),
            json_pack("{s:i, s:i}", "from", statement.start, "to", statement.end));
}

static void walk(const struct node *node, json_t *function)
{
    if (is_left_alone(node))
        return;
    if (node->kind == CXCursor_LabelStmt) {
        char *label = cursor_name(node->cursor);
        json_array_append_new(json_object_get(function, "labels"), json_string(label));
        free(label);
    }
    if (node_is_written(node))
        note_sites(node, function);
    struct node child;
    for (unsigned at = 0; node_child(node, at, &child); at++)
        walk(&child, function);
}

struct search {
    struct unit unit;
    json_t *functions;
};

static void note_function(struct search *search, CXCursor cursor)
{
    struct node definition = node_of(&search->unit, NULL, cursor), body;
    for (unsigned at = 0; node_child(&definition, at, &body); at++) {
        if (body.kind != CXCursor_CompoundStmt || !body.span.end ||
            search->unit.text[body.span.start] != '{')
            continue;
        char *name = cursor_name(cursor);
        json_t *function = json_pack("{s:s, s:i, s:i, s:[], s:[]}", "name", name, "start",
                                     body.span.start, "end", body.span.end, "labels", "sites");
        walk(&body, function);
        json_object_set_new(function, "pieces", pieces_find(&body));
        json_array_append_new(search->functions, function);
        free(name);
    }
}

static enum CXChildVisitResult visit_function(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    if (clang_getCursorKind(cursor) == CXCursor_FunctionDecl && clang_isCursorDefinition(cursor))
        note_function(data, cursor);
    return CXChildVisit_Continue;
}

static enum CXChildVisitResult visit_macro(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct unit *unit = data;
    struct span span = span_of(&(struct unit){.file = unit->file}, cursor);
    if (clang_getCursorKind(cursor) == CXCursor_MacroExpansion && span.end) {
        char *key = text_format("%u", span.start);
        json_object_set_new(unit->macros, key, json_integer(span.end));
        free(key);
    }
    return CXChildVisit_Continue;
}

static bool report_errors(CXTranslationUnit parsed)
{
    bool any = false;
    for (unsigned i = 0; i < clang_getNumDiagnostics(parsed); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(parsed, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
            CXString text =
                clang_formatDiagnostic(diagnostic, clang_defaultDiagnosticDisplayOptions());
            fprintf(stderr, "%s\n", clang_getCString(text));
            clang_disposeString(text);
            any = true;
        }
        clang_disposeDiagnostic(diagnostic);
    }
    return any;
}

static bool print_sites(CXTranslationUnit parsed, const char *path)
{
    struct search search = {{clang_getFile(parsed, path), NULL, json_object()}, json_array()};
    search.unit.text = clang_getFileContents(parsed, search.unit.file, NULL);
    CXCursor root = clang_getTranslationUnitCursor(parsed);
    clang_visitChildren(root, visit_macro, &search.unit);
    clang_visitChildren(root, visit_function, &search);
    bool printed = json_dumpf(search.functions, stdout, JSON_COMPACT) == 0;
    json_decref(search.functions);
    json_decref(search.unit.macros);
    return printed;
}

int main(int count, char **arguments)
{
    if (count < 2)
        errx(EXIT_FAILURE, "usage: idemrig-sites FILE [COMPILER FLAG...]");
    CXIndex index = clang_createIndex(0, 0);
    /*
     * Debian 13's libclang does not find its own headers, such as stddef.h. Their folder takes the
     * file's place before the user's flags, which may thus name another.
     */
    const char *path = arguments[1];
    arguments[1] = "-resource-dir=" LIBCLANG_RESOURCES;
    CXTranslationUnit parsed =
        clang_parseTranslationUnit(index, path, (const char *const *)arguments + 1, count - 1, NULL,
                                   0, CXTranslationUnit_DetailedPreprocessingRecord);
    if (!parsed)
        errx(EXIT_FAILURE, "libclang cannot read %s", path);
    bool printed = !report_errors(parsed) && print_sites(parsed, path);
    clang_disposeTranslationUnit(parsed);
    clang_disposeIndex(index);
    return printed ? EXIT_SUCCESS : EXIT_FAILURE;
}
