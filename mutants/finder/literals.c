#include "mutants/finder/literals.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "mutants/strings.h"

#include <stdlib.h>
#include <string.h>

/* A comment of SQL or Lua runs from `-- ` to the end of its line, or of its piece. */
static void mark_comments(char *view)
{
    bool quoted = false;
    for (char *at = view; *at; at++) {
        quoted ^= *at == '\'';
        if (!quoted && text_starts(at, "-- "))
            memset(at, MARK_GAP, (size_t)(strchrnul(at, MARK_GAP) - at));
    }
}

/* The view is of `text` from `offset`. */
static void mark_hole(char *view, const char *text, size_t offset, const struct match *hole)
{
    struct extent extent = hole->extent;
    bool is_added = match_capture(hole, "OPERAND", &extent);
    /* PHP's grammar leaves the braces of `{$key}` out of it. */
    if (!is_added && text_starts(text + extent.start - 1, "{$") && text[extent.end] == '}')
        extent = (struct extent){extent.start - 1, extent.end + 1};
    memset(view + (extent.start - offset), is_added ? MARK_ADDED : MARK_INSERTED,
           extent.end - extent.start);
}

/* The view (strings.h) of the string with this extent. The caller frees. */
static char *view_of(const struct outline *outline, struct extent string)
{
    size_t size = string.end - string.start;
    char *view = allocate(size + 1);
    memset(view, MARK_GAP, size);
    list_foreach (const struct match, content, &outline->parts[ROLE_CONTENT])
        if (extent_holds(string, content->extent))
            memcpy(view + (content->extent.start - string.start),
                   outline->text->data + content->extent.start,
                   content->extent.end - content->extent.start);
    strings_mark_blanks(view, size);
    /* From the last, so that a hole covers those within it. */
    const struct list *holes = &outline->parts[ROLE_HOLE];
    for (size_t at = holes->count; at--;)
        if (extent_holds(string, ((const struct match *)holes->items[at])->extent))
            mark_hole(view, outline->text->data, string.start, holes->items[at]);
    mark_comments(view);
    return view;
}

void literals_add_sites(struct outline *outline)
{
    list_foreach (const struct match, string, &outline->parts[ROLE_STRING]) {
        size_t offset = string->extent.start, index;
        char *view = view_of(outline, string->extent);
        json_auto_t *mutations = strings_mutations(view, outline->text->data + offset);
        const json_t *mutation;
        json_array_foreach (mutations, index, mutation) {
            struct found_site site = {
                .operator_name = member_text(mutation, "operator"),
                .extent = {offset + (size_t)member_integer(mutation, "start"),
                           offset + (size_t)member_integer(mutation, "end")},
                .replacement = member_text(mutation, "replacement"),
                .change = member_text(mutation, "replacement"),
                .does = member_flag(mutation, "removes") ? "is removed" : NULL,
            };
            site.term = site.changed = site.extent;
            outline_add_site(outline, &site);
        }
        free(view);
    }
}
