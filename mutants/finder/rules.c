#include "mutants/finder/rules.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/builtin.h"
#include "harness/input/document.h"

#include <ctype.h>
#include <err.h>
#include <stdlib.h>

static const char *const role_terms[ROLE_OPERATOR] = {
    [ROLE_MISTAKE] = "mistake", [ROLE_FUNCTION] = "function", [ROLE_STATEMENT] = "statement",
    [ROLE_BLOCK] = "block",     [ROLE_COMMENT] = "comment",   [ROLE_NOISE] = "noise",
    [ROLE_STRING] = "string",
};

json_t *rules_read_file(const char *name)
{
    char *path = text_format("operators/%s.yaml", name);
    for (char *letter = path; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    const struct builtin *file = builtin_find(path);
    struct error error = {"it is not compiled in"};
    struct document *document = file ? document_parse(path, file->text, file->size, &error) : NULL;
    if (!document)
        errx(EXIT_FAILURE, "cannot read the built-in file %s: %s", path, error.text);
    json_t *root = json_incref(document_root(document));
    document_free(document);
    free(path);
    return root;
}

static void add_file(json_t *rules, const char *name)
{
    json_auto_t *file = rules_read_file(name);
    if (member_text(file, "extends"))
        add_file(rules, member_text(file, "extends"));
    json_object_update(json_object_get(rules, "terms"), json_object_get(file, "terms"));
    json_object_update(json_object_get(rules, "forms"), json_object_get(file, "forms"));
    json_array_extend(json_object_get(rules, "operators"), json_object_get(file, "operators"));
}

json_t *rules_load(enum language language)
{
    json_t *rules = must(json_pack("{s:{}, s:{}, s:[]}", "terms", "forms", "operators"));
    add_file(rules, language_name(language));
    return rules;
}

/* ast-grep compiles a rule's terms anew for each rule, so it gets only those that it uses. */
static void collect_terms(json_t *used, json_t *value, const json_t *terms)
{
    const char *name = member_text(value, "matches");
    json_t *term = name ? json_object_get(terms, name) : NULL;
    if (term && !json_object_get(used, name)) {
        json_object_set(used, name, term);
        collect_terms(used, term, terms);
    }
    size_t index;
    json_t *part;
    json_array_foreach (value, index, part)
        collect_terms(used, part, terms);
    json_object_foreach (value, name, part)
        collect_terms(used, part, terms);
}

static void write_rule(const json_t *rules, enum language language, size_t role, json_t *rule,
                       struct buffer *file)
{
    json_t *used = json_object();
    collect_terms(used, rule, json_object_get(rules, "terms"));
    json_auto_t *whole =
        must(json_pack("{s:o, s:s, s:O, s:o}", "id", json_sprintf("%zu", role), "language",
                       language_name(language), "rule", rule, "utils", used));
    char *text = json_to_text(whole);
    buffer_printf(file, "---\n%s\n", text);
    free(text);
}

void rules_write(const json_t *rules, enum language language, struct buffer *file)
{
    for (size_t role = 0; role < ROLE_OPERATOR; role++)
        write_rule(rules, language, role,
                   json_object_get(json_object_get(rules, "terms"), role_terms[role]), file);
    size_t index;
    const json_t *entry;
    json_array_foreach (json_object_get(rules, "operators"), index, entry)
        write_rule(rules, language, ROLE_OPERATOR + index, json_object_get(entry, "rule"), file);
}
