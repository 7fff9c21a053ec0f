#include "mutants/weave.h"

#include "harness/base/json.h"
#include "mutants/edit.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define TAG "idemrig-mutant-%d"

struct loom {
    const struct c_source *source;
    const json_t *function;
    bool tagged;
    struct buffer *text;
};

static size_t offset_of(const json_t *object, const char *name)
{
    return (size_t)member_integer(object, name);
}

static void add_source(const struct loom *loom, size_t start, size_t end)
{
    buffer_add(loom->text, buffer_text(&loom->source->text) + start, end - start);
}

static void set_line(const struct loom *loom, size_t offset, int number)
{
    buffer_printf(loom->text, "\n#line %ld", edit_line_at(&loom->source->text, offset));
    if (loom->tagged)
        buffer_printf(loom->text, " \"" TAG "\"", number);
    buffer_printf(loom->text, "\n");
}

/* `mutant` is NULL for the body as it was. */
static void add_body(const struct loom *loom, const struct generated *mutant)
{
    size_t start = offset_of(loom->function, "start");
    size_t index;
    const json_t *label;
    buffer_printf(loom->text, "{");
    json_array_foreach (json_object_get(loom->function, "labels"), index, label)
        buffer_printf(loom->text, " __label__ %s;", json_string_value(label));
    set_line(loom, start, mutant ? mutant->number : 0);
    if (mutant) {
        add_source(loom, start, offset_of(mutant->site, "start"));
        buffer_printf(loom->text, "%s", member_text(mutant->site, "replacement"));
        start = offset_of(mutant->site, "end");
    }
    add_source(loom, start, offset_of(loom->function, "end"));
    buffer_printf(loom->text, "}");
}

static void add_function(const struct loom *loom, const struct list *mutants)
{
    buffer_printf(loom->text, "{ extern int idemrig_mutant; ");
    list_foreach (const struct generated, mutant, mutants) {
        if (mutant->function != loom->function)
            continue;
        buffer_printf(loom->text, "if (idemrig_mutant == %d) ", mutant->number);
        add_body(loom, mutant);
        buffer_printf(loom->text, " else ");
    }
    add_body(loom, NULL);
    buffer_printf(loom->text, "}");
}

static bool has_mutants(const json_t *function, const struct list *mutants)
{
    list_foreach (const struct generated, mutant, mutants)
        if (mutant->function == function)
            return true;
    return false;
}

void weave(const struct c_source *source, const struct list *mutants, bool tagged,
           struct buffer *text)
{
    struct loom loom = {.source = source, .tagged = tagged, .text = text};
    size_t done = 0;
    size_t index;
    json_array_foreach (source->functions, index, loom.function) {
        if (!has_mutants(loom.function, mutants))
            continue;
        add_source(&loom, done, offset_of(loom.function, "start"));
        add_function(&loom, mutants);
        done = offset_of(loom.function, "end");
    }
    add_source(&loom, done, source->text.size);
}

char *weave_find_error(const struct generated *mutant, const char *log)
{
    char *tag = text_format(TAG ":", mutant->number);
    size_t size = strlen(tag);
    const char *found = strstr(log, tag);
    while (found && !isdigit((unsigned char)found[size]))
        found = strstr(found + size, tag);
    free(tag);
    return found ? text_format("%s:%.*s", mutant->source->name, (int)strcspn(found + size, "\n"),
                               found + size)
                 : NULL;
}
