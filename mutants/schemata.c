#include "mutants/schemata.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define TAG "idemrig-mutant-%d"

struct writer {
    const struct source_file *source;
    const struct function *function;
    bool tagged;
    struct buffer *text;
};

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

/* `site` is NULL for the body as it was. */
static void add_body(const struct writer *writer, const struct site *site)
{
    size_t start = writer->function->start;
    size_t index;
    const json_t *label;
    buffer_printf(writer->text, "{");
    json_array_foreach (writer->function->labels, index, label)
        buffer_printf(writer->text, " __label__ %s;", json_string_value(label));
    set_line(writer, start, site ? site->mutant->number : 0);
    if (site) {
        add_source(writer, start, site->start);
        buffer_printf(writer->text, "%s", site->replacement);
        start = site->end;
    }
    add_source(writer, start, writer->function->end);
    buffer_printf(writer->text, "}");
}

static void add_function(const struct writer *writer, const struct list *sites)
{
    buffer_printf(writer->text, "{ extern int idemrig_mutant; ");
    list_foreach (const struct site, site, sites) {
        if (site->function != writer->function)
            continue;
        buffer_printf(writer->text, "if (idemrig_mutant == %d) ", site->mutant->number);
        add_body(writer, site);
        buffer_printf(writer->text, " else ");
    }
    add_body(writer, NULL);
    buffer_printf(writer->text, "}");
}

static bool has_sites(const struct function *function, const struct list *sites)
{
    list_foreach (const struct site, site, sites)
        if (site->function == function)
            return true;
    return false;
}

void schemata_write(const struct source_file *source, const struct list *sites, bool tagged,
                    struct buffer *text)
{
    struct writer writer = {.source = source, .tagged = tagged, .text = text};
    size_t done = 0;
    list_foreach (const struct function, function, &source->functions) {
        writer.function = function;
        if (!has_sites(writer.function, sites))
            continue;
        add_source(&writer, done, writer.function->start);
        add_function(&writer, sites);
        done = writer.function->end;
    }
    add_source(&writer, done, source->text.size);
}

char *schemata_find_error(const struct site *site, const char *log)
{
    char *tag = text_format(TAG ":", site->mutant->number);
    size_t size = strlen(tag);
    const char *found = strstr(log, tag);
    while (found && !isdigit((unsigned char)found[size]))
        found = strstr(found + size, tag);
    free(tag);
    return found ? text_format("%s:%.*s", site->source->name, (int)strcspn(found + size, "\n"),
                               found + size)
                 : NULL;
}
