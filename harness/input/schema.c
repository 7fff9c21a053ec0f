#include "harness/input/schema.h"

#include "harness/base/json.h"
#include "harness/input/builtin.h"
#include "harness/input/nearest.h"
#include "harness/input/node.h"
#include "harness/input/schema_value.h"

#include <string.h>

/* A schema or a part of one. */
struct rule {
    json_t *keywords;
    json_t *file; /* the whole schema, against which a $ref is resolved */
};

static void check(struct rule rule, struct node node);

/* Borrowed. Each is read once in a process, since a hundred scenarios share a few schemas. */
static json_t *load_schema(const char *name, struct error *error)
{
    static json_t *loaded;
    if (!loaded)
        loaded = json_object();
    if (json_object_get(loaded, name))
        return json_object_get(loaded, name);
    char *path = text_format("schemas/%s.yaml", name);
    const struct builtin *file = builtin_find(path);
    struct document *document = file ? document_parse(path, file->text, file->size, error) : NULL;
    if (!file)
        error_set(error, "there is no fixtures/%s", path);
    if (document)
        json_object_set(loaded, name, document_root(document));
    document_free(document);
    free(path);
    return json_object_get(loaded, name);
}

static struct rule with_keywords(struct rule rule, json_t *keywords)
{
    rule.keywords = keywords;
    return rule;
}

static json_t *keyword(struct rule rule, const char *name)
{
    return json_object_get(rule.keywords, name);
}

/* Follows "#/$defs/call" and "profile.yaml#/$defs/key". No keywords are left of a broken one. */
static struct rule follow(struct rule rule)
{
    struct error ignored;
    const char *reference = member_text(rule.keywords, "$ref");
    if (*reference != '#') {
        char *name = text_format("%.*s", (int)strcspn(reference, ".#"), reference);
        rule.file = load_schema(name, &ignored);
        free(name);
    }
    const char *fragment = strchr(reference, '#');
    return with_keywords(rule, json_at(rule.file, fragment ? fragment + 1 : ""));
}

/* The rule at the end of any references. `check` is the one to report a broken one. */
static struct rule resolve(struct rule rule)
{
    while (keyword(rule, "$ref"))
        rule = follow(rule);
    return rule;
}

static size_t branch_count(struct rule rule)
{
    return json_array_size(keyword(rule, "anyOf"));
}

static struct rule branch_at(struct rule rule, size_t index)
{
    return with_keywords(rule, json_array_get(keyword(rule, "anyOf"), index));
}

static bool type_fits(struct rule rule, const json_t *value)
{
    rule = resolve(rule);
    for (size_t i = 0; i < branch_count(rule); i++)
        if (type_fits(branch_at(rule, i), value))
            return true;
    return branch_count(rule) == 0 && schema_type_fits(rule.keywords, value);
}

/* What a rule and its branches expect, and which of their words is nearest to the one typed. */
static void gather_expectations(struct rule rule, json_t *phrases, struct nearest *nearest)
{
    rule = resolve(rule);
    schema_expectations(rule.keywords, phrases);
    for (size_t i = 0; i < json_array_size(keyword(rule, "enum")); i++)
        nearest_offer(nearest, json_string_value(json_array_get(keyword(rule, "enum"), i)));
    nearest_offer(nearest, member_text(rule.keywords, "const"));
    for (size_t i = 0; i < branch_count(rule); i++)
        gather_expectations(branch_at(rule, i), keyword(rule, "title") ? NULL : phrases, nearest);
}

static void add_advice(struct rule rule, const struct nearest *nearest, struct buffer *message)
{
    const char *description = member_text(resolve(rule).keywords, "description");
    if (nearest->best)
        buffer_printf(message, "; did you mean '%s'?", nearest->best);
    else if (description)
        buffer_printf(message, "\n%s", description);
}

/* Judges a member's name if `name` is given, and the node's value if it is NULL. */
static void reject_value(struct rule rule, struct node node, const json_t *name)
{
    const json_t *value = name ? name : node.value;
    json_t *phrases = json_array();
    struct nearest nearest = {.typed = json_string_value(value)};
    gather_expectations(rule, phrases, &nearest);

    struct buffer message = {0};
    if (node.name && !name)
        buffer_printf(&message, "%s: ", node.name);
    buffer_printf(&message, "expected ");
    schema_list_phrases(phrases, &message);
    buffer_printf(&message, ", found ");
    schema_describe(value, &message);
    add_advice(rule, &nearest, &message);
    if (node_fails_first(node))
        (name ? document_reject_name : document_reject)(node.document, node.pointer,
                                                        node.reading->error, "%s", message.data);
    buffer_release(&message);
    json_decref(phrases);
}

static void reject_unknown(struct rule rule, struct node member)
{
    struct nearest nearest = {.typed = member.name};
    json_t *known = json_array();
    const char *name = NULL;
    json_t *property = NULL;
    json_object_foreach (keyword(rule, "properties"), name, property) {
        nearest_offer(&nearest, name);
        json_array_append_new(known, json_string(name));
    }

    struct buffer message = {0};
    buffer_printf(&message, "unknown setting '%.80s'", member.name);
    if (nearest.best) {
        add_advice(rule, &nearest, &message);
    } else {
        buffer_printf(&message, "\nExpected here: ");
        schema_list_phrases(known, &message);
    }
    if (node_fails_first(member))
        document_reject_name(member.document, member.pointer, member.reading->error, "%s",
                             message.data);
    buffer_release(&message);
    json_decref(known);
}

static bool passes(struct rule rule, struct node node)
{
    struct reading trial = {0};
    node.reading = &trial;
    check(rule, node);
    return !trial.failed;
}

static void check_name(struct rule rule, struct node member)
{
    struct node name = member;
    name.value = json_string(member.name);
    if (!passes(rule, name))
        reject_value(rule, member, name.value);
    json_decref(name.value);
}

static struct rule rule_of_member(struct rule rule, const char *name)
{
    json_t *property = json_object_get(keyword(rule, "properties"), name);
    return with_keywords(rule, property ? property : keyword(rule, "additionalProperties"));
}

static void check_members(struct rule rule, struct node map)
{
    node_foreach (member, map) {
        if (map.reading->failed)
            return;
        if (keyword(rule, "propertyNames"))
            check_name(with_keywords(rule, keyword(rule, "propertyNames")), member);
        if (json_is_false(rule_of_member(rule, member.name).keywords))
            reject_unknown(rule, member);
        else
            check(rule_of_member(rule, member.name), member);
    }
    for (size_t i = 0; i < json_array_size(keyword(rule, "required")); i++) {
        const char *name = json_string_value(json_array_get(keyword(rule, "required"), i));
        const char *advice =
            member_text(resolve(rule_of_member(rule, name)).keywords, "description");
        if (!json_object_get(map.value, name))
            node_reject(map, "the setting '%s' is missing%s%s", name, advice ? "\n" : "",
                        advice ? advice : "");
    }
}

/* How many of a map's members a rule has a place for: a measure of which branch was meant. */
static size_t affinity(struct rule rule, struct node node)
{
    rule = resolve(rule);
    size_t best = 0;
    for (size_t i = 0; i < branch_count(rule); i++) {
        size_t score = affinity(branch_at(rule, i), node);
        best = score > best ? score : best;
    }
    node_foreach (member, node) {
        struct rule part = rule_of_member(rule, member.name);
        best += json_object_get(keyword(rule, "properties"), member.name) ||
                (json_is_object(part.keywords) && type_fits(part, member.value));
    }
    return best;
}

/* A map or list is explained by the branch that was meant; a scalar by all that were possible. */
static void check_branches(struct rule rule, struct node node)
{
    struct rule meant = {0};
    for (size_t i = 0; i < branch_count(rule); i++) {
        struct rule branch = branch_at(rule, i);
        if (!type_fits(branch, node.value))
            continue;
        if (passes(branch, node))
            return;
        if (!meant.keywords || affinity(branch, node) > affinity(meant, node))
            meant = branch;
    }
    if (meant.keywords && (json_is_object(node.value) || json_is_array(node.value)))
        check(meant, node);
    else
        reject_value(rule, node, NULL);
}

static void check(struct rule rule, struct node node)
{
    if (node.reading->failed)
        return;
    if (keyword(rule, "$ref")) {
        struct rule referred = follow(rule);
        if (!referred.keywords)
            node_reject(node, "the schema has no %s", member_text(rule.keywords, "$ref"));
        check(referred, node);
    }
    if (!schema_value_fits(rule.keywords, node.value))
        reject_value(rule, node, NULL);
    if (json_is_object(node.value))
        check_members(rule, node);
    for (size_t i = 0; i < json_array_size(node.value) && keyword(rule, "items"); i++)
        check(with_keywords(rule, keyword(rule, "items")), node_item(node, i));
    if (branch_count(rule) > 0)
        check_branches(rule, node);
}

bool schema_check(const struct document *document, const char *schema, struct error *error)
{
    json_t *file = load_schema(schema, error);
    struct reading reading = {.error = error, .failed = !file};
    check((struct rule){file, file}, node_root(document, &reading));
    return !reading.failed;
}
