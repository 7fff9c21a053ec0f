#include "runner/cli/help.h"

#include "harness/base/text.h"

#include <string.h>

enum { SUMMARY_COLUMN = 37, OPTION_HELP_COLUMN = 22, LEAST_GAP = 2 };

/* Ends a line that holds `width` characters with `help`, all of whose lines start at `column`. */
static void add_at_column(struct buffer *text, size_t width, size_t column, const char *help)
{
    if (width + LEAST_GAP > column) {
        buffer_printf(text, "\n");
        width = 0;
    }
    for (; *help; width = 0) {
        size_t length = strcspn(help, "\n");
        buffer_printf(text, "%*s%.*s\n", (int)(column - width), "", (int)length, help);
        help += length + (help[length] != '\0');
    }
}

static void add_overview(struct buffer *text)
{
    buffer_printf(text, "idemrig finds out whether a retry can apply a write twice, lose it or get "
                        "the wrong answer.\n\nUsage:\n");
    for (enum command command = COMMAND_NONE + 1; command < COMMANDS; command++) {
        const struct command_syntax *syntax = &command_table[command];
        size_t line_start = text->size;
        buffer_printf(text, "  idemrig %s%s", syntax->name, syntax->synopsis);
        add_at_column(text, text->size - line_start, SUMMARY_COLUMN, syntax->summary);
    }
    buffer_printf(text, "  idemrig --version\n\n"
                        "TARGET is the file that describes the server, idemrig.yaml by default.\n"
                        "`idemrig COMMAND --help` shows a command's options.\n");
}

static void add_option(struct buffer *text, const struct command_option *option)
{
    const struct option_syntax *syntax = &option_table[option->id];
    size_t line_start = text->size;
    buffer_printf(text, "  --%s", syntax->name);
    if (syntax->placeholder)
        buffer_printf(text, " %s", syntax->placeholder);
    add_at_column(text, text->size - line_start, OPTION_HELP_COLUMN,
                  option->help ? option->help : syntax->help);
}

static void add_command(struct buffer *text, const struct command_syntax *syntax)
{
    buffer_printf(text, "Usage: idemrig %s%s\n\n%s\n", syntax->name, syntax->usage,
                  syntax->description);
    if (syntax->options[0].id)
        buffer_printf(text, "\n");
    for (const struct command_option *option = syntax->options; option->id; option++)
        add_option(text, option);
    if (syntax->exit_statuses)
        buffer_printf(text, "\nExit: %s\n", syntax->exit_statuses);
}

char *help_text(enum command command)
{
    struct buffer text = {0};
    if (command == COMMAND_NONE)
        add_overview(&text);
    else
        add_command(&text, &command_table[command]);
    return buffer_take(&text);
}
