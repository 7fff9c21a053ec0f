#include "mutants/sql.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "mutants/strings.h"

#include <ctype.h>
#include <string.h>

static const char *const statements[] = {"SELECT",  "INSERT", "UPDATE", "DELETE",
                                         "REPLACE", "WITH",   "CREATE", NULL};
static const char *const after_condition[] = {
    ")",         ";",     "ORDER", "GROUP", "HAVING", "LIMIT",  "OFFSET",    "FOR",
    "RETURNING", "UNION", "WHERE", "JOIN",  "INNER",  "CROSS",  "INTERSECT", "EXCEPT",
    "ON",        "DO",    "LEFT",  "RIGHT", "FULL",   "WINDOW", NULL};
static const char *const conflicts[] = {"CONFLICT", "DUPLICATE", NULL};
static const char *const not_a_join[] = {"DELETE", "UPDATE", NULL};
static const char *const preambles[] = {"SET", "BEGIN", "PRAGMA", "LOCK", "DROP", NULL};

static const struct {
    const char *from, *to, *name;
} comparisons[] = {
    {"=", "<>", "sql-comparison"}, {"<>", "=", "sql-comparison"},
    {"!=", "=", "sql-comparison"}, {"<", ">=", "sql-comparison"},
    {"<=", ">", "sql-comparison"}, {">", "<=", "sql-comparison"},
    {">=", "<", "sql-comparison"}, {"<", "<=", "sql-boundary"},
    {"<=", "<", "sql-boundary"},   {">", ">=", "sql-boundary"},
    {">=", ">", "sql-boundary"},   {"IN", "NOT IN", "sql-comparison"},
};

struct token {
    const char *start, *end;
};

struct scanner {
    const char *sql;
    struct token token;   /* empty at the end */
    const char *consumed; /* where the token before it ends */
    json_t *mutations;
};

static bool is_value(char letter)
{
    return letter == MARK_INSERTED || letter == MARK_ADDED;
}

static bool is_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || letter == '$' || is_value(letter);
}

static const char *token_end(const char *at)
{
    if (*at == '\'')
        return strchr(at + 1, '\'') ? strchr(at + 1, '\'') + 1 : at + strlen(at);
    if (text_starts(at, "\\\""))
        return strstr(at + 2, "\\\"") ? strstr(at + 2, "\\\"") + 2 : at + strlen(at);
    if (at[0] == '\\' && at[1])
        return at + 2;
    if (*at && strchr("<>=!-", *at))
        return at + 1 + strspn(at + 1, "<>=");
    if (!is_word(*at))
        return at + (*at != '\0');
    while (is_word(*at))
        at++;
    return at;
}

static void advance(struct scanner *scanner)
{
    const char *at = scanner->consumed = scanner->token.end;
    while (isspace((unsigned char)*at))
        at++;
    scanner->token = (struct token){at, token_end(at)};
}

static bool token_is(struct token token, const char *word)
{
    size_t size = (size_t)(token.end - token.start);
    return strlen(word) == size && strncasecmp(token.start, word, size) == 0;
}

static bool token_among(struct token token, const char *const *words)
{
    while (*words && !token_is(token, *words))
        words++;
    return *words != NULL;
}

static bool accept(struct scanner *scanner, const char *word)
{
    bool found = token_is(scanner->token, word);
    if (found)
        advance(scanner);
    return found;
}

static void add(struct scanner *scanner, const char *name, struct token term, json_t *replacement)
{
    json_array_append_new(scanner->mutations,
                          json_pack("{s:s, s:I, s:I, s:o}", "operator", name, "start",
                                    (json_int_t)(term.start - scanner->sql), "end",
                                    (json_int_t)(term.end - scanner->sql), "replacement",
                                    replacement));
}

static void flip(struct scanner *scanner, struct token term, struct token sign)
{
    for (size_t i = 0; i < COUNT_OF(comparisons); i++)
        if (token_is(sign, comparisons[i].from))
            add(scanner, comparisons[i].name, term,
                json_sprintf("%.*s%s%.*s", (int)(sign.start - term.start), term.start,
                             comparisons[i].to, (int)(term.end - sign.end), sign.end));
}

static bool is_comparison(struct token token)
{
    for (size_t i = 0; i < COUNT_OF(comparisons); i++)
        if (token_is(token, comparisons[i].from))
            return true;
    return false;
}

/* In `a = ? ${order}` the comparison is whole, so what is put in after it is no part of it. */
static bool is_further_clause(const struct scanner *scanner, struct token sign)
{
    char last = scanner->consumed[-1];
    return is_value(*scanner->token.start) && scanner->consumed != sign.end &&
           (is_word(last) || strchr("?')", last));
}

static bool is_parameter(const char *at)
{
    return *at == '?' || text_starts(at, "%s") || text_starts(at, "%(") ||
           (*at && strchr("$:@", *at) && is_word(at[1]));
}

/* Whether the statement would still take the parameter at the token, were it not there. */
static bool is_used_before(const struct scanner *scanner, const char *end)
{
    const char *at = scanner->token.start;
    if (*at == '?' || text_starts(at, "%s"))
        return false;
    size_t size = *at == '%' ? strcspn(at, ")") + 1 : (size_t)(token_end(at + 1) - at);
    for (const char *other = scanner->sql; other < end; other++)
        if (strncmp(other, at, size) == 0 && (*at == '%' || !is_word(other[size])))
            return true;
    return false;
}

/* Drops the ON CONFLICT or ON DUPLICATE KEY from `start`, unless a parameter would go with it. */
static void drop_conflict(struct scanner scanner, const char *start)
{
    for (int depth = 0; *scanner.token.start; advance(&scanner)) {
        const char *at = scanner.token.start;
        depth += (*at == '(') - (*at == ')');
        if (depth < 0 || *at == ';' || token_is(scanner.token, "RETURNING"))
            break;
        if (at[-1] != ':' && is_parameter(at) && !is_used_before(&scanner, start))
            return;
    }
    add(&scanner, "sql-dropped-conflict", (struct token){start, scanner.consumed}, json_string(""));
}

static void read_clauses(struct scanner *scanner);
static void read_condition(struct scanner *scanner);

/* Reads up to the next AND or OR, mutating its comparison and any condition nested in it. */
static struct token read_term(struct scanner *scanner)
{
    struct token term = {scanner->token.start, scanner->token.start};
    struct token sign = term;
    bool negated = false;
    for (bool between = false; *scanner->token.start; term.end = scanner->consumed) {
        struct token token = scanner->token;
        if (token_among(token, after_condition) || token_is(token, "OR") ||
            (token_is(token, "AND") && !between) ||
            (sign.end > sign.start && is_further_clause(scanner, sign)))
            break;
        between = token_is(token, "BETWEEN") || (between && !token_is(token, "AND"));
        if (sign.start == sign.end && is_comparison(token) && !negated)
            sign = token;
        negated = token_is(token, "NOT");
        advance(scanner);
        if (!token_is(token, "("))
            continue;
        if (token.start == term.start && !token_is(scanner->token, "SELECT"))
            read_condition(scanner);
        read_clauses(scanner);
        accept(scanner, ")");
    }
    flip(scanner, term, sign);
    return term;
}

/*
 * A dropped term stays in the text, as in `(a = ? OR 1 = 1)`, so that the statement keeps all of
 * its parameters.
 */
static void read_condition(struct scanner *scanner)
{
    for (bool after_or = false, after_and = false, more = true; more;) {
        struct token term = read_term(scanner);
        bool before_and = accept(scanner, "AND");
        bool before_or = !before_and && accept(scanner, "OR");
        bool is_alternative = (after_or || before_or) && !after_and && !before_and;
        if (term.end > term.start)
            add(scanner, "sql-dropped-term", term,
                json_sprintf("(%.*s %s)", (int)(term.end - term.start), term.start,
                             is_alternative ? "AND 1 = 0" : "OR 1 = 1"));
        after_or = before_or;
        after_and = before_and;
        more = before_and || before_or;
    }
}

/* Reads up to a closing parenthesis that it did not open. */
static void read_clauses(struct scanner *scanner)
{
    for (bool joined = false; *scanner->token.start && !token_is(scanner->token, ")");) {
        const char *start = scanner->token.start;
        joined |= token_is(scanner->token, "JOIN");
        if (accept(scanner, "WHERE") || accept(scanner, "HAVING")) {
            read_condition(scanner);
        } else if (accept(scanner, "ON")) {
            if (token_among(scanner->token, conflicts))
                drop_conflict(*scanner, start);
            else if (joined && !token_among(scanner->token, not_a_join))
                read_condition(scanner);
        } else if (accept(scanner, "(")) {
            read_clauses(scanner);
            accept(scanner, ")");
        } else {
            advance(scanner);
        }
    }
}

/*
 * Whether a condition starts here that compares something with a parameter, and is to be joined to
 * a statement elsewhere: `WHERE a = ?`, ` AND a = ?` or `a = ? AND b`. Leaves the scanner at it.
 */
static bool find_fragment(struct scanner *scanner)
{
    if (is_value(*scanner->token.start))
        advance(scanner);
    bool is_joined = accept(scanner, "WHERE") || accept(scanner, "AND");
    struct scanner ahead = *scanner;
    do
        advance(&ahead);
    while (accept(&ahead, "."));
    if (!is_comparison(ahead.token))
        return false;
    advance(&ahead);
    const char *value = ahead.token.start;
    if (is_joined)
        return is_parameter(value) || is_value(*value) || *value == '\'';
    while (*ahead.token.start && !token_is(ahead.token, "AND"))
        advance(&ahead);
    return is_parameter(value) && !text_starts(value, "%s") && *ahead.token.start;
}

json_t *sql_mutations(const char *sql)
{
    struct scanner scanner = {.sql = sql, .token.end = sql, .mutations = json_array()};
    advance(&scanner);
    while (token_among(scanner.token, preambles))
        while (*scanner.token.start && !accept(&scanner, ";"))
            advance(&scanner);
    if (token_among(scanner.token, statements) || token_is(scanner.token, "ON"))
        read_clauses(&scanner);
    else if (find_fragment(&scanner))
        read_condition(&scanner);
    return scanner.mutations;
}
