#include "mutants/finder/outline.h"

#include "harness/base/json.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The index of the innermost of `parts` that holds the extent, or their count. */
static size_t find_innermost(const struct list *parts, struct extent extent)
{
    size_t found = parts->count;
    for (size_t at = 0; at < parts->count; at++) {
        const struct match *part = parts->items[at];
        if (part->extent.start > extent.start)
            break;
        if (extent_holds(part->extent, extent))
            found = at;
    }
    return found;
}

/* The function, among those that have been added, whose own code the extent is. */
static json_t *function_around(const struct outline *outline, struct extent extent)
{
    for (size_t at = json_array_size(outline->functions) - 1; at; at--) {
        const struct match *function = outline->parts[ROLE_FUNCTION].items[at - 1];
        if (extent_holds(function->extent, extent))
            return json_array_get(outline->functions, at);
    }
    return json_array_get(outline->functions, 0);
}

/* A new string. It is part of an id, so it holds no colon, and nothing that a glob would expand. */
static json_t *name_of(const struct outline *outline, const struct match *function)
{
    struct buffer name = {0};
    struct extent written = {0};
    match_capture(function, "NAME", &written);
    for (const char *at = outline->code + written.start; at < outline->code + written.end; at++)
        if (isalnum((unsigned char)*at) || *at == '_' || *at & 0x80)
            buffer_add(&name, at, 1);
    const json_t *outer = function_around(outline, function->extent);
    json_t *result = name.size                         ? json_from_bytes(name.data, name.size)
                     : member_flag(outer, "top_level") ? json_string("anonymous")
                                                       : json_string(member_text(outer, "name"));
    buffer_release(&name);
    return result;
}

static json_t *new_function(json_t *name, struct extent extent, bool is_top_level)
{
    return json_pack("{s:o, s:I, s:I, s:b, s:[]}", "name", name, "start", (json_int_t)extent.start,
                     "end", (json_int_t)extent.end, "top_level", is_top_level, "sites");
}

void outline_init(struct outline *outline, const struct buffer *text, const struct list *matches)
{
    *outline = (struct outline){
        .text = text, .code = text_copy(buffer_text(text)), .functions = json_array()};
    list_foreach (struct match, match, matches) {
        if (match->role < ROLE_OPERATOR)
            list_append(&outline->parts[match->role], match);
        /* The body of `if (a) return;` is a block too, whether or not it has braces. */
        if (match->role == ROLE_STATEMENT)
            list_append(&outline->parts[ROLE_BLOCK], match);
    }
    list_foreach (const struct match, comment, &outline->parts[ROLE_COMMENT])
        memset(outline->code + comment->extent.start, ' ',
               comment->extent.end - comment->extent.start);
    json_array_append_new(outline->functions, new_function(json_string("top-level"),
                                                           (struct extent){0, text->size}, true));
    list_foreach (const struct match, function, &outline->parts[ROLE_FUNCTION])
        json_array_append_new(outline->functions,
                              new_function(name_of(outline, function), function->extent, false));
}

void outline_release(struct outline *outline)
{
    for (size_t role = 0; role < ROLE_OPERATOR; role++)
        list_release(&outline->parts[role], NULL);
    json_decref(outline->functions);
    free(outline->code);
}

/* In Python a block of one statement has that statement's extent, and is not within it. */
static bool has_block(struct extent outer, const struct match *block)
{
    return block->extent.start > outer.start && extent_holds(outer, block->extent);
}

/* The statement around the extent, from the end of the block before it to the start of the next. */
static struct extent statement_around(const struct outline *outline, struct extent extent)
{
    const struct list *statements = &outline->parts[ROLE_STATEMENT];
    size_t index = find_innermost(statements, extent);
    if (index == statements->count)
        return extent;
    struct extent statement = ((const struct match *)statements->items[index])->extent;
    list_foreach (const struct match, block, &outline->parts[ROLE_BLOCK]) {
        if (!has_block(statement, block))
            continue;
        if (block->extent.end <= extent.start)
            statement.start = block->extent.end;
        else if (block->extent.start >= extent.end)
            statement.end = block->extent.start;
    }
    while (statement.start < extent.start && isspace((unsigned char)outline->code[statement.start]))
        statement.start++;
    while (statement.end > extent.end && isspace((unsigned char)outline->code[statement.end - 1]))
        statement.end--;
    return statement;
}

/* Adds a line with the text, less all that a formatter may add, take away or exchange. */
static void add_essence(struct buffer *essence, const char *text, size_t start, size_t end)
{
    for (size_t at = start; at < end; at++)
        if (!isspace((unsigned char)text[at]) && !strchr("'\"`,;()\\", text[at]))
            buffer_add(essence, text + at, 1);
    buffer_printf(essence, "\n");
}

/*
 * What the mutant's id rests on, as a new string: the change, and the code around it. A block
 * within the replaced text is left out, so that the id outlasts edits in that block.
 */
static json_t *identity_of(const struct outline *outline, const struct found_site *site,
                           struct extent statement)
{
    struct buffer essence = {0};
    add_essence(&essence, site->change, 0, strlen(site->change));
    add_essence(&essence, outline->code, statement.start, site->changed.start);
    size_t done = site->changed.start;
    list_foreach (const struct match, block, &outline->parts[ROLE_BLOCK]) {
        if (has_block((struct extent){done, site->changed.end}, block)) {
            add_essence(&essence, outline->code, done, block->extent.start);
            done = block->extent.end;
        }
    }
    add_essence(&essence, outline->code, done, site->changed.end);
    add_essence(&essence, outline->code, site->changed.end, statement.end);
    json_t *identity = json_from_bytes(essence.data, essence.size);
    buffer_release(&essence);
    return identity;
}

void outline_add_site(struct outline *outline, const struct found_site *site)
{
    const struct list *noise = &outline->parts[ROLE_NOISE];
    struct extent extent = site->extent;
    bool changes = strlen(site->replacement) != extent.end - extent.start ||
                   !text_starts(buffer_text(outline->text) + extent.start, site->replacement);
    if (!changes || find_innermost(noise, site->term) < noise->count)
        return;
    struct extent statement = statement_around(outline, site->changed);
    json_array_append_new(
        json_object_get(function_around(outline, site->changed), "sites"),
        json_pack(
            "{s:s, s:I, s:I, s:I, s:I, s:o, s:o, s:o, s:s*}", "operator", site->operator_name,
            "start", (json_int_t)extent.start, "end", (json_int_t)extent.end, "from",
            (json_int_t)statement.start, "to", (json_int_t)statement.end, "replacement",
            json_stringn_nocheck(site->replacement, strlen(site->replacement)), "identity",
            identity_of(outline, site, statement), "term",
            json_from_bytes(outline->code + site->term.start, site->term.end - site->term.start),
            "does", site->does));
}
