#include "harness/diagnosis/catalogue.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/base/record.h"
#include "harness/input/builtin.h"
#include "harness/input/document.h"

#define FOLDER "causes/"

static const struct field cause_fields[] = {
    FIELD(struct cause, id),       FIELD(struct cause, summary),      FIELD(struct cause, why),
    FIELD(struct cause, fix),      FIELD(struct cause, fixes),        FIELD(struct cause, shown_by),
    FIELD(struct cause, explains), FIELD(struct cause, spans_stores), {0},
};

static const struct field grade_fields[] = {
    FIELD(struct grade, id), FIELD(struct grade, words), FIELD(struct grade, of), {0}};

static struct {
    struct list causes, severities, likelihoods;
    const json_t *intricate;
    struct list documents; /* from which they borrow */
} catalogue;

static void read_list(const json_t *items, const struct field *fields, size_t size,
                      struct list *list)
{
    for (size_t i = 0; i < json_array_size(items); i++) {
        list_append(list, allocate(size));
        record_read(fields, json_array_get(items, i), list_last(list));
    }
}

/* The files are compiled in, and a test holds them to their schema. */
static void load(void)
{
    if (catalogue.documents.count)
        return;
    for (const struct builtin *file = builtins; file->path; file++) {
        if (!text_starts(file->path, FOLDER))
            continue;
        struct error error;
        struct document *document =
            must(document_parse(file->path, file->text, file->size, &error));
        const json_t *root = document_root(document);
        list_append(&catalogue.documents, document);
        if (!catalogue.intricate)
            catalogue.intricate = json_object_get(root, "intricate");
        read_list(json_object_get(root, "causes"), cause_fields, sizeof(struct cause),
                  &catalogue.causes);
        read_list(json_object_get(root, "severities"), grade_fields, sizeof(struct grade),
                  &catalogue.severities);
        read_list(json_object_get(root, "likelihoods"), grade_fields, sizeof(struct grade),
                  &catalogue.likelihoods);
    }
}

const struct list *cause_list(void)
{
    load();
    return &catalogue.causes;
}

const struct list *severity_list(void)
{
    load();
    return &catalogue.severities;
}

const struct list *likelihood_list(void)
{
    load();
    return &catalogue.likelihoods;
}

const json_t *intricate_patterns(void)
{
    load();
    return catalogue.intricate;
}

const struct cause *cause_find(const char *id)
{
    list_foreach (const struct cause, cause, cause_list())
        if (text_is(cause->id, id))
            return cause;
    return NULL;
}

size_t grade_rank(const struct list *grades, const char *id)
{
    list_foreach (const struct grade, grade, grades)
        if (text_is(grade->id, id))
            return grade_at;
    return 0;
}

const struct grade *grade_find(const struct list *grades, const char *id)
{
    const struct grade *grade = grades->items[grade_rank(grades, id)];
    return text_is(grade->id, id) ? grade : NULL;
}

static bool has_word(const json_t *set, const json_t *word)
{
    const char *text = json_string_value(word);
    return text_is(text, "none") ? !json_array_size(set) : json_has_text(set, text);
}

static bool has_any(const json_t *set, const json_t *wanted)
{
    for (size_t i = 0; i < json_array_size(wanted); i++)
        if (has_word(set, json_array_get(wanted, i)))
            return true;
    return has_word(set, wanted);
}

static bool has_none(const json_t *unwanted, const json_t *words)
{
    const char *facet;
    const json_t *listed;
    json_object_foreach ((json_t *)unwanted, facet, listed)
        if (has_any(json_object_get(words, facet), listed))
            return false;
    return true;
}

bool pattern_fits(const json_t *pattern, const json_t *words)
{
    const char *facet;
    const json_t *wanted;
    json_object_foreach ((json_t *)pattern, facet, wanted) {
        bool fits = text_is(facet, "not")   ? has_none(wanted, words)
                    : text_is(facet, "and") ? pattern_fits(wanted, words)
                                            : has_any(json_object_get(words, facet), wanted);
        if (!fits)
            return false;
    }
    return true;
}

bool patterns_fit(const json_t *patterns, const json_t *words)
{
    for (size_t i = 0; i < json_array_size(patterns); i++)
        if (pattern_fits(json_array_get(patterns, i), words))
            return true;
    return false;
}
