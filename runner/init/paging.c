#include "runner/init/paging.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "runner/openapi/nouns.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST_NEXT = 3 };

/* The first query parameter with one of these names, which NULL ends. */
static const struct slot *find_parameter(const struct sample *sample, const char *const names[])
{
    for (; *names; names++)
        list_foreach (const struct slot, slot, &sample->slots)
            if (text_starts(slot->pointer, "/query/") && names_match(slot->name, *names))
                return slot;
    return NULL;
}

const struct slot *paging_size(const struct sample *sample)
{
    static const char *const names[] = {"limit",      "page_size", "per_page", "max_results",
                                        "page_limit", "size",      "count",    "top",
                                        "take",       "first",     NULL};
    return find_parameter(sample, names);
}

/* The pointer of a member such as `next`, `links/next/href` or `next_cursor`. The caller frees. */
static char *find_next(const json_t *value, const char *pointer, int depth)
{
    const char *name;
    json_t *part;
    json_object_foreach ((json_t *)value, name, part) {
        char *below = pointer_join(pointer, name);
        bool is_named = (strcasestr(below, "next") || name_ends_in(name, "cursor")) &&
                        !strcasestr(name, "prev");
        if (is_named && (json_is_string(part) || json_is_integer(part) || json_is_null(part)))
            return below;
        char *found = depth < DEEPEST_NEXT ? find_next(part, below, depth + 1) : NULL;
        free(below);
        if (found)
            return found;
    }
    return NULL;
}

static json_t *by_cursor(const char *pointer, const struct slot *parameter)
{
    return parameter ? json_pack("{ssss}", "cursor", pointer, "query", parameter->name) : NULL;
}

json_t *paging_next(const struct sample *sample, const struct sandbox_answer *page)
{
    if (page->links_next)
        return json_pack("{ss}", "header", "Link");
    char *pointer = find_next(page->body, "", 0);
    if (!pointer)
        return NULL;
    const json_t *value = json_at(page->body, pointer);
    const char *text = json_string_value(value);
    const char *name = strrchr(pointer, '/') + 1;
    /* `next_page` goes to `page`, and `nextPageToken` to `pageToken`. */
    const char *const names[] = {strncasecmp(name, "next", 4) == 0 ? name + 4 : name,
                                 name,
                                 "cursor",
                                 "page_token",
                                 "after",
                                 "starting_after",
                                 "marker",
                                 "token",
                                 NULL};
    bool is_link = text_starts(text, "/") || text_starts(text, "?") || text_starts(text, "http");
    json_t *next = is_link ? NULL : by_cursor(pointer, find_parameter(sample, names));
    if (!next && (is_link || json_is_null(value)))
        next = json_string(pointer);
    free(pointer);
    return next;
}

json_t *paging_after_last(const struct sample *sample, const struct sandbox_answer *page,
                          const char *list, json_int_t size)
{
    static const char *const names[] = {"starting_after", "after", "after_id", "since_id", NULL};
    char *first = text_format("%s/0/id", list);
    char *last = text_format("%s/%lld/id", list, size - 1);
    json_t *next = size > 0 && json_at(page->body, first)
                       ? by_cursor(last, find_parameter(sample, names))
                       : NULL;
    free(first);
    free(last);
    return next;
}
