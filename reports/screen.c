#include "reports/screen.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_WIDTH = 80, WIDEST_PROSE = 100 };

struct screen *text_screen_open(struct text_screen *memory)
{
    memory->screen = (struct screen){.file = must(open_memstream(&memory->text, &memory->size))};
    return &memory->screen;
}

char *text_screen_take(struct text_screen *memory)
{
    fclose(memory->screen.file);
    return memory->text;
}

struct screen screen_open(FILE *file)
{
    struct screen screen = {.file = file};
    if (!isatty(fileno(file)) || text_is(getenv("TERM"), "dumb"))
        return screen;
    struct winsize size = {0};
    ioctl(fileno(file), TIOCGWINSZ, &size);
    screen.width = size.ws_col ? size.ws_col : USUAL_WIDTH;
    const char *no_colour = getenv("NO_COLOR");
    screen.colour = !no_colour || !*no_colour;
    return screen;
}

static bool starts_character(char byte)
{
    return ((unsigned char)byte & 0xc0) != 0x80;
}

/* The separators and direction overrides, which rearrange the text around them. */
static bool rearranges(unsigned code)
{
    return (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

/* Adds the start of some valid UTF-8 in a harmless form, and says how many bytes that took. */
static size_t add_harmless(struct buffer *shown, const unsigned char *at)
{
    if (at[0] == 0xc2 && at[1] < 0xa0) {
        buffer_printf(shown, "\\u%04x", at[1]);
        return 2;
    }
    unsigned code = at[0] == 0xe2 ? 0x2000U | (at[1] & 0x3fU) << 6 | (at[2] & 0x3fU) : 0;
    if (rearranges(code)) {
        buffer_printf(shown, "\\u%04x", code);
        return 3;
    }
    if (at[0] == 0xef && at[1] == 0xbf && at[2] >= 0xbe) { /* which XML cannot hold */
        buffer_printf(shown, "\\u%04x", 0xffc0U | (at[2] & 0x3fU));
        return 3;
    }
    if (*at == '\t')
        buffer_printf(shown, "    ");
    else if (*at == '\n')
        buffer_printf(shown, "\\n");
    else if (*at < ' ' || *at == 0x7f)
        buffer_printf(shown, "\\x%02x", *at);
    else
        buffer_add(shown, at, 1);
    return 1;
}

char *screen_harmless(const char *text)
{
    json_t *valid = json_from_text(text);
    struct buffer shown = {0};
    for (const unsigned char *at = (const unsigned char *)json_string_value(valid); *at;)
        at += add_harmless(&shown, at);
    json_decref(valid);
    return buffer_take(&shown);
}

static size_t count_characters(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += starts_character(*text);
    return count;
}

size_t screen_measure(const char *text)
{
    char *shown = screen_harmless(text ? text : "");
    size_t width = count_characters(shown);
    free(shown);
    return width;
}

static void put_formatted(struct screen *screen, enum style style, const char *format,
                          va_list arguments)
{
    static const char *const codes[] = {
        [STYLE_BOLD] = "1",  [STYLE_DIM] = "2",    [STYLE_BAD] = "1;31",
        [STYLE_GOOD] = "32", [STYLE_DOUBT] = "33",
    };
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;
    char *shown = screen_harmless(must(text));
    if (screen->colour && style != STYLE_PLAIN)
        fprintf(screen->file, "\033[%sm%s\033[0m", codes[style], shown);
    else
        fputs(shown, screen->file);
    screen->column += count_characters(shown);
    free(shown);
    free(text);
}

void screen_put(struct screen *screen, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_formatted(screen, style, format, arguments);
    va_end(arguments);
}

void screen_line(struct screen *screen, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_formatted(screen, style, format, arguments);
    va_end(arguments);
    screen_end_line(screen);
}

void screen_end_line(struct screen *screen)
{
    fputc('\n', screen->file);
    fflush(screen->file);
    screen->column = 0;
}

void screen_pad(struct screen *screen, size_t column)
{
    for (; screen->column < column; screen->column++)
        fputc(' ', screen->file);
}

void screen_prose(struct screen *screen, const char *text)
{
    size_t margin = screen->column;
    size_t width = screen->width < WIDEST_PROSE ? screen->width : WIDEST_PROSE;
    char *words = text_copy(text ? text : "");
    char *rest = NULL;
    for (char *word = strtok_r(words, " \n", &rest); word; word = strtok_r(NULL, " \n", &rest)) {
        if (width && screen->column > margin && screen->column + screen_measure(word) >= width) {
            screen_end_line(screen);
            screen_pad(screen, margin);
        }
        screen_put(screen, STYLE_PLAIN, "%s%s", screen->column > margin ? " " : "", word);
    }
    screen_end_line(screen);
    free(words);
}

void screen_block(struct screen *screen, enum style style, const char *prefix, const char *text)
{
    while (text && *text) {
        size_t length = strcspn(text, "\n");
        screen_line(screen, style, "%s%.*s", prefix, (int)length, text);
        text += length + (text[length] == '\n');
    }
}

void screen_status(struct screen *screen, const char *text)
{
    if (!screen->width)
        return;
    /* With wrapping off, a long line stays on the one row that the next call erases. */
    fputs("\r\033[K\033[?7l", screen->file);
    screen_put(screen, STYLE_DIM, "%s", text);
    fputs("\033[?7h", screen->file);
    fflush(screen->file);
    screen->column = 0;
}

const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}
