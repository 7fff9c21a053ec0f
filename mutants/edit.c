#include "mutants/edit.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"

#include <stdlib.h>
#include <string.h>

static struct position position_of(const struct buffer *contents, size_t offset)
{
    const char *text = buffer_text(contents);
    const char *line_end = memrchr(text, '\n', offset);
    long column = 1;
    for (const char *at = line_end ? line_end + 1 : text; at < text + offset; at++)
        column += (*at & 0xc0) != 0x80;
    return (struct position){edit_line_at(contents, offset), column};
}

/* The bytes as UTF-8. The caller frees. */
static char *valid_copy(const char *bytes, size_t size)
{
    json_auto_t *text = json_from_bytes(bytes, size);
    return text_copy(json_string_value(text));
}

/* The whole lines that the `size` bytes from `offset` touch. */
static char *lines_around(const struct buffer *contents, size_t offset, size_t size)
{
    const char *text = buffer_text(contents);
    size_t start = offset;
    size_t end = offset + size;
    while (start && text[start - 1] != '\n')
        start--;
    while (end < contents->size && end && text[end - 1] != '\n')
        end++;
    return valid_copy(text + start, end - start);
}

struct edit *edit_apply(struct buffer *contents, const char *name, size_t offset, size_t size,
                        const char *replacement)
{
    const char *text = buffer_text(contents);
    const char *found = text + offset;
    struct buffer changed = {0};
    buffer_add(&changed, text, offset);
    buffer_add(&changed, replacement, strlen(replacement));
    buffer_add(&changed, found + size, contents->size - offset - size);
    bool ends_midline = size && found[size - 1] != '\n' && found[size];
    struct edit *edit = allocate(sizeof *edit);
    *edit = (struct edit){
        .file = text_copy(name),
        .replacement = valid_copy(replacement, strlen(replacement)),
        .start = position_of(contents, offset),
        .end = position_of(contents, offset + size),
        .removed = lines_around(contents, offset, size),
        .added = lines_around(&changed, offset, strlen(replacement) + ends_midline),
    };
    buffer_release(contents);
    *contents = changed;
    return edit;
}

void edit_free(struct edit *edit)
{
    free(edit->file);
    free(edit->replacement);
    free(edit->removed);
    free(edit->added);
    free(edit);
}

long edit_line_at(const struct buffer *contents, size_t offset)
{
    long line = 1;
    const char *end = buffer_text(contents) + offset;
    for (const char *at = end - offset; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        line++;
    return line;
}

/* Returns how many there were. */
static size_t add_lines(struct buffer *hunk, char sign, const char *text)
{
    size_t count = 0;
    for (; *text; count++) {
        int size = (int)strcspn(text, "\n");
        buffer_printf(hunk, "%c%.*s\n%s", sign, size, text,
                      text[size] ? "" : "\\ No newline at end of file\n");
        text += size + (text[size] != '\0');
    }
    return count;
}

char *edit_diff(const struct edit *edit)
{
    struct buffer hunk = {0};
    size_t removed = add_lines(&hunk, '-', edit->removed);
    size_t added = add_lines(&hunk, '+', edit->added);
    const char *file = edit->file;
    long line = edit->start.line;
    char *diff = text_format("--- %s\n+++ %s\n@@ -%ld,%zu +%ld,%zu @@\n%s", file, file, line,
                             removed, line, added, buffer_text(&hunk));
    buffer_release(&hunk);
    return diff;
}

static json_t *position_to_json(struct position position)
{
    return json_pack("{s:I, s:I}", "line", (json_int_t)position.line, "column",
                     (json_int_t)position.column);
}

static struct position position_from_json(const json_t *object)
{
    return (struct position){member_integer(object, "line"), member_integer(object, "column")};
}

json_t *edit_location_to_json(const struct edit *edit)
{
    return json_pack("{s:o, s:o}", "start", position_to_json(edit->start), "end",
                     position_to_json(edit->end));
}

json_t *edit_to_json(const struct edit *edit)
{
    return must(json_pack("{s:s, s:s, s:o, s:s, s:s}", "file", edit->file, "replace",
                          edit->replacement, "location", edit_location_to_json(edit), "removed",
                          edit->removed, "added", edit->added));
}

struct edit *edit_from_json(const json_t *object)
{
    struct edit *edit = allocate(sizeof *edit);
    *edit = (struct edit){
        .file = text_copy(member_text_or(object, "file", "")),
        .replacement = text_copy(member_text_or(object, "replace", "")),
        .start = position_from_json(json_at(object, "/location/start")),
        .end = position_from_json(json_at(object, "/location/end")),
        .removed = text_copy(member_text_or(object, "removed", "")),
        .added = text_copy(member_text_or(object, "added", "")),
    };
    return edit;
}
