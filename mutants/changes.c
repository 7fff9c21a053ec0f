#include "mutants/changes.h"

#include "mutants/tool.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Each hunk starts with "@@ -OLD +FIRST[,COUNT] @@". */
static void add_hunks(json_t *ranges, const char *diff)
{
    for (const char *hunk = diff; (hunk = strstr(hunk + 1, "\n@@ -"));) {
        char *rest;
        json_int_t first = strtol(strchr(hunk, '+'), &rest, 10);
        json_int_t count = *rest == ',' ? strtol(rest + 1, NULL, 10) : 1;
        if (count)
            json_array_append_new(ranges, json_pack("[II]", first, first + count - 1));
    }
}

/* Pairs of first and last lines. A file that git does not know is new throughout. */
static json_t *changed_lines(const char *folder, const char *revision, const char *file,
                             struct error *error)
{
    const char *diff[] = {"git",
                          "--literal-pathspecs",
                          "diff",
                          "--unified=0",
                          "--no-color",
                          "--no-ext-diff",
                          "--text",
                          "--inter-hunk-context=0",
                          "--no-textconv",
                          "--end-of-options",
                          revision,
                          "--",
                          file,
                          NULL};
    const char *untracked[] = {"git", "--literal-pathspecs", "ls-files", "--others", "--", file,
                               NULL};
    struct buffer listing = {0};
    struct buffer hunks = {0};
    json_t *ranges = NULL;
    if (tool_run(folder, untracked, &listing, error) && tool_run(folder, diff, &hunks, error))
        ranges = listing.size ? json_pack("[[ii]]", 1, INT_MAX) : json_array();
    else
        error_set(error, "idemrig: --since %s: %s", revision, error->text);
    if (ranges && hunks.size)
        add_hunks(ranges, hunks.data);
    buffer_release(&hunks);
    buffer_release(&listing);
    return ranges;
}

static bool touches(const struct edit *edit, const json_t *ranges)
{
    size_t index;
    const json_t *range;
    json_array_foreach (ranges, index, range)
        if (edit->start.line <= json_integer_value(json_array_get(range, 1)) &&
            edit->end.line >= json_integer_value(json_array_get(range, 0)))
            return true;
    return false;
}

json_t *changes_choose(const struct list *mutants, const char *folder, const char *revision,
                       struct error *error)
{
    json_t *files = json_object();
    json_t *ids = json_array();
    bool known = true;
    for (size_t i = 0; known && i < mutants->count; i++) {
        const struct mutant *mutant = mutants->items[i];
        bool changed = false;
        for (size_t j = 0; known && j < mutant->edits.count; j++) {
            const struct edit *edit = mutant->edits.items[j];
            const char *file = edit->file;
            known =
                json_object_get(files, file) ||
                json_object_set_new(files, file, changed_lines(folder, revision, file, error)) == 0;
            changed |= touches(edit, json_object_get(files, file));
        }
        if (changed)
            json_array_append_new(ids, json_string(mutant->id));
    }
    json_decref(files);
    if (known)
        return ids;
    json_decref(ids);
    return NULL;
}
