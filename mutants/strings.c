#include "mutants/strings.h"

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "mutants/lua.h"
#include "mutants/operator_files.h"
#include "mutants/sql.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_GROUPS = 10 };

static const char marks[] = {MARK_GAP, MARK_INSERTED, MARK_ADDED, '\0'};
static const char value_marks[] = {MARK_INSERTED, MARK_ADDED, '\0'};

void strings_mark_blanks(char *view, size_t size)
{
    bool is_margin = false;
    for (size_t at = 0; at < size; at++) {
        is_margin =
            view[at] == '\n' || view[at] == '\r' || (is_margin && isblank((unsigned char)view[at]));
        if (is_margin)
            view[at] = MARK_GAP;
        else if (view[at] == '\\' && ++at < size && strchr("nrt\n\r", view[at]))
            view[at - 1] = view[at] = MARK_GAP;
    }
}

/* `form` with the text of the group in place of each \1 to \9, as a new string. */
static json_t *fill_in(const char *form, const char *view, const regmatch_t *groups)
{
    struct buffer filled = {0};
    for (; *form; form++) {
        if (*form != '\\' || !isdigit((unsigned char)form[1])) {
            buffer_add(&filled, form, 1);
            continue;
        }
        regmatch_t group = groups[*++form - '0'];
        if (group.rm_so >= 0)
            buffer_add(&filled, view + group.rm_so, (size_t)(group.rm_eo - group.rm_so));
    }
    json_t *text = json_stringn_nocheck(buffer_text(&filled), filled.size);
    buffer_release(&filled);
    return text;
}

static void add_matches(json_t *mutations, const json_t *entry, const char *view)
{
    regoff_t size = (regoff_t)strlen(view);
    regmatch_t groups[MOST_GROUPS] = {{0, size}};
    while (regexec(pattern_of(entry, "find"), view, MOST_GROUPS, groups, REG_STARTEND) == 0) {
        json_array_append_new(
            mutations, json_pack("{s:s, s:i, s:i, s:o}", "operator", member_text(entry, "name"),
                                 "start", groups[0].rm_so, "end", groups[0].rm_eo, "replacement",
                                 fill_in(member_text(entry, "becomes"), view, groups)));
        groups[0] = (regmatch_t){groups[0].rm_eo, size};
    }
}

static bool is_mark(char letter)
{
    return letter && strchr(marks, letter);
}

/*
 * Text can be put only within a piece. So a change that starts or ends at a value between pieces
 * reaches on to the nearest piece. False if there is none.
 */
static bool reach_pieces(const char *view, size_t *start, size_t *end)
{
    if (view[*start] == MARK_ADDED)
        while (*start && is_mark(view[*start - 1]))
            --*start;
    if (view[*end - 1] != MARK_ADDED)
        return *start || !is_mark(*view);
    *end += strspn(view + *end, marks);
    return view[*end] && (*start || !is_mark(*view));
}

/*
 * Adds `replacement` with the source in place of its marks, a run of them at a time. Gaps that it
 * leaves out are kept, since the pieces need their quotes. False if it leaves out a value.
 */
static bool add_written(struct buffer *text, const char *replacement, const char *view,
                        const char *written)
{
    while (*replacement || strpbrk(view, marks)) {
        size_t plain = strcspn(replacement, marks);
        buffer_add(text, replacement, plain);
        replacement += plain;
        size_t start = strcspn(view, marks), size = strspn(view + start, marks);
        if (!*replacement && strpbrk(view, value_marks))
            return false;
        buffer_add(text, written + start, size);
        replacement += strspn(replacement, marks);
        view += start + size;
        written += start + size;
    }
    return true;
}

/* Turns a mutation of the view into one of the source. False if there is no such. */
static bool translate(json_t *mutation, const char *view, const char *written)
{
    size_t start = (size_t)member_integer(mutation, "start");
    size_t end = (size_t)member_integer(mutation, "end");
    const char *replacement = member_text(mutation, "replacement");
    if (!reach_pieces(view, &start, &end))
        return false;
    char *replaced = text_format("%.*s", (int)(end - start), view + start);
    struct buffer text = {0};
    bool translated = add_written(&text, replacement, replaced, written + start);
    json_object_update_new(mutation, json_pack("{s:I, s:I, s:o, s:b}", "start", (json_int_t)start,
                                               "end", (json_int_t)end, "replacement",
                                               json_stringn_nocheck(buffer_text(&text), text.size),
                                               "removes", !*replacement));
    buffer_release(&text);
    free(replaced);
    return translated;
}

json_t *strings_mutations(const char *view, const char *written)
{
    json_t *mutations = sql_mutations(view);
    json_auto_t *of_lua = lua_mutations(view);
    json_array_extend(mutations, of_lua);
    size_t index;
    const json_t *entry;
    json_array_foreach (operator_file("strings"), index, entry)
        if (pattern_allows(entry, "within", view))
            add_matches(mutations, entry, view);
    for (size_t at = json_array_size(mutations); at--;)
        if (!translate(json_array_get(mutations, at), view, written))
            json_array_remove(mutations, at);
    return mutations;
}
