#include "harness/input/shell_quote.h"

#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum context { BARE, AFTER_DOLLAR, SINGLE_QUOTES, DOUBLE_QUOTES, UNQUOTABLE };

enum { DEEPEST = 64 };

/* The constructs open at a point in a command, each as the character that closes it. */
struct nesting {
    char closers[DEEPEST];
    bool is_expansion[DEEPEST]; /* and so part of a word */
    size_t depth;
};

enum { END_OF_SUM = ']' }; /* stands for the second parenthesis of $(( )) */

static char innermost(const struct nesting *open)
{
    if (open->depth == 0)
        return ')';
    return open->closers[open->depth - 1];
}

static bool is_open(const struct nesting *open, char closer)
{
    return memchr(open->closers, closer, open->depth);
}

/* What closes the construct that opens at `at`, or NUL if none does. */
static char closer_for(const struct nesting *open, const char *at, bool starts_word)
{
    if (text_starts(at, "$(("))
        return END_OF_SUM;
    if (text_starts(at, "$("))
        return ')';
    if (text_starts(at, "${"))
        return '}';
    if (*at == '`')
        return '`';
    bool is_in_quoted_braces =
        innermost(open) == '}' && open->depth > 1 && open->closers[open->depth - 2] == '"';
    if (innermost(open) == '"' || (is_in_quoted_braces && *at != '"'))
        return '\0';
    if (*at == '"' || *at == '\'')
        return *at;
    if (*at == '(')
        return ')';
    return *at == '#' && starts_word ? '\n' : '\0';
}

/*
 * A here-document, or a `case` within parentheses, whose patterns end in ones that close nothing.
 */
static bool defeats_us(const struct nesting *open, const char *at, bool starts_word)
{
    if (open->depth == DEEPEST)
        return true;
    if (innermost(open) != ')' || is_open(open, END_OF_SUM))
        return false;
    return text_starts(at, "<<") ||
           (open->depth && starts_word && text_starts(at, "case") && strspn(at + 4, " \t"));
}

static enum context context_within(const struct nesting *open, bool is_after_dollar)
{
    for (size_t i = 0; i < open->depth; i++)
        if (!strchr(")'\"", open->closers[i]))
            return UNQUOTABLE;
    if (innermost(open) == ')')
        return is_after_dollar ? AFTER_DOLLAR : BARE;
    return innermost(open) == '"' ? DOUBLE_QUOTES : SINGLE_QUOTES;
}

static enum context context_at_end(const char *command)
{
    struct nesting open = {0};
    const char *word = command; /* where the latest word may start */
    for (const char *at = command; *at; at++) {
        char inside = innermost(&open);
        char closer = closer_for(&open, at, at == word);
        if (open.depth && *at == (inside == END_OF_SUM ? ')' : inside)) {
            open.depth--;
            if (inside == '\n' || (inside == ')' && !open.is_expansion[open.depth]))
                word = at + 1;
        } else if (inside == '\'' || inside == '\n') {
            continue;
        } else if (*at == '\\' || text_starts(at, "$$")) {
            if (at == word && text_starts(at, "\\\n"))
                word += 2;
            if (!*++at)
                return UNQUOTABLE;
        } else if (defeats_us(&open, at, at == word)) {
            return UNQUOTABLE;
        } else if (closer) {
            open.is_expansion[open.depth] = *at == '$';
            open.closers[open.depth++] = closer;
            at += *at == '$';
            word = *at == '(' ? at + 1 : word;
        } else if (text_is(at, "$")) {
            return context_within(&open, true);
        } else if (strchr(" \t\n;&|", *at)) {
            word = at + 1;
        }
    }
    return context_within(&open, false);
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
    /* Some shells read $'...' as quotes with escapes, so the dollar moves inside. */
    command->size -= context == AFTER_DOLLAR;
    buffer_printf(command, context == DOUBLE_QUOTES ? "\"'" : context == AFTER_DOLLAR ? "'$" : "'");
    add_within_single_quotes(command, value);
    buffer_printf(command, context == DOUBLE_QUOTES ? "'\"" : "'");
    return true;
}
