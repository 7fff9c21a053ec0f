/*
 * Only words are compared, since quotation marks and placeholders differ from language to language.
 */
#include "harness/sources/code_search.h"

#include "harness/base/record.h"
#include "harness/sources/project.h"

#include <ctype.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

enum {
    FEWEST_WORDS = 3, /* fewer, such as COMMIT, may as well have come from a library */
    MOST_WORDS = 200,
    WORDS_IN_A_VALUE = 3, /* as in ${request.user.id} */
    MOST_TRIES = 2000,    /* at one place, so that no source makes the search slow */
};

struct word {
    const char *text; /* NULL past the last */
    size_t size;
    size_t values; /* in the statement: how many stand just before it */
};

struct search {
    struct word words[MOST_WORDS + 1];
    size_t count;
    bool is_cut; /* so the source goes on past its last word */
    int tries;
    const char *text; /* of the file that is being searched */

    size_t best;   /* how many words matched, and one more for all of them */
    size_t places; /* at which that many did */
    struct frame found;
};

static bool is_in_word(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

/* Passes over numbers, escapes such as \n, and the prefix of a string such as f"…". */
static struct word next_word(const char *text)
{
    while (*text) {
        size_t size = 0;
        while (is_in_word(text[size]))
            size++;
        bool is_prefix = size == 1 && strchr("fFrRbuL", *text) && text[1] && strchr("\"'", text[1]);
        if (size && !isdigit((unsigned char)*text) && !is_prefix)
            return (struct word){text, size, 0};
        text += size ? size : text[0] == '\\' && text[1] ? 2 : 1;
    }
    return (struct word){0};
}

static void read_statement(struct search *search, const char *code)
{
    const char *ellipsis = strstr(code, "…");
    for (const char *at = code;; search->count++) {
        struct word word = next_word(at);
        search->is_cut = ellipsis || search->count == MOST_WORDS;
        if (search->count == MOST_WORDS || (ellipsis && word.text + word.size >= ellipsis))
            word = (struct word){0};
        for (; *at && at != word.text; at++)
            word.values += *at == '?' || *at == '$';
        search->words[search->count] = word;
        if (!word.text)
            return;
        at += word.size;
    }
}

static bool gap_has(const char *gap, struct word next, const char *bytes)
{
    const char *found = strpbrk(gap, bytes);
    return found && (!next.text || found < next.text);
}

/* Whether the source puts something in here: {table}, " + table, or a macro after a C string. */
static bool is_spliced(const char *gap, struct word next)
{
    bool is_macro = next.text && isupper((unsigned char)*next.text) &&
                    memchr(next.text, '_', next.size) && !gap_has(gap, next, ",;()");
    return gap_has(gap, next, "{") ||
           (gap_has(gap, next, "\"'`") && (gap_has(gap, next, "+") || is_macro));
}

/* Whether the word ends a here document of Ruby's or PHP's, as SQL does after `<<~SQL`. */
static bool ends_document(const char *text, const char *gap, struct word next)
{
    if (!gap_has(gap, next, "\n"))
        return false;
    for (const char *at = text; (at = strstr(at, "<<")) && at < gap; at += 2) {
        const char *name = at + strspn(at, "<~-'\"");
        if (strncmp(name, next.text, next.size) == 0 && !is_in_word(name[next.size]))
            return true;
    }
    return false;
}

/* The score of the source from `at` on, given that the statement's words before `index` matched. */
static size_t match(struct search *search, size_t index, const char *at)
{
    const struct word *wanted = &search->words[index];
    size_t best = 0;
    for (size_t skipped = 0; skipped <= wanted->values * WORDS_IN_A_VALUE; skipped++) {
        struct word next = next_word(at);
        bool ends = !next.text || gap_has(at, next, "\"'`;<") || search->is_cut ||
                    (!wanted->text && ends_document(search->text, at, next));
        size_t score = !wanted->text && ends ? index + 1 : is_spliced(at, next) ? index : 0;
        if (wanted->text && next.text && next.size == wanted->size && search->tries-- > 0 &&
            memcmp(next.text, wanted->text, next.size) == 0)
            score = match(search, index + 1, next.text + next.size);
        best = score > best ? score : best;
        if (!next.text || best > search->count)
            break;
        at = next.text + next.size;
    }
    return best;
}

static const char *start_of_line(const char *text, const char *at)
{
    while (at > text && at[-1] != '\n')
        at--;
    return at;
}

/* Of the nearest line above that is indented less and defines one with a keyword, such as `def`. */
static const char *function_around(const char *text, const char *at)
{
    regex_t definition;
    regmatch_t groups[5];
    const char *name = NULL;
    if (regcomp(&definition,
                "^[a-z \t]*\\b(def|defp|fn|fun|func|function|sub) +(\\([^)]*\\) *)?(\\w+)",
                REG_EXTENDED))
        return NULL;
    const char *line = start_of_line(text, at);
    for (size_t indent = strspn(line, " \t"); !name && indent && line > text;) {
        line = start_of_line(text, line - 1);
        size_t own_indent = strspn(line, " \t");
        if (own_indent >= indent || strchr("\r\n)", line[own_indent]))
            continue;
        indent = own_indent;
        char *copy = text_format("%.*s", (int)strcspn(line, "\n"), line);
        if (regexec(&definition, copy, 5, groups, 0) == 0) {
            copy[groups[3].rm_eo] = '\0';
            name = text_intern(copy + groups[3].rm_so);
        }
        free(copy);
    }
    regfree(&definition);
    return name;
}

/* Whether a string, a line or a statement starts here, and not the middle of one. */
static bool can_start_at(const char *text, const char *at)
{
    while (at > text && strchr(" \t(", at[-1]))
        at--;
    return at == text || strchr("\"'`\n;>[", at[-1]);
}

static void search_file(const char *name, const struct buffer *contents, void *context)
{
    struct search *search = context;
    const struct word *first = &search->words[0];
    const char *text = buffer_text(contents), *end = text + strlen(text);
    search->text = text;
    for (const char *at = text; (at = memmem(at, (size_t)(end - at), first->text, first->size));
         at += first->size) {
        search->tries = MOST_TRIES;
        bool starts = !is_in_word(at[first->size]) && can_start_at(text, at);
        size_t score = starts ? match(search, 1, at + first->size) : 0;
        search->places += score == search->best;
        if (score <= search->best)
            continue;
        int line = 1;
        for (const char *before = text; before < at; before++)
            line += *before == '\n';
        search->best = score;
        search->places = 1;
        search->found = (struct frame){text_intern(name), line, function_around(text, at)};
    }
}

struct frame code_search(const char *project, const char *code)
{
    struct search search = {0};
    read_statement(&search, code);
    bool is_found = search.count >= FEWEST_WORDS &&
                    project_visit_sources(project, search_file, &search) &&
                    search.best >= FEWEST_WORDS && search.places == 1;
    return is_found ? search.found : (struct frame){0};
}
