#include "reports/markup.h"

#include "reports/screen.h"

#include <stdlib.h>
#include <string.h>

extern const char page_styles[];
__asm__(".pushsection .rodata\n"
        "page_styles: .incbin \"reports/page.css\"\n"
        ".byte 0\n"
        ".popsection");

static void add_line(struct buffer *page, const char *line)
{
    char *shown = screen_harmless(line);
    for (const char *at = shown; *at; at++) {
        if (strchr("<>&\"", *at))
            buffer_printf(page, "&#%d;", *at);
        else
            buffer_add(page, at, 1);
    }
    free(shown);
}

static void add_text(struct buffer *page, const char *text)
{
    char *lines = text_copy(text ? text : "");
    for (char *rest = lines; rest;) {
        add_line(page, strsep(&rest, "\n"));
        buffer_add(page, "\n", rest != NULL);
    }
    free(lines);
}

void markup_add(struct buffer *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (const char *mark; (mark = strchr(format, '%')); format = strpbrk(mark, "sudf") + 1) {
        buffer_add(page, format, (size_t)(mark - format));
        if (text_starts(mark, "%s"))
            add_text(page, va_arg(arguments, const char *));
        else if (text_starts(mark, "%zu"))
            buffer_printf(page, "%zu", va_arg(arguments, size_t));
        else if (text_starts(mark, "%lld"))
            buffer_printf(page, "%lld", va_arg(arguments, long long));
        else
            buffer_printf(page, "%.3f", va_arg(arguments, double));
    }
    buffer_add(page, format, strlen(format));
    va_end(arguments);
}

void markup_open_page(struct buffer *page, const char *command, const char *target)
{
    markup_add(page,
               "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
               "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
               "<meta http-equiv=\"Content-Security-Policy\" "
               "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
               "<title>idemrig %s %s</title>\n",
               command, target);
    buffer_printf(page, "<style>\n%s</style>\n", page_styles);
    markup_add(page, "<main>\n<h1>idemrig %s <code>%s</code></h1>\n", command, target);
}

void markup_close_page(struct buffer *page)
{
    markup_add(page, "</main>\n</html>\n");
}
