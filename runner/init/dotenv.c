#include "runner/init/dotenv.h"

#include "harness/base/files.h"
#include "harness/base/json.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/*
 * No address is longer, and a variable that repeats earlier ones could otherwise grow without end.
 */
enum { LARGEST_FILE = 64 << 10, LONGEST_VALUE = 2048, DEEPEST_DEFAULT = 8 };

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

static void fill(struct buffer *out, const char *at, const char *end, const json_t *variables,
                 int depth);

/* The brace that closes the one at `open`, or NULL. */
static const char *closing_brace(const char *open, const char *end)
{
    int depth = 0;
    for (const char *at = open; at < end; at++)
        if ((depth += (*at == '{') - (*at == '}')) == 0)
            return at;
    return NULL;
}

/* From the start of the name to the closing brace. */
static void fill_braced(struct buffer *out, const char *name, const char *end,
                        const json_t *variables, int depth)
{
    const char *sign = name + strspn(name, NAME_CHARACTERS);
    const char *value = json_string_value(member_named(variables, name, (size_t)(sign - name)));
    bool is_set = value && (*value || *sign != ':');
    sign += *sign == ':';
    if (*sign == (is_set ? '+' : '-') && depth < DEEPEST_DEFAULT)
        fill(out, sign + 1, end, variables, depth + 1);
    else if (is_set)
        buffer_printf(out, "%s", value);
}

static void fill(struct buffer *out, const char *at, const char *end, const json_t *variables,
                 int depth)
{
    while (at < end && out->size < LONGEST_VALUE) {
        const char *close = text_starts(at, "${") ? closing_brace(at + 1, end) : NULL;
        size_t size = *at == '$' ? strspn(at + 1, NAME_CHARACTERS) : 0;
        if (close) {
            fill_braced(out, at + 2, close, variables, depth);
            at = close + 1;
        } else if (size) {
            const char *value = json_string_value(member_named(variables, at + 1, size));
            buffer_printf(out, "%s", value ? value : "");
            at += 1 + size;
        } else {
            buffer_add(out, at, 1);
            at += text_starts(at, "$$") ? 2 : 1;
        }
    }
}

char *dotenv_fill(const char *text, const json_t *variables)
{
    struct buffer out = {0};
    fill(&out, text, text + strnlen(text, LONGEST_VALUE), variables, 0);
    char *filled = text_format("%.*s", LONGEST_VALUE, buffer_text(&out));
    buffer_release(&out);
    return filled;
}

static void read_line(char *line, json_t *variables)
{
    line += strspn(line, " \t");
    line += text_starts(line, "export ") ? strlen("export ") : 0;
    size_t size = strspn(line, NAME_CHARACTERS);
    char *value = line + size + strspn(line + size, " \t");
    if (!size || *value != '=')
        return;
    value += 1 + strspn(value + 1, " \t");
    int quote = *value == '"' || *value == '\'' ? (unsigned char)*value++ : 0;
    char *end = quote ? strchrnul(value, quote) : strstr(value, " #");
    end = end ? end : value + strlen(value);
    while (!quote && end > value && end[-1] == ' ')
        end--;
    *end = line[size] = '\0';
    char *filled = quote == '\'' ? text_copy(value) : dotenv_fill(value, variables);
    json_object_set_new(variables, line, json_from_text(filled));
    free(filled);
}

void dotenv_read(const char *path, json_t *variables)
{
    struct stat status;
    struct buffer text = {0};
    struct error unused;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        file_read(path, LARGEST_FILE, &text, &unused))
        for (char *rest = text.data; rest;)
            read_line(strsep(&rest, "\r\n"), variables);
    buffer_release(&text);
}
