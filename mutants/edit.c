#include "mutants/edit.h"

#include "harness/base/json.h"

#include <string.h>

static json_t *position_of(const char *text, const char *place)
{
    json_int_t line = 1;
    json_int_t column = 1;
    for (; text < place; text++) {
        line += *text == '\n';
        column = *text == '\n' ? 1 : column + ((*text & 0xc0) != 0x80);
    }
    return json_pack("{s:I, s:I}", "line", line, "column", column);
}

/* The whole lines that the `size` bytes from `offset` touch. */
static json_t *lines_around(const struct buffer *contents, size_t offset, size_t size)
{
    const char *text = buffer_text(contents);
    size_t start = offset;
    size_t end = offset + size;
    while (start && text[start - 1] != '\n')
        start--;
    while (end < contents->size && end && text[end - 1] != '\n')
        end++;
    return json_from_bytes(text + start, end - start);
}

json_t *edit_apply(struct buffer *contents, const char *name, size_t offset, size_t size,
                   const char *replacement)
{
    const char *text = buffer_text(contents);
    const char *found = text + offset;
    struct buffer changed = {0};
    buffer_add(&changed, text, offset);
    buffer_add(&changed, replacement, strlen(replacement));
    buffer_add(&changed, found + size, contents->size - offset - size);
    bool ends_midline = size && found[size - 1] != '\n' && found[size];
    json_t *change =
        json_pack("{s:s, s:s, s:{s:o, s:o}, s:o, s:o}", "file", name, "replace", replacement,
                  "location", "start", position_of(text, found), "end",
                  position_of(text, found + size), "removed", lines_around(contents, offset, size),
                  "added", lines_around(&changed, offset, strlen(replacement) + ends_midline));
    buffer_release(contents);
    *contents = changed;
    return change;
}

long edit_line_at(const struct buffer *contents, size_t offset)
{
    long line = 1;
    for (size_t at = 0; at < offset; at++)
        line += contents->data[at] == '\n';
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

char *edit_diff(const json_t *edit)
{
    struct buffer hunk = {0};
    size_t removed = add_lines(&hunk, '-', member_text(edit, "removed"));
    size_t added = add_lines(&hunk, '+', member_text(edit, "added"));
    const char *file = member_text(edit, "file");
    json_int_t line = json_integer_value(json_at(edit, "/location/start/line"));
    char *diff = text_format("--- %s\n+++ %s\n@@ -%lld,%zu +%lld,%zu @@\n%s", file, file, line,
                             removed, line, added, buffer_text(&hunk));
    buffer_release(&hunk);
    return diff;
}
