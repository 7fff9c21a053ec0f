#include "runner/openapi/merged_schema.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { DEEPEST = 200, MOST_BRANCHES = 32, MOST_CHOICES = 1000 };

struct merger {
    const struct references *references;
    struct merged_schema *into;
    size_t branch;
    json_t *seen; /* as keys: identities, since a subtype may include its parent and vice versa */
    json_t *choices;     /* the values that every `enum` so far allows; NULL before the first */
    const json_t *usual; /* the `default` */
};

static void merge(struct merger *merger, const json_t *schema, int depth);

static void merge_type_name(struct merged_schema *into, const char *name)
{
    static const char *const names[] = {
        [SCHEMA_STRING] = "string",   [SCHEMA_INTEGER] = "integer", [SCHEMA_NUMBER] = "number",
        [SCHEMA_BOOLEAN] = "boolean", [SCHEMA_ARRAY] = "array",     [SCHEMA_OBJECT] = "object"};
    into->is_nullable |= text_is(name, "null");
    for (enum schema_type type = SCHEMA_STRING; type < COUNT_OF(names); type++)
        if (text_is(name, names[type]) &&
            (!into->facets.type || (into->facets.type == SCHEMA_NUMBER && type == SCHEMA_INTEGER)))
            into->facets.type = type;
}

/* `exclusiveMinimum` is a flag beside `minimum` in OpenAPI 3.0, and a number of its own in 3.1. */
static void tighten(const json_t *schema, const char *name, const char *exclusive_name, int sign,
                    double *bound, bool *is_excluded)
{
    const json_t *exclusive = json_object_get(schema, exclusive_name);
    const json_t *limits[] = {json_object_get(schema, name), exclusive};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        double limit = json_number_value(limits[i]);
        if (!json_is_number(limits[i]) || sign * limit < sign * *bound)
            continue;
        *is_excluded = (limit == *bound && *is_excluded) || i == 1 || json_is_true(exclusive);
        *bound = limit;
    }
}

static void merge_sizes(const json_t *schema, const char *least_name, size_t *least,
                        const char *most_name, size_t *most)
{
    double low = json_number_value(json_object_get(schema, least_name));
    const json_t *high = json_object_get(schema, most_name);
    if (low > (double)*least)
        *least = (size_t)fmin(low, INT32_MAX);
    if (json_is_number(high) && json_number_value(high) < (double)*most)
        *most = (size_t)fmax(fmin(json_number_value(high), INT32_MAX), 0);
}

static bool has_value(const json_t *values, const json_t *value)
{
    for (size_t i = 0; i < json_array_size(values) && i < MOST_CHOICES; i++)
        if (json_equal(json_array_get(values, i), value))
            return true;
    return false;
}

static void merge_choices(struct merger *merger, const json_t *schema)
{
    json_t *constant = json_object_get(schema, "const");
    json_t *allowed =
        constant ? json_pack("[O]", constant) : json_incref(json_object_get(schema, "enum"));
    if (json_array_size(allowed)) {
        json_t *both = json_array();
        for (size_t i = 0; i < json_array_size(allowed) && i < MOST_CHOICES; i++) {
            json_t *value = json_array_get(allowed, i);
            merger->into->work += json_array_size(merger->choices) / MOST_BRANCHES;
            if (!merger->choices || has_value(merger->choices, value))
                json_array_append(both, value);
        }
        json_decref(merger->choices);
        merger->choices = both;
    }
    json_decref(allowed);
}

static void keep_first_text(const char **kept, const json_t *schema, const char *name)
{
    *kept = *kept ? *kept : member_text(schema, name);
}

static void keep_first_value(const json_t **kept, const json_t *value)
{
    *kept = *kept || json_is_null(value) ? *kept : value;
}

static void merge_facets(struct merger *merger, const json_t *schema)
{
    struct facets *facets = &merger->into->facets;
    const json_t *type = json_object_get(schema, "type");
    merge_type_name(merger->into, json_string_value(type));
    for (size_t i = 0; i < json_array_size(type) && i <= SCHEMA_OBJECT; i++)
        merge_type_name(merger->into, json_string_value(json_array_get(type, i)));
    keep_first_text(&facets->format, schema, "format");
    /* How OpenAPI 3.1 says that a string is a file's contents. */
    if (!facets->format && member_text(schema, "contentMediaType"))
        facets->format = member_is(schema, "contentEncoding", "base64") ? "byte" : "binary";
    keep_first_text(&facets->pattern, schema, "pattern");
    keep_first_text(&facets->description, schema, "description");
    keep_first_value(&facets->example, json_object_get(schema, "example"));
    keep_first_value(&facets->example, json_array_get(json_object_get(schema, "examples"), 0));
    keep_first_value(&merger->usual, json_object_get(schema, "default"));
    tighten(schema, "minimum", "exclusiveMinimum", 1, &facets->minimum, &facets->excludes_minimum);
    tighten(schema, "maximum", "exclusiveMaximum", -1, &facets->maximum, &facets->excludes_maximum);
    facets->multiple_of =
        fmax(facets->multiple_of, json_number_value(json_object_get(schema, "multipleOf")));
    merge_sizes(schema, "minLength", &facets->min_length, "maxLength", &facets->max_length);
    merge_choices(merger, schema);
}

static void merge_parts(struct merged_schema *into, const json_t *schema)
{
    const char *name;
    size_t index;
    json_t *part;
    json_object_foreach (json_object_get(schema, "properties"), name, part) {
        if (!json_object_get(into->properties, name))
            json_object_set_new(into->properties, name, json_array());
        json_array_append(json_object_get(into->properties, name), part);
        into->work++;
    }
    json_array_foreach (json_object_get(schema, "required"), index, part) {
        json_object_set_new(into->required, json_string_value(part), json_true());
        into->work++;
    }
    json_array_append(into->others, json_object_get(schema, "additionalProperties"));
    size_t unused = SIZE_MAX;
    merge_sizes(schema, "minProperties", &into->min_properties, "maxProperties", &unused);

    json_array_append(into->items, json_object_get(schema, "items"));
    keep_first_value(&into->first_items, json_object_get(schema, "prefixItems"));
    merge_sizes(schema, "minItems", &into->min_items, "maxItems", &into->max_items);
}

/* A branch is named by the discriminator's `mapping`, or else by the name of its schema. */
static void note_tag(struct merged_schema *into, const json_t *discriminator, const json_t *branch)
{
    const char *reference = member_text(branch, "$ref");
    if (!reference || !member_text(discriminator, "propertyName") || into->tag)
        return;
    const char *slash = strrchr(reference, '/');
    const char *own_name = slash ? slash + 1 : reference;
    into->tag_name = member_text(discriminator, "propertyName");
    into->tag = own_name;
    const char *tag;
    json_t *target;
    json_object_foreach (json_object_get(discriminator, "mapping"), tag, target) {
        into->work++;
        if (text_is(json_string_value(target), reference) ||
            text_is(json_string_value(target), own_name)) {
            into->tag = tag;
            return;
        }
    }
}

static void merge_branch(struct merger *merger, const json_t *schema, const char *keyword,
                         int depth)
{
    const json_t *all = json_object_get(schema, keyword);
    const json_t *branches[MOST_BRANCHES];
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(all) && i < MOST_BRANCHES; i++) {
        const json_t *branch = json_array_get(all, i);
        /* Coming from a subtype, its parent's list of subtypes leaves no choice. */
        const json_t *target = references_step(merger->references, branch);
        if (target && json_object_get(merger->seen, identity_of(target).text)) {
            note_tag(merger->into, json_object_get(schema, "discriminator"), branch);
            return;
        }
        if (member_is(branch, "type", "null"))
            merger->into->is_nullable = true;
        else
            branches[count++] = branch;
    }
    if (!count)
        return;
    const json_t *chosen = branches[merger->branch % count];
    merger->branch /= count;
    merger->into->branches = (size_t)fmin((double)(merger->into->branches * count), MOST_BRANCHES);
    note_tag(merger->into, json_object_get(schema, "discriminator"), chosen);
    merge(merger, chosen, depth + 1);
}

static void merge(struct merger *merger, const json_t *schema, int depth)
{
    struct merged_schema *into = merger->into;
    into->work++;
    if (!json_is_object(schema) || depth > DEEPEST ||
        json_object_get(merger->seen, identity_of(schema).text))
        return;
    json_object_set_new(merger->seen, identity_of(schema).text, json_true());
    into->is_read_only |= member_flag(schema, "readOnly");
    into->is_nullable |= member_flag(schema, "nullable");
    merge_facets(merger, schema);
    merge_parts(into, schema);

    const json_t *target = references_step(merger->references, schema);
    if (target)
        merge(merger, target, depth + 1);
    else if (member_text(schema, "$ref"))
        keep_first_value(&into->dead_end, schema);
    size_t index;
    const json_t *part;
    json_array_foreach (json_object_get(schema, "allOf"), index, part)
        merge(merger, part, depth + 1);
    merge_branch(merger, schema, "oneOf", depth);
    merge_branch(merger, schema, "anyOf", depth);
}

/* The default if it is allowed, or else the first value that says something. */
static const json_t *choose(const struct merger *merger)
{
    if (has_value(merger->choices, merger->usual))
        return merger->usual;
    size_t index;
    const json_t *value;
    json_array_foreach (merger->choices, index, value)
        if (!json_is_null(value) && !text_is(json_string_value(value), ""))
            return value;
    return json_array_get(merger->choices, 0);
}

/* Many files leave `type` out where the other keywords make it plain. */
static enum schema_type implied_type(const struct merged_schema *schema)
{
    if (json_object_size(schema->properties) || json_object_size(schema->required) ||
        json_array_size(schema->others))
        return SCHEMA_OBJECT;
    if (json_array_size(schema->items) || schema->first_items)
        return SCHEMA_ARRAY;
    return isfinite(schema->facets.minimum) || isfinite(schema->facets.maximum) ? SCHEMA_NUMBER
                                                                                : SCHEMA_ANY;
}

struct merged_schema schemas_merge(const struct references *references, const json_t *schemas,
                                   size_t branch)
{
    struct merged_schema merged = {
        .facets = {.minimum = -INFINITY, .maximum = INFINITY, .max_length = SIZE_MAX},
        .properties = json_object(),
        .required = json_object(),
        .others = json_array(),
        .items = json_array(),
        .max_items = SIZE_MAX,
        .branches = 1};
    struct merger merger = {references, &merged, branch, .seen = json_object()};
    for (size_t i = 0; i < json_array_size(schemas); i++)
        merge(&merger, json_array_get(schemas, i), 0);
    merged.facets.choice = choose(&merger);
    merged.facets.type = merged.facets.type ? merged.facets.type : implied_type(&merged);
    /* A default is often the empty value, which makes a poor request. */
    if (json_string_length(merger.usual) || json_number_value(merger.usual) != 0)
        keep_first_value(&merged.facets.example, merger.usual);
    json_decref(merger.choices);
    json_decref(merger.seen);
    return merged;
}

void merged_schema_release(struct merged_schema *schema)
{
    json_decref(schema->properties);
    json_decref(schema->required);
    json_decref(schema->others);
    json_decref(schema->items);
}
