#include "mutants/finder/finder.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "mutants/finder/literals.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* ast-grep prints a match's whole lines with it, so a minified file would cost gigabytes. */
enum { LARGEST_SOURCE_KIB = 256, LONGEST_LINE = 2000 };

bool finder_accepts(const struct source_file *source, struct error *error)
{
    const char *text = buffer_text(&source->text);
    if (source->text.size > (size_t)LARGEST_SOURCE_KIB << 10)
        return error_set(error, "%s is larger than the limit of %d KiB", source->name,
                         LARGEST_SOURCE_KIB);
    if (strlen(text) != source->text.size)
        return error_set(error, "%s holds a NUL byte. If it is in UTF-16, save it as UTF-8.",
                         source->name);
    for (size_t at = 0, size; at < source->text.size; at += size + 1) {
        size = strcspn(text + at, "\n");
        if (size > LONGEST_LINE)
            return error_set(error,
                             "%s:%ld: the line is longer than the limit of %d bytes. If the file "
                             "is minified or generated, mutate what it was made from.",
                             source->name, edit_line_at(&source->text, at), LONGEST_LINE);
    }
    return ast_grep_is_installed(error);
}

/* The form with the text of each $NAME that the rule bound, and of the match as $IT. */
static char *fill_in(const char *form, const struct match *match, const char *text)
{
    struct buffer filled = {0};
    while (*form) {
        size_t size = *form == '$' ? strspn(form + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") : 0;
        char *name = text_format("%.*s", (int)size, form + 1);
        struct extent extent = match->extent;
        if (text_is(name, "IT") || match_capture(match, name, &extent))
            buffer_add(&filled, text + extent.start, extent.end - extent.start);
        else
            buffer_add(&filled, form, size + 1);
        form += size + 1;
        free(name);
    }
    return buffer_take(&filled);
}

/* An item of a list goes with the comma after it, or else with the one before it. */
static struct extent with_comma(const char *code, struct extent item)
{
    size_t end = item.end + strspn(code + item.end, " \t\r\n"), start = item.start;
    if (code[end] == ',')
        return (struct extent){start, end + 1 + strspn(code + end + 1, " ")};
    while (start && isspace((unsigned char)code[start - 1]))
        start--;
    return start && code[start - 1] == ',' ? (struct extent){start - 1, item.end} : item;
}

/* Puts the site's text before the earlier statement, and that in its place. The caller frees. */
static char *move_before(struct found_site *site, struct extent earlier, const char *text)
{
    struct extent own = site->extent;
    struct buffer moved = {0};
    buffer_add(&moved, text + own.start, own.end - own.start);
    buffer_add(&moved, text + earlier.end, own.start - earlier.end);
    buffer_add(&moved, text + earlier.start, earlier.end - earlier.start);
    site->extent.start = earlier.start;
    return buffer_take(&moved);
}

/* Completes the site, and gives its replacement for the caller to free. NULL if it has none. */
static char *make_change(struct found_site *site, const struct outline *outline,
                         const json_t *rules, const json_t *entry, const struct match *match)
{
    const char *text = buffer_text(outline->text);
    struct extent earlier;
    if (match_capture(match, member_text(entry, "goes_before"), &earlier))
        return move_before(site, earlier, text);
    if (member_is(entry, "removes", "item")) {
        site->extent = with_comma(outline->code, site->extent);
        return text_copy("");
    }
    const json_t *change = rules_change_of(rules, entry);
    if (json_is_object(change))
        change =
            member_named(change, text + site->extent.start, site->extent.end - site->extent.start);
    const char *form = json_string_value(change);
    site->change = member_text_or(entry, "form", form);
    return form ? fill_in(form, match, text) : NULL;
}

static void apply_operator(struct outline *outline, const json_t *rules, const struct match *match)
{
    const json_t *entry =
        json_array_get(json_object_get(rules, "operators"), match->role - ROLE_OPERATOR);
    struct found_site site = {.operator_name = member_text(entry, "name"),
                              .extent = match->extent,
                              .change = "",
                              .does = member_text(entry, "does")};
    struct extent last;
    match_capture(match, member_text(entry, "at"), &site.extent);
    if (match_capture(match, member_text(entry, "through"), &last))
        site.extent.end = last.end;
    site.term = site.changed = site.extent;
    match_capture(match, member_text(entry, "about"), &site.term);
    char *replacement = make_change(&site, outline, rules, entry, match);
    site.replacement = replacement;
    if (replacement)
        outline_add_site(outline, &site);
    free(replacement);
}

static bool find_sites(struct source_file *source, const json_t *rules, const struct list *matches,
                       struct error *error)
{
    struct outline outline;
    outline_init(&outline, &source->text, matches);
    const struct list *mistakes = &outline.parts[ROLE_MISTAKE];
    if (mistakes->count) {
        const struct match *first = mistakes->items[0];
        struct extent place = first->extent;
        match_capture(first, "PLACE", &place);
        error_set(error, "%s:%ld: ast-grep cannot parse this as %s", source->name,
                  edit_line_at(&source->text, place.start), language_name(source->language));
    } else {
        literals_add_sites(&outline);
        list_foreach (const struct match, match, matches)
            if (match->role >= ROLE_OPERATOR)
                apply_operator(&outline, rules, match);
        source->parsed = json_incref(outline.functions);
    }
    outline_release(&outline);
    return source->parsed != NULL;
}

bool finder_parse(const struct list *sources, enum language language, struct error *error)
{
    struct list own = {0};
    list_foreach (struct source_file, source, sources)
        if (source->language == language)
            list_append(&own, source);
    if (!own.count)
        return true;
    json_auto_t *rules = rules_load(language);
    struct list *matches = allocate(own.count * sizeof *matches);
    bool parsed = ast_grep_scan(&own, rules, matches, error);
    for (size_t i = 0; i < own.count; i++) {
        parsed = parsed && find_sites(own.items[i], rules, &matches[i], error);
        list_release(&matches[i], match_free);
    }
    free(matches);
    list_release(&own, NULL);
    return parsed;
}
