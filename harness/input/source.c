#include "harness/input/source.h"

#include "harness/base/json.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* A long line is shown only around the mistake. */
enum { SHOWN_BEFORE = 80, SHOWN_IN_ALL = 120 };

const char *without_byte_order_mark(const char *text)
{
    static const char mark[] = "\uFEFF";
    return text_starts(text, mark) ? text + strlen(mark) : text;
}

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

static bool ends_line(const char *at)
{
    return at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
}

size_t source_offset(const struct source *source, struct position position)
{
    const char *text = buffer_text(&source->text);
    const char *at = text;
    for (size_t line = 0; *at && line < position.line; at++)
        line += ends_line(at);
    for (size_t column = 0; *at && !strchr("\r\n", *at) && column < position.column; column++)
        while (continues_character(*++at))
            continue;
    return (size_t)(at - text);
}

struct position source_position(const struct source *source, size_t offset)
{
    const char *text = buffer_text(&source->text);
    struct position position = {0};
    for (size_t i = 0; i < offset && i < source->text.size; i++) {
        if (ends_line(text + i))
            position = (struct position){position.line + 1, 0};
        else
            position.column += !continues_character(text[i]);
    }
    return position;
}

/* Adds text that is safe for a terminal: valid UTF-8, and no controls but those in `kept`. */
static void add_printable(struct buffer *out, const char *text, size_t size, const char *kept)
{
    json_t *valid = json_from_bytes(text, size);
    for (const char *at = json_string_value(valid); *at; at++) {
        bool wide_control = at[0] == '\xC2' && (unsigned char)at[1] < 0xA0;
        bool control = wide_control || (unsigned char)*at < ' ' || *at == '\x7F';
        buffer_add(out, control && !strchr(kept, *at) ? " " : at, 1);
        at += wide_control;
    }
    json_decref(valid);
}

static void add_excerpt(struct buffer *out, const struct source *source, struct position position)
{
    const char *text = buffer_text(&source->text);
    if (strlen(text) != source->text.size)
        return; /* UTF-16, or not text at all */
    size_t first = position.column > SHOWN_BEFORE ? position.column - SHOWN_BEFORE : 0;
    size_t start = source_offset(source, (struct position){position.line, first});
    size_t end = source_offset(source, (struct position){position.line, first + SHOWN_IN_ALL});
    if (start == end)
        return;
    buffer_printf(out, "\n%5zu | ", position.line + 1);
    add_printable(out, text + start, end - start, "");
    buffer_printf(out, "\n      | %*s^", (int)(position.column - first), "");
    if (memmem(text + start, end - start, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)))
        buffer_printf(out, "\nThis line has a no-break space (U+00A0): retype its spaces");
}

bool source_reject(const struct source *source, struct position position, struct error *error,
                   const char *format, ...)
{
    char message[sizeof error->text / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    /* The message's first line goes above the excerpt, and any advice below it. */
    size_t headline = strcspn(message, "\n");
    struct buffer out = {0};
    buffer_printf(&out, "%s:%zu:%zu: ", source->name, position.line + 1, position.column + 1);
    add_printable(&out, message, headline, "");
    add_excerpt(&out, source, position);
    add_printable(&out, message + headline, strlen(message + headline), "\n");
    error_set(error, "%s", buffer_text(&out));
    buffer_release(&out);
    return false;
}
