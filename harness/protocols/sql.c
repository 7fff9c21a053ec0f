#include "harness/protocols/sql.h"

#include "harness/protocols/protocol.h"

#include <ctype.h>
#include <string.h>

/* The byte at that place, or 0 past the end. */
static unsigned char peek(const struct bytes *sql, size_t at)
{
    return at < sql->size ? (unsigned char)sql->data[at] : 0;
}

static bool starts(const struct bytes *sql, const char *text)
{
    return sql->size >= strlen(text) && memcmp(sql->data, text, strlen(text)) == 0;
}

static bool is_in_word(unsigned char byte)
{
    return isalnum(byte) || byte == '_' || byte >= 0x80;
}

static bool skip_blank(struct bytes *sql, enum sql_dialect dialect)
{
    bool is_mysql = dialect == SQL_MYSQL;
    if (peek(sql, 0) <= ' ' || peek(sql, 0) == 0x7f) {
        bytes_take(sql, 1);
    } else if ((starts(sql, "--") && (!is_mysql || peek(sql, 2) <= ' ')) ||
               (is_mysql && starts(sql, "#"))) {
        while (sql->size && !starts(sql, "\n") && (is_mysql || !starts(sql, "\r")))
            bytes_take(sql, 1);
    } else if (starts(sql, "/*") && !(is_mysql && (starts(sql, "/*!") || starts(sql, "/*M!")))) {
        bytes_take(sql, 2);
        for (int depth = 1; depth && sql->size;) {
            int change = starts(sql, "*/") ? -1 : !is_mysql && starts(sql, "/*");
            bytes_take(sql, change ? 2 : 1);
            depth += change;
        }
    } else {
        return false;
    }
    return true;
}

/*
 * Whether a backslash escapes a quotation mark depends on a setting of the server's. A wrong guess
 * would show the next value as if it were SQL, so nothing is read past such a pair.
 */
static void skip_string(struct bytes *sql)
{
    unsigned char quote = peek(sql, 0);
    size_t at = 1;
    while (at < sql->size && (peek(sql, at) != quote || peek(sql, at + 1) == quote)) {
        if (peek(sql, at) == '\\' && peek(sql, at + 1) == quote)
            at = sql->size;
        else
            at += peek(sql, at) == '\\' || peek(sql, at) == quote ? 2 : 1;
    }
    bytes_take(sql, at + 1);
}

/* PostgreSQL's $tag$…$tag$. */
static bool skip_dollar_string(struct bytes *sql)
{
    size_t length = 1;
    while (is_in_word(peek(sql, length)))
        length++;
    if (!starts(sql, "$") || isdigit(peek(sql, 1)) || peek(sql, length) != '$')
        return false;
    struct bytes tag = bytes_take(sql, length + 1);
    const char *end = memmem(sql->data, sql->size, tag.data, tag.size);
    bytes_take(sql, end ? (size_t)(end - sql->data) + tag.size : SIZE_MAX);
    return true;
}

static bool skip_number(struct bytes *sql)
{
    size_t length = starts(sql, "-");
    length += peek(sql, length) == '.';
    if (!isdigit(peek(sql, length)))
        return false;
    while (is_in_word(peek(sql, length)) || peek(sql, length) == '.' ||
           (tolower(peek(sql, length - 1)) == 'e' &&
            (peek(sql, length) == '-' || peek(sql, length) == '+')))
        length++;
    bytes_take(sql, length);
    return true;
}

static size_t word_length(const struct bytes *sql)
{
    size_t length = 0;
    while (is_in_word(peek(sql, length)) || peek(sql, length) == '$')
        length++;
    return length;
}

static bool skip_literal(struct bytes *sql, enum sql_dialect dialect)
{
    struct bytes word = {sql->data, word_length(sql), false};
    if (peek(sql, word.size) == '\'' && bytes_are_among(word, "E B X N _binary _utf8 _utf8mb4"))
        bytes_take(sql, word.size);
    if (starts(sql, "'") || (dialect == SQL_MYSQL && starts(sql, "\"")))
        skip_string(sql);
    else if (bytes_are_among(word, "true false"))
        bytes_take(sql, word.size);
    else
        return skip_number(sql) || (dialect == SQL_POSTGRES && skip_dollar_string(sql));
    return true;
}

/* A word, a parameter such as $1, a quoted name or a sign. */
static struct bytes take_token(struct bytes *sql, enum sql_dialect dialect)
{
    char quote = dialect == SQL_MYSQL ? '`' : '"';
    size_t length = word_length(sql);
    if (sql->data[0] == quote) {
        const char *end = memchr(sql->data + 1, quote, sql->size - 1);
        length = end ? (size_t)(end - sql->data) + 1 : SIZE_MAX;
    }
    return bytes_take(sql, length ? length : 1);
}

static void add_token(struct buffer *text, struct bytes token)
{
    for (size_t i = 0; i < token.size && !token.is_cut && text->size < LONGEST_STATEMENT; i++)
        buffer_add(text, iscntrl((unsigned char)token.data[i]) ? " " : &token.data[i], 1);
}

char *sql_mask(struct bytes sql, enum sql_dialect dialect)
{
    struct buffer text = {0};
    bool follows_blank = false;
    while (sql.size && text.size < LONGEST_STATEMENT) {
        if (skip_blank(&sql, dialect)) {
            follows_blank = true;
            continue;
        }
        if (follows_blank && text.size)
            buffer_add(&text, " ", 1);
        follows_blank = false;
        if (skip_literal(&sql, dialect))
            buffer_printf(&text, MASK);
        else
            add_token(&text, take_token(&sql, dialect));
    }
    if (text.size && (sql.is_cut || text.size >= LONGEST_STATEMENT))
        buffer_printf(&text, ELLIPSIS);
    while (text.size && strchr("; ", text.data[text.size - 1]))
        text.data[--text.size] = '\0';
    return buffer_take(&text);
}
