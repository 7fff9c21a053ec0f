#include "runner/openapi/sample.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/template.h"
#include "runner/openapi/scalar.h"

#include <stdlib.h>
#include <string.h>

/* A target may hold hundreds of samples, and has limits of its own. */
enum { DEEPEST = 32, LONGEST_EXAMPLE_TEXT = 2048, MOST_WORK = 50000 };

/* Optional members are filled in down to those of a member of the body. */
enum { OPTIONAL_DEPTH = 3 };

struct sampler {
    const struct references *references;
    const struct sample_style *style;
    struct list slots;
    struct list open;   /* of json_t: the schemas that are being sampled, outermost first */
    bool omits_endless; /* a required member that would go on for ever is left out */
    size_t size;        /* roughly, as JSON */
    size_t work;
    const json_t *dead_end; /* the reference that was last in the way */
};

/* One value to make. */
struct wanted {
    const json_t *schemas; /* an array, or NULL */
    const json_t *example; /* from the example of a value around it, or NULL */
    const char *pointer;
    const char *name;
    bool is_required;
    size_t ordinal;
};

static json_t *sample(struct sampler *sampler, const struct wanted *wanted);

static bool is_spent(const struct sampler *sampler)
{
    return sampler->size > LARGEST_SAMPLE || sampler->work > MOST_WORK;
}

static struct merged_schema merge(struct sampler *sampler, const json_t *schemas, size_t branch)
{
    struct merged_schema schema = schemas_merge(sampler->references, schemas, branch);
    sampler->work += schema.work + 1;
    return schema;
}

static void free_slot(void *pointer)
{
    struct slot *slot = pointer;
    free(slot->pointer);
    free(slot->name);
    free(slot);
}

static struct slot *add_slot(struct sampler *sampler, const char *pointer, const char *name,
                             const struct facets *facets)
{
    struct slot *slot = allocate(sizeof *slot);
    *slot = (struct slot){text_copy(pointer), text_copy(name), .facets = *facets};
    slot->facets.type = facets->type ? facets->type : SCHEMA_STRING;
    list_append(&sampler->slots, slot);
    return slot;
}

static json_t *as_template(const json_t *value)
{
    if (!json_is_string(value))
        return json_deep_copy(value);
    char *escaped = template_escape(json_string_value(value));
    json_t *template = json_from_text(escaped);
    free(escaped);
    return template;
}

static enum schema_type type_of(const json_t *value)
{
    return json_is_object(value)    ? SCHEMA_OBJECT
           : json_is_array(value)   ? SCHEMA_ARRAY
           : json_is_string(value)  ? SCHEMA_STRING
           : json_is_integer(value) ? SCHEMA_INTEGER
           : json_is_real(value)    ? SCHEMA_NUMBER
                                    : SCHEMA_BOOLEAN;
}

static json_t *sample_scalar(struct sampler *sampler, const struct wanted *wanted,
                             struct facets facets, const json_t *example)
{
    if (json_string_length(example) > LONGEST_EXAMPLE_TEXT)
        example = NULL;
    sampler->size += example ? 0 : facets.min_length;
    if (is_spent(sampler))
        return NULL;
    json_t *own = example ? NULL : scalar_sample(&facets, wanted->name, wanted->ordinal);
    /* YAML reads `example: 10115` as a number, even under `type: string`. */
    if (facets.type == SCHEMA_STRING && json_is_number(example)) {
        char *text = json_to_text(example);
        own = json_string(text);
        free(text);
    }
    json_t *value = as_template(own ? own : example);
    json_decref(own);
    sampler->size += json_string_length(value);
    facets.type =
        facets.type == SCHEMA_NUMBER && json_is_number(value) ? SCHEMA_NUMBER : type_of(value);
    if (json_is_string(value) || json_is_number(value)) {
        struct slot *slot = add_slot(sampler, wanted->pointer, wanted->name, &facets);
        slot->is_filled = true;
        slot->is_required = wanted->is_required;
        slot->is_made_up = !example;
    }
    return value;
}

/*
 * A list gets one item even where it may be empty, since an order with no lines is often refused.
 */
static json_t *sample_list(struct sampler *sampler, const struct wanted *wanted,
                           const struct merged_schema *schema, const json_t *example)
{
    size_t count = example ? json_array_size(example) : json_array_size(schema->first_items);
    count = count || example ? count : schema->max_items > 0;
    count = count > schema->min_items ? count : schema->min_items;
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *first = json_array_get(schema->first_items, i);
        json_t *schemas = first ? json_pack("[O]", first) : json_incref(schema->items);
        char *pointer = text_format("%s/%zu", wanted->pointer, i);
        struct wanted item = {schemas, json_array_get(example, i), pointer, wanted->name,
                              .ordinal = i};
        bool is_added = json_array_append_new(list, sample(sampler, &item)) == 0;
        free(pointer);
        json_decref(schemas);
        if (!is_added)
            break;
    }
    if (json_array_size(list) >= schema->min_items)
        return list;
    json_decref(list);
    return NULL;
}

/* Notes where an optional member that is left out could go. */
static void offer_member(struct sampler *sampler, const struct wanted *wanted,
                         const struct merged_schema *schema)
{
    enum schema_type type = schema->facets.type;
    if (type == SCHEMA_OBJECT && !json_object_size(schema->properties) &&
        !json_object_size(schema->required)) {
        struct merged_schema other = merge(sampler, schema->others, 0);
        char *pointer = pointer_join(wanted->pointer, "note");
        if (other.facets.type <= SCHEMA_STRING)
            add_slot(sampler, pointer, wanted->name, &other.facets);
        free(pointer);
        merged_schema_release(&other);
    } else if (type <= SCHEMA_NUMBER && !schema->dead_end) {
        add_slot(sampler, wanted->pointer, wanted->name, &schema->facets);
    }
}

/* False if the member is required, and no value could be made for it. */
static bool add_member(struct sampler *sampler, const struct wanted *whole,
                       const struct merged_schema *schema, const json_t *example, const char *name,
                       json_t *object)
{
    char *escaped = template_escape(name);
    char *pointer = pointer_join(whole->pointer, escaped);
    const json_t *declared = json_object_get(schema->properties, name);
    struct wanted member = {declared ? declared : schema->others,
                            json_object_get(example, name),
                            pointer,
                            name,
                            json_object_get(schema->required, name) != NULL,
                            whole->ordinal};
    struct merged_schema own = merge(sampler, member.schemas, 0);
    json_t *tag = !member.example && text_is(name, schema->tag_name) && !own.facets.choice
                      ? json_from_text(schema->tag)
                      : NULL;
    member.example = tag ? tag : member.example;
    /*
     * Without a discriminator, a member such as `type` may still be what tells the branches apart.
     */
    bool names_branch =
        text_is(name, schema->tag_name) ||
        (schema->branches > 1 && own.facets.choice && text_has_word("type kind", name));
    bool is_wanted = member.is_required || member.example || names_branch ||
                     (sampler->style->fills_optional && sampler->open.count <= OPTIONAL_DEPTH &&
                      text_starts(pointer, "/body/")) ||
                     json_object_size(object) < schema->min_properties;
    bool ok = true;
    if (is_wanted && !own.is_read_only) {
        sampler->size += strlen(name);
        ok = json_object_set_new(object, escaped, sample(sampler, &member)) == 0 ||
             !member.is_required || (sampler->omits_endless && !sampler->dead_end);
    } else if (!own.is_read_only) {
        offer_member(sampler, &member, &own);
    }
    /* No marker may take the place of a discriminator. */
    if (names_branch && sampler->slots.count) {
        struct slot *slot = list_last(&sampler->slots);
        slot->facets.choice = text_is(slot->pointer, pointer) ? json_true() : slot->facets.choice;
    }
    json_decref(tag);
    merged_schema_release(&own);
    free(pointer);
    free(escaped);
    return ok && !is_spent(sampler);
}

static json_t *sample_object(struct sampler *sampler, const struct wanted *wanted,
                             const struct merged_schema *schema, const json_t *example)
{
    json_t *names = example ? json_copy((json_t *)example) : json_object();
    json_object_update(names, schema->properties);
    json_object_update(names, schema->required);
    sampler->work += json_object_size(names);
    json_t *object = json_object();
    const char *name;
    json_t *unused;
    json_object_foreach (names, name, unused) {
        if (!add_member(sampler, wanted, schema, example, name, object)) {
            json_decref(object);
            object = NULL;
            break;
        }
    }
    /* A map with no named members takes whatever the caller likes. */
    if (object && !json_object_size(names) && schema->facets.type == SCHEMA_OBJECT)
        offer_member(sampler, wanted, schema);
    json_decref(names);
    return object;
}

static json_t *sample_merged(struct sampler *sampler, const struct wanted *wanted,
                             const struct merged_schema *schema)
{
    const json_t *example = wanted->example;
    if (!example && !sampler->style->ignores_examples && !wanted->ordinal)
        example = schema->facets.example;
    example = example ? example : schema->facets.choice;
    if (schema->dead_end && !example) {
        sampler->dead_end = schema->dead_end;
        return NULL;
    }
    if (json_is_null(example))
        return json_null();
    enum schema_type type = schema->facets.type;
    /* An example of an item sometimes stands where one of the list should. */
    if (example && type >= SCHEMA_ARRAY && type_of(example) != type && !wanted->example)
        example = NULL;
    type = example ? type_of(example) : type;
    return type == SCHEMA_OBJECT  ? sample_object(sampler, wanted, schema, example)
           : type == SCHEMA_ARRAY ? sample_list(sampler, wanted, schema, example)
                                  : sample_scalar(sampler, wanted, schema->facets, example);
}

static bool example_fits(const json_t *example, const struct merged_schema *schema)
{
    const char *name;
    json_t *unused;
    json_object_foreach (schema->required, name, unused)
        if (!json_object_get(example, name))
            return false;
    const char *tag = member_text(example, schema->tag_name ? schema->tag_name : "");
    return (!tag || text_is(tag, schema->tag)) &&
           (schema->facets.type == SCHEMA_OBJECT) == json_is_object(example);
}

/* The branch that the example is of. If it fits none, it is sent as it is, with no schema. */
static bool find_branch(struct sampler *sampler, const struct wanted *wanted, size_t *branch)
{
    for (size_t count = 1; *branch < count && !is_spent(sampler); ++*branch) {
        struct merged_schema schema = merge(sampler, wanted->schemas, *branch);
        bool fits = schema.branches == 1 || example_fits(wanted->example, &schema);
        count = count > schema.branches ? count : schema.branches;
        merged_schema_release(&schema);
        if (fits)
            return true;
    }
    return false;
}

/* Tries one branch after another, since the first may be the one that never ends. */
static json_t *sample_branches(struct sampler *sampler, const struct wanted *wanted,
                               bool is_endless)
{
    size_t first = wanted->example ? 0 : sampler->style->branch;
    const json_t *schemas =
        !wanted->example || find_branch(sampler, wanted, &first) ? wanted->schemas : NULL;
    size_t slots = sampler->slots.count;
    size_t size = sampler->size;
    bool is_nullable = false;
    json_t *value = NULL;
    for (size_t i = 0, count = 1; !value && i < count && !is_spent(sampler); i++) {
        struct merged_schema schema = merge(sampler, schemas, first + i);
        count = count > schema.branches ? count : schema.branches;
        is_nullable |= schema.is_nullable;
        value = is_endless ? NULL : sample_merged(sampler, wanted, &schema);
        merged_schema_release(&schema);
        while (!value && sampler->slots.count > slots)
            free_slot(sampler->slots.items[--sampler->slots.count]);
        sampler->size = value || is_spent(sampler) ? sampler->size : size;
    }
    return !value && is_nullable && wanted->is_required ? json_null() : value;
}

/* NULL if the value would go on for ever, meets a dead end, or passes a limit. */
static json_t *sample(struct sampler *sampler, const struct wanted *wanted)
{
    json_t *identity =
        (json_t *)references_follow(sampler->references, json_array_get(wanted->schemas, 0));
    bool is_endless = sampler->open.count >= DEEPEST;
    list_foreach (const json_t, outer, &sampler->open)
        is_endless |= identity && outer == identity && !wanted->example;
    sampler->size += strlen("\"\": , ");
    list_append(&sampler->open, identity);
    json_t *value = sample_branches(sampler, wanted, is_endless);
    sampler->open.count--;
    return value;
}

struct sample *sample_new(const struct references *references, const json_t *schema,
                          const struct sample_style *style, const json_t **dead_end)
{
    json_t *schemas = json_pack("[O]", schema);
    struct wanted whole = {schemas, style->example, "", "", .is_required = true};
    struct sampler sampler = {.references = references, .style = style};
    json_t *value = sample(&sampler, &whole);
    if (!value && !sampler.dead_end) {
        sampler.omits_endless = true;
        sampler.size = sampler.work = 0;
        value = sample(&sampler, &whole);
    }
    json_decref(schemas);
    list_release(&sampler.open, NULL);
    struct sample *made = allocate(sizeof *made);
    *made = (struct sample){value, sampler.slots, sampler.omits_endless};
    if (value && !is_spent(&sampler))
        return made;
    *dead_end = sampler.dead_end;
    sample_free(made);
    return NULL;
}

void sample_free(struct sample *sample)
{
    if (!sample)
        return;
    json_decref(sample->value);
    list_release(&sample->slots, free_slot);
    free(sample);
}
