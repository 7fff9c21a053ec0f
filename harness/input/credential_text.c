/* Finds credentials in text of any kind: a log, an answer, a URL or a shell command. */
#include "harness/input/credentials.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define ELLIPSIS "…" /* ends whatever a message has cut short */

enum { LONGEST_NAME = 80, LONGEST_AUTHORITY = 512, LONGEST_BRACKET = 1024, LONGEST_PEM = 8192 };

/* How the tokens of well-known services start, and the fewest characters that follow. */
static const struct {
    const char *prefix;
    size_t least;
} shapes[] = {
    {"sk_live_", 4}, {"sk_test_", 4},
    {"rk_live_", 4}, {"rk_test_", 4},
    {"whsec_", 4},   {"sk-", 20},
    {"ghp_", 8},     {"gho_", 8},
    {"ghu_", 8},     {"ghs_", 8},
    {"ghr_", 8},     {"github_pat_", 8},
    {"glpat-", 8},   {"xoxb-", 8},
    {"xoxp-", 8},    {"xapp-", 8},
    {"AKIA", 16},    {"ASIA", 16},
    {"AIza", 30},    {"ya29.", 16},
    {"SG.", 30},     {"shpat_", 16},
    {"sq0atp-", 16}, {"sq0csp-", 16},
    {"eyJ", 12},     {"hooks.slack.com/services/", 8},
};

static bool is_one_of(char byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte == '-' || byte == '.';
}

static const char *skip_word(const char *at)
{
    while (is_word_byte(*at))
        at++;
    return at;
}

static bool ends_text(const char *at)
{
    return !*at || *at == '\n' || *at == '\r' || (*at == *ELLIPSIS && text_starts(at, ELLIPSIS));
}

/* As in a statement's `token = ?` or `token = $4`. */
static bool is_parameter(const char *at)
{
    size_t digits = at[0] == '$' ? strspn(at + 1, "0123456789") : 0;
    if (at[0] != '?' && (!digits || digits > 3))
        return false;
    at += 1 + digits;
    return ends_text(at) || is_one_of(*at, " ,;)}") || text_starts(at, "::");
}

/* A placeholder, a mask or a shell's variable: each stands for a credential and is none itself. */
static bool is_stand_in(const char *at)
{
    return text_starts(at, "{{") || text_starts(at, CREDENTIAL_MASK) ||
           text_starts(at, "[tenant ") || is_parameter(at) ||
           (at[0] == '$' && (is_one_of(at[1], "{(_") ||
                             (isupper((unsigned char)at[1]) && !islower((unsigned char)at[2]))));
}

/*
 * A token is one run of letters, digits and punctuation. A JWT has three parts with dots between.
 */
static bool find_token(const char *at, struct credential *found)
{
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        if (*at != *shapes[i].prefix || !text_starts(at, shapes[i].prefix))
            continue;
        const char *rest = at + strlen(shapes[i].prefix);
        const char *end = skip_word(rest);
        while (rest[-1] == '/' && *end == '/')
            end = skip_word(end + 1);
        while (end > rest && end[-1] == '.')
            end--;
        bool is_cut = text_starts(end, ELLIPSIS);
        bool is_only_base64 = *at == 'e' && !memchr(rest, '.', (size_t)(end - rest));
        *found = (struct credential){at, end, at, 0, false};
        if (is_cut ? end > rest : (size_t)(end - rest) >= shapes[i].least && !is_only_base64)
            return true;
    }
    return false;
}

static bool find_private_key(const char *at, const char *end, struct credential *found)
{
    static const char closing[] = "-----END";
    if (!text_starts(at, "-----BEGIN "))
        return false;
    const char *body = at + strlen("-----BEGIN ");
    body += strspn(body, LETTERS " ");
    if (!text_starts(body - strlen("PRIVATE KEY"), "PRIVATE KEY-----"))
        return false;
    size_t room = (size_t)(end - body) < LONGEST_PEM ? (size_t)(end - body) : LONGEST_PEM;
    const char *close = memmem(body, room, closing, strlen(closing));
    const char *last = close ? close + strlen(closing) : body + room;
    if (close) {
        last += strspn(last, LETTERS " ");
        last += strspn(last, "-");
    }
    *found = (struct credential){at, last, at, 0, false};
    return true;
}

/*
 * `at` is past "://". The last @ ends the password, which may hold an @ or a slash that nobody
 * escaped. A user with no password is a credential only if it looks like a token.
 */
static bool find_in_authority(const char *at, struct credential *found)
{
    const char *colon = NULL;
    const char *last = NULL;
    const char *next = at;
    for (; next < at + LONGEST_AUTHORITY && !ends_text(next) && !is_one_of(*next, " \t\"'<>");
         next++) {
        bool follows_port = colon && colon + 1 + strspn(colon + 1, "0123456789") == next;
        if (is_one_of(*next, "/?#,") && (last || !colon || (follows_port && next > colon + 1)))
            break;
        if (*next == ':' && text_starts(next, "://"))
            break;
        if (*next == ':' && !colon && !last)
            colon = next;
        if (*next == '@')
            last = next;
    }
    if (!last && colon && text_starts(next, ELLIPSIS) && isalpha((unsigned char)colon[1]))
        last = next;
    if (!last || (*at == '[' && !is_stand_in(at)))
        return false;
    found->is_password = colon && colon + 1 < last;
    found->start = found->is_password ? colon + 1 : at;
    found->end = colon && !found->is_password ? colon : last;
    return !is_stand_in(found->start) &&
           (found->is_password || value_is_opaque(at, (size_t)(found->end - at)));
}

/* Go's MySQL driver takes `user:password@tcp(host)/name`, with no scheme. */
static bool find_in_mysql_address(const char *colon, struct credential *found)
{
    const char *at = colon + 1;
    while (at<colon + LONGEST_NAME && * at> ' ' && *at != '@' && *at != ':')
        at++;
    *found = (struct credential){colon + 1, at, colon, 0, true};
    return at > colon + 1 && text_starts(at, "@tcp(") && !is_stand_in(colon + 1);
}

/*
 * The size of an escape such as \n, %20 or a terminal's colour, which is no part of the next word.
 */
static size_t escape_size(const char *at)
{
    if (at[0] == '\033' && at[1] == '[')
        return 2 + strspn(at + 2, "0123456789;") + (at[2 + strspn(at + 2, "0123456789;")] == 'm');
    if (at[0] == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]))
        return 3;
    return at[0] == '\\' && is_one_of(at[1], "nrt") ? 2 : 0;
}

static const char *skip_colours(const char *at)
{
    while (text_starts(at, "\033["))
        at += escape_size(at);
    return at;
}

/* The size of a quotation mark, with the backslashes that it has inside other strings. */
static size_t quote_size(const char *at)
{
    size_t slashes = at[0] == '\\' ? strspn(at, "\\") : 0;
    return is_one_of(at[slashes], "\"'") ? slashes + 1 : 0;
}

/*
 * Where the value starts, or NULL. This reads `name=`, `name: `, `"name": `, `name => `,
 * `--name `, `<name>` and `('name', `. `floor` is the start of the text.
 */
static const char *skip_separator(const char *floor, const char *name, const char *at)
{
    if (*at == '>')
        return name > floor && name[-1] == '<' ? at + 1 : NULL;
    if (*at == ' ' && text_starts(name, "--") && at[1] != '-')
        return at + 1;
    at = skip_colours(at);
    size_t quote = quote_size(at);
    bool is_pair = quote && name - floor >= 3 && (name[-2] == '(' || name[-3] == '(');
    at += quote;
    at += *at == ']';
    bool is_spaced = *at == ' ';
    at += strspn(at, " ");
    if (text_starts(at, "=>"))
        at += 2;
    else if (strncasecmp(at, "%3D", 3) == 0)
        return at + 3;
    else if ((is_one_of(*at, "=:") && at[1] != at[0]) || (is_pair && *at == ','))
        at++;
    else
        return NULL;
    /* In `TOKEN= command` the value is empty. */
    return at[-1] == '=' && !is_spaced ? at : at + strspn(at, quote ? " \t\r\n" : " \t");
}

static const char *end_of_quoted(const char *at, const char *quote, size_t size)
{
    for (; !ends_text(at) && strncmp(at, quote, size) != 0; at++)
        at += size == 1 && at[0] == '\\' && !ends_text(at + 1);
    return at;
}

/* All that a list or an object holds under a credential's name is taken as secret. */
static const char *end_of_bracket(const char *start)
{
    const char *at = start;
    for (int depth = 0; *at && at < start + LONGEST_BRACKET && !text_starts(at, ELLIPSIS); at++) {
        depth += is_one_of(*at, "[{") - is_one_of(*at, "]}");
        if (!depth)
            return at + 1;
    }
    return at;
}

static bool starts_next_field(const char *at)
{
    return *at == ',' && is_one_of(*skip_word(at + 1), "=:");
}

static const char *end_of_bare(const char *start, const char *stops)
{
    const char *at = start;
    while (!ends_text(at) && !is_one_of(*at, stops) && !quote_size(at) && !starts_next_field(at))
        at += *at == '\\' ? strspn(at, "\\") : 1;
    while (at > start && is_one_of(at[-1], ",)]} "))
        at--;
    return at;
}

static bool name_ends_in(const struct credential *found, const char *ending)
{
    size_t size = strlen(ending);
    return found->name_size >= size &&
           strncasecmp(found->name + found->name_size - size, ending, size) == 0;
}

/* As in "bad token: signature has expired": a plain word, and another that is not the next name. */
static bool is_sentence(const char *value)
{
    const char *space = value + strspn(value, LETTERS);
    size_t size = (size_t)(space - value);
    return value[-1] == ' ' && value[-2] == ':' && size && size < 12 && *space == ' ' &&
           isalpha((unsigned char)space[1]) && !is_one_of(*skip_word(space + 1), "=:");
}

size_t credential_scheme_size(const char *value)
{
    static const char *const schemes[] = {"Bearer ", "Basic ", "Token ", "ApiKey ", "Api-Key ",
                                          "Digest ", "OAuth ", "DPoP ",  "JWT ",    "Key "};
    for (size_t i = 0; i < COUNT_OF(schemes); i++)
        if (strncasecmp(value, schemes[i], strlen(schemes[i])) == 0)
            return strlen(schemes[i]);
    return 0;
}

/* `at` is where the value starts, and `found` has its name. */
static bool find_value(const char *at, struct credential *found)
{
    bool is_assigned = at[-1] == '=';
    bool is_element = at[-1] == '>' && at[-2] != '=';
    at = skip_colours(at);
    at += *at == 'b' && quote_size(at + 1); /* Python's bytes */
    size_t quote = quote_size(at);
    size_t scheme = credential_scheme_size(at + quote);
    bool is_header = name_ends_in(found, "cookie") || name_ends_in(found, "authorization");
    found->start = at + quote + scheme;
    if (is_stand_in(found->start) ||
        (!quote && !scheme && !is_header && !found->is_password && is_sentence(at)))
        return false;
    if (quote)
        found->end = end_of_quoted(found->start, at, quote);
    else if (is_one_of(*at, "[{"))
        found->end = end_of_bracket(at);
    else if (is_element || (is_header && !is_assigned))
        found->end = end_of_bare(found->start, "<");
    else
        found->end = end_of_bare(found->start, is_assigned ? " \t;&<`\033" : " \t;<`\033");
    return !value_is_ordinary(found->start, (size_t)(found->end - found->start));
}

/* `api key` is a credential's name and `claim token` is not, which their last words do not show. */
static const char *start_of_name(const char *floor, const char *word, const char *after)
{
    size_t size = (size_t)(after - word);
    bool is_vague = (size == strlen("key") && strncasecmp(word, "key", size) == 0) ||
                    (size == strlen("token") && strncasecmp(word, "token", size) == 0);
    if (!is_vague || word == floor || word[-1] != ' ')
        return word;
    const char *start = word - 1;
    while (start > floor && word - start < LONGEST_NAME && isalpha((unsigned char)start[-1]))
        start--;
    return start < word - 1 ? start : word;
}

/*
 * After a name that is followed only by a space or " is ", or that is one part of `a:b:c`, an
 * ordinary word is far likelier than a credential. So the value has to look generated.
 */
static bool find_generated(const char *at, struct credential *found)
{
    found->start = at + is_one_of(*at, "\"'");
    found->end = found->start + strspn(found->start, LETTERS "0123456789-._~+/=");
    while (found->end > found->start && found->end[-1] == '.')
        found->end--;
    size_t size = (size_t)(found->end - found->start);
    const char *equals = memchr(found->start, '=', size);
    bool is_next_field = (equals && equals < found->end - 2) || *found->end == ':';
    return !is_next_field && value_is_opaque(found->start, size);
}

static bool find_after_word(const char *floor, const char *word, const char *after,
                            struct credential *found)
{
    const char *name = start_of_name(floor, word, after);
    *found = (struct credential){.name = name, .name_size = (size_t)(after - name)};
    if (text_starts(after, "://"))
        return find_in_authority(after + strlen("://"), found);
    if (text_starts(after, ":\\/\\/")) /* as PHP writes it in JSON */
        return find_in_authority(after + strlen(":\\/\\/"), found);
    if (after - word > LONGEST_NAME)
        return false;
    const char *value = skip_separator(floor, word, after);
    bool is_loose = value ? value == after + 1 && *after == ':' && word > floor && word[-1] == ':'
                          : *after == ' ';
    if (is_loose && !value)
        value = after + (text_starts(after, " is ") ? strlen(" is ") : 1);
    if (!value || (is_loose && !find_generated(value, found)))
        return *after == ':' && find_in_mysql_address(after, found);
    enum name_kind kind = name_kind_of(name, found->name_size);
    found->is_password = kind == NAME_PASSWORD;
    if (kind >= NAME_CREDENTIAL)
        return is_loose || find_value(value, found);
    if (is_loose && after - word == (long)strlen("Basic") && text_starts(word, "Basic"))
        return true;
    return *after == ':' && find_in_mysql_address(after, found);
}

bool credential_find(const char *text, const char *end, struct credential *found)
{
    for (const char *at = text; at < end;) {
        if (!is_word_byte(*at)) {
            size_t escape = escape_size(at);
            at += escape ? escape : 1;
            continue;
        }
        const char *after = skip_word(at);
        if (find_token(at, found) || (*at == '-' && find_private_key(at, end, found)) ||
            find_after_word(text, at, after, found))
            return true;
        at = after;
    }
    return false;
}
