#include "mutants/schemata.h"

#include "harness/base/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define TAG "idemrig-mutant-%d"

/* A mutant, and the piece of the source that is repeated for it. */
struct variant {
    const struct site *site;
    size_t start, end;
};

struct writer {
    const struct source_file *source;
    bool tagged;
    struct buffer *text;
    const struct variant *next, *last; /* those yet to be written, in the order of compare_pieces */
};

/*
 * A mutant that takes away a variable's first value gets the whole body. Beside a copy that still
 * gives the value, an optimiser would be free to use that one, and the mutant would do nothing.
 */
static bool drops_first_store(const struct site *site)
{
    size_t index;
    const json_t *item;
    json_array_foreach (json_object_get(site->function->pieces, "first_stores"), index, item) {
        size_t offset = (size_t)json_integer_value(item);
        if (site->start <= offset && offset < site->end)
            return true;
    }
    return false;
}

static struct variant find_smallest_piece(const struct site *site)
{
    struct variant variant = {site, site->function->start, site->function->end};
    if (drops_first_store(site))
        return variant;
    size_t index;
    const json_t *span;
    json_array_foreach (json_object_get(site->function->pieces, "spans"), index, span) {
        size_t start = (size_t)json_integer_value(json_array_get(span, 0));
        size_t end = (size_t)json_integer_value(json_array_get(span, 1));
        if (start <= site->start && site->end <= end && end - start < variant.end - variant.start)
            variant = (struct variant){site, start, end};
    }
    return variant;
}

/* A piece comes before those within it. */
static int compare_pieces(const void *first, const void *second)
{
    const struct variant *one = first, *other = second;
    if (one->start != other->start)
        return one->start < other->start ? -1 : 1;
    if (one->end != other->end)
        return one->end > other->end ? -1 : 1;
    return one->site->mutant->number - other->site->mutant->number;
}

static void add_source(const struct writer *writer, size_t start, size_t end)
{
    buffer_add(writer->text, buffer_text(&writer->source->text) + start, end - start);
}

/* Begins one copy of the piece. `number` is 0 for the copy that has no mutant of its own. */
static void open_copy(const struct writer *writer, const struct variant *piece, long line,
                      int number)
{
    const struct function *function = piece->site->function;
    size_t index;
    const json_t *label;
    buffer_printf(writer->text, "{");
    if (piece->start == function->start)
        json_array_foreach (function->labels, index, label)
            buffer_printf(writer->text, " __label__ %s;", json_string_value(label));
    buffer_printf(writer->text, "\n#line %ld", line);
    if (writer->tagged)
        buffer_printf(writer->text, " \"" TAG "\"", number);
    buffer_printf(writer->text, "\n");
}

static void add_range(struct writer *writer, size_t start, size_t end);

/* Writes the next variant's piece: a copy for each of its mutants, and then one for all others. */
static void add_piece(struct writer *writer)
{
    const struct variant *piece = writer->next;
    long line = edit_line_at(&writer->source->text, piece->start);
    buffer_printf(writer->text, "{ extern int idemrig_mutant; ");
    for (; writer->next < writer->last && writer->next->start == piece->start &&
           writer->next->end == piece->end;
         writer->next++) {
        const struct site *site = writer->next->site;
        buffer_printf(writer->text, "if (idemrig_mutant == %d) ", site->mutant->number);
        open_copy(writer, piece, line, site->mutant->number);
        add_source(writer, piece->start, site->start);
        buffer_printf(writer->text, "%s", site->replacement);
        add_source(writer, site->end, piece->end);
        buffer_printf(writer->text, "} else ");
    }
    open_copy(writer, piece, line, 0);
    add_range(writer, piece->start, piece->end);
    buffer_printf(writer->text, "}}");
}

static void add_range(struct writer *writer, size_t start, size_t end)
{
    while (writer->next < writer->last && writer->next->start < end) {
        add_source(writer, start, writer->next->start);
        start = writer->next->end;
        add_piece(writer);
    }
    add_source(writer, start, end);
}

void schemata_write(const struct source_file *source, const struct list *sites, bool tagged,
                    struct buffer *text)
{
    struct variant *variants = allocate((sites->count + 1) * sizeof *variants);
    size_t count = 0;
    list_foreach (const struct site, site, sites)
        if (site->source == source)
            variants[count++] = find_smallest_piece(site);
    qsort(variants, count, sizeof *variants, compare_pieces);
    struct writer writer = {source, tagged, text, variants, variants + count};
    add_range(&writer, 0, source->text.size);
    free(variants);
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
