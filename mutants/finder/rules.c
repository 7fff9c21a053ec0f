#include "mutants/finder/rules.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "mutants/operator_files.h"

#include <stdlib.h>

static const char *const role_terms[ROLE_OPERATOR] = {
    [ROLE_MISTAKE] = "mistake", [ROLE_FUNCTION] = "function", [ROLE_STATEMENT] = "statement",
    [ROLE_BLOCK] = "block",     [ROLE_COMMENT] = "comment",   [ROLE_NOISE] = "noise",
    [ROLE_STRING] = "string",   [ROLE_CONTENT] = "content",   [ROLE_HOLE] = "hole",
};

static void add_file(json_t *rules, const char *name)
{
    const json_t *file = operator_file(name);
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

const char *rules_first_line(enum language language)
{
    const char *line = NULL;
    for (const char *name = language_name(language); name && !line;) {
        line = member_text(operator_file(name), "first_line");
        name = member_text(operator_file(name), "extends");
    }
    return line;
}

const json_t *rules_change_of(const json_t *rules, const json_t *entry)
{
    const char *form = member_text(entry, "form");
    return form ? json_object_get(json_object_get(rules, "forms"), form)
                : json_object_get(entry, "becomes");
}

/* Writes each `kinds: [a, b]` as ast-grep has it, among the rule's `all`. */
static void spell_out_kinds(json_t *value)
{
    size_t index;
    const char *name;
    json_t *part;
    json_array_foreach (value, index, part)
        spell_out_kinds(part);
    json_object_foreach (value, name, part)
        spell_out_kinds(part);
    if (!json_object_get(value, "kinds"))
        return;
    json_t *any = json_array();
    json_array_foreach (json_object_get(value, "kinds"), index, part)
        json_array_append_new(any, json_pack("{s:O}", "kind", part));
    json_t *all = json_pack("[{s:o}]", "any", any);
    json_array_extend(all, json_object_get(value, "all"));
    json_object_set_new(value, "all", all);
    json_object_del(value, "kinds");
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
    json_auto_t *copy = json_deep_copy(whole);
    spell_out_kinds(copy);
    char *text = json_to_text(copy);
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
    json_array_foreach (json_object_get(rules, "operators"), index, entry) {
        const json_t *change = rules_change_of(rules, entry);
        if (!member_text(entry, "form") || (change && !json_is_null(change)))
            write_rule(rules, language, ROLE_OPERATOR + index, json_object_get(entry, "rule"),
                       file);
    }
}
