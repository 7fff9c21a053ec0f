#include "harness/input/shell_quote.h"

#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum context { BARE, SINGLE_QUOTES, DOUBLE_QUOTES, UNQUOTABLE };

/* The constructs open at a point in a command, each as the character that closes it. */
struct nesting {
    char closers[64];
    size_t depth;
};

enum { END_OF_SUM = ']' }; /* stands for the second parenthesis of $(( )) */

static char innermost(const struct nesting *open)
{
    if (open->depth == 0)
        return ')';
    return open->closers[open->depth - 1];
}

/* What closes the construct that opens at `at`, or NUL if none does. */
static char closer_for(const char *command, const char *at, char inside)
{
    if (text_starts(at, "$(("))
        return END_OF_SUM;
    if (text_starts(at, "$("))
        return ')';
    if (text_starts(at, "${"))
        return '}';
    if (*at == '`')
        return '`';
    if (inside == '"')
        return '\0';
    if (*at == '"' || *at == '\'')
        return *at;
    if (*at == '(')
        return ')';
    bool starts_word = at == command || strchr(" \t\n;&|(", at[-1]);
    return *at == '#' && starts_word ? '\n' : '\0';
}

static enum context context_at_end(const char *command)
{
    struct nesting open = {0};
    for (const char *at = command; *at; at++) {
        char inside = innermost(&open);
        bool literal = inside == '\'' || inside == '\n';
        char closer = closer_for(command, at, inside);
        if (open.depth && *at == (inside == END_OF_SUM ? ')' : inside)) {
            open.depth--;
        } else if (literal) {
            continue;
        } else if (*at == '\\') {
            if (!*++at)
                return UNQUOTABLE;
        } else if ((inside == ')' && text_starts(at, "<<")) || open.depth == sizeof open.closers) {
            return UNQUOTABLE;
        } else if (closer) {
            open.closers[open.depth++] = closer;
            at += *at == '$';
        }
    }
    for (size_t i = 0; i < open.depth; i++)
        if (!strchr(")'\"", open.closers[i]))
            return UNQUOTABLE;
    return innermost(&open) == '\''  ? SINGLE_QUOTES
           : innermost(&open) == '"' ? DOUBLE_QUOTES
                                     : BARE;
}

/* Whether more letters would be read as part of a $NAME. */
static bool ends_in_variable(const char *command)
{
    const char *dollar = strrchr(command, '$');
    return dollar && !dollar[1 + strspn(dollar + 1, NAME_CHARACTERS)];
}

static void add_within_single_quotes(struct buffer *command, const char *value)
{
    for (const char *at = value; *at; at++) {
        if (*at == '\'')
            buffer_printf(command, "'\\''");
        else
            buffer_add(command, at, 1);
    }
}

bool shell_quote_add(struct buffer *command, const char *value)
{
    enum context context = context_at_end(buffer_text(command));
    bool harmless = *value && !value[strspn(value, NAME_CHARACTERS "-+.,/:@%")] &&
                    !ends_in_variable(buffer_text(command));
    if (harmless || context == SINGLE_QUOTES) {
        add_within_single_quotes(command, value);
        return true;
    }
    if (context == UNQUOTABLE)
        return false;
    buffer_printf(command, context == DOUBLE_QUOTES ? "\"'" : "'");
    add_within_single_quotes(command, value);
    buffer_printf(command, context == DOUBLE_QUOTES ? "'\"" : "'");
    return true;
}
