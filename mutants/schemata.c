#include "mutants/schemata.h"

#include "harness/base/json.h"
#include "mutants/edit.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define TAG "idemrig-mutant-%d"

struct writer {
    const struct c_source *source;
    const json_t *function;
    bool tagged;
    struct buffer *text;
};

static size_t offset_of(const json_t *object, const char *name)
{
    return (size_t)member_integer(object, name);
}

static void add_source(const struct writer *writer, size_t start, size_t end)
{
    buffer_add(writer->text, buffer_text(&writer->source->text) + start, end - start);
}

static void set_line(const struct writer *writer, size_t offset, int number)
{
    buffer_printf(writer->text, "\n#line %ld", edit_line_at(&writer->source->text, offset));
    if (writer->tagged)
        buffer_printf(writer->text, " \"" TAG "\"", number);
    buffer_printf(writer->text, "\n");
}

/* `mutant` is NULL for the body as it was. */
static void add_body(const struct writer *writer, const struct generated *mutant)
{
    size_t start = offset_of(writer->function, "start");
    size_t index;
    const json_t *label;
    buffer_printf(writer->text, "{");
    json_array_foreach (json_object_get(writer->function, "labels"), index, label)
        buffer_printf(writer->text, " __label__ %s;", json_string_value(label));
    set_line(writer, start, mutant ? mutant->number : 0);
    if (mutant) {
        add_source(writer, start, offset_of(mutant->site, "start"));
        buffer_printf(writer->text, "%s", member_text(mutant->site, "replacement"));
        start = offset_of(mutant->site, "end");
    }
    add_source(writer, start, offset_of(writer->function, "end"));
    buffer_printf(writer->text, "}");
}

static void add_function(const struct writer *writer, const struct list *mutants)
{
    buffer_printf(writer->text, "{ extern int idemrig_mutant; ");
    list_foreach (const struct generated, mutant, mutants) {
        if (mutant->function != writer->function)
            continue;
        buffer_printf(writer->text, "if (idemrig_mutant == %d) ", mutant->number);
        add_body(writer, mutant);
        buffer_printf(writer->text, " else ");
    }
    add_body(writer, NULL);
    buffer_printf(writer->text, "}");
}

static bool has_mutants(const json_t *function, const struct list *mutants)
{
    list_foreach (const struct generated, mutant, mutants)
        if (mutant->function == function)
            return true;
    return false;
}

void schemata_write(const struct c_source *source, const struct list *mutants, bool tagged,
                    struct buffer *text)
{
    struct writer writer = {.source = source, .tagged = tagged, .text = text};
    size_t done = 0;
    size_t index;
    json_array_foreach (source->functions, index, writer.function) {
        if (!has_mutants(writer.function, mutants))
            continue;
        add_source(&writer, done, offset_of(writer.function, "start"));
        add_function(&writer, mutants);
        done = offset_of(writer.function, "end");
    }
    add_source(&writer, done, source->text.size);
}

char *schemata_find_error(const struct generated *mutant, const char *log)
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
