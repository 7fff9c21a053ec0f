#include "harness/drivers/http_head.h"

#include "harness/base/json.h"
#include "harness/base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *after_line(const char *at)
{
    at = strchrnul(at, '\n');
    return at + (*at != '\0');
}

/* Adds the rest of the line at `at`, without the white space around it. */
static void add_trimmed(struct buffer *value, const char *at)
{
    at += strspn(at, " \t");
    size_t size = strcspn(at, "\n");
    while (size && isspace((unsigned char)at[size - 1]))
        size--;
    if (size && value->size)
        buffer_add(value, " ", 1);
    buffer_add(value, at, size);
}

static void add_header(json_t *headers, const char *line, const char *colon)
{
    char *name = text_format("%.*s", (int)(colon - line), line);
    for (char *letter = name; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    struct buffer value = {0};
    add_trimmed(&value, colon + 1);
    /* A line that starts with white space continues the one before it: RFC 9112, section 5.2. */
    for (line = after_line(line); isblank((unsigned char)*line); line = after_line(line))
        add_trimmed(&value, line);
    const char *earlier = member_text(headers, name);
    char *joined =
        text_format("%s%s%s", earlier ? earlier : "", earlier ? "\n" : "", buffer_text(&value));
    json_object_set_new(headers, name, json_from_text(joined));
    free(joined);
    buffer_release(&value);
    free(name);
}

json_t *http_head_read(const char *head)
{
    json_t *headers = json_object();
    for (const char *line = after_line(head); *line; line = after_line(line)) {
        const char *colon = line + strcspn(line, ":\n");
        if (*colon == ':' && !isblank((unsigned char)*line))
            add_header(headers, line, colon);
    }
    return headers;
}
