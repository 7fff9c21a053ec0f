#include "runner/init/write_fields.h"

#include "harness/base/json.h"
#include "harness/base/json_exact.h"
#include "harness/base/memory.h"
#include "harness/base/text.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_IN_TEXT = 200 };

/* In each, the first group is a name and the second its value. */
#define PAIR "([^=&? ]+)=([^& ]*)"
#define ELEMENT "<([^/<>?! ]+)[^<>]*>([^<>]*[^<>[:space:]])[[:space:]]*</"
#define MEMBER "\"([^\"]+)\"[[:space:]]*:[[:space:]]*\"(([^\"\\\\]|\\\\.)*)\""

static struct write_field *add_field(struct list *fields, const char *pointer)
{
    struct write_field *field = allocate(sizeof *field);
    field->pointer = text_copy(pointer);
    field->is_text = true;
    list_append(fields, field);
    return field;
}

/* An item of a list has the list's name, and the text of a file has its field's. */
static void list_tree(struct list *fields, json_t *value, const char *pointer, const char *name,
                      bool is_member)
{
    if (json_is_string(value) || json_is_number(value)) {
        struct write_field *field = add_field(fields, pointer);
        field->name = text_copy(name);
        field->value = json_to_text(value);
        field->is_text = json_is_string(value);
        field->is_member = is_member;
    }
    bool is_file = text_starts(pointer, "/form/");
    const char *member;
    size_t index;
    json_t *part;
    json_object_foreach (json_large_number(value) ? NULL : value, member, part) {
        char *below = pointer_join(pointer, member);
        if (!is_file || text_is(member, "text"))
            list_tree(fields, part, below, is_file ? name : member, is_member && !is_file);
        free(below);
    }
    json_array_foreach (value, index, part) {
        char *below = text_format("%s/%zu", pointer, index);
        list_tree(fields, part, below, name, false);
        free(below);
    }
}

static char *matched(const char *text, regmatch_t match)
{
    return text_format("%.*s", (int)(match.rm_eo - match.rm_so), text + match.rm_so);
}

static void list_text(struct list *fields, const char *text, size_t from, const char *pointer,
                      const char *pattern)
{
    regex_t compiled;
    regmatch_t groups[3];
    if (regcomp(&compiled, pattern, REG_EXTENDED) != 0)
        return;
    for (size_t count = 0;
         count < MOST_IN_TEXT && regexec(&compiled, text + from, COUNT_OF(groups), groups, 0) == 0;
         count++) {
        struct write_field *field = add_field(fields, pointer);
        field->name = matched(text + from, groups[1]);
        field->value = matched(text + from, groups[2]);
        field->offset = from + (size_t)groups[2].rm_so;
        from += (size_t)groups[0].rm_eo;
    }
    regfree(&compiled);
}

static void list_raw_body(struct list *fields, const char *body)
{
    const char *start = body + strspn(body, " \t\r\n");
    bool is_json = *start == '[' || (*start == '{' && start[1] != '{');
    if (*start == '<' || is_json)
        list_text(fields, body, 0, "/body", is_json ? MEMBER : ELEMENT);
    else if (strchr(body, '=') && !strpbrk(body, " \n"))
        list_text(fields, body, 0, "/body", PAIR);
}

static void field_free(void *item)
{
    struct write_field *field = item;
    free(field->name);
    free(field->value);
    free(field->pointer);
    free(field);
}

static struct list list_where(const json_t *write, bool (*is_wanted)(const struct write_field *))
{
    static const char *const trees[] = {"/headers", "/json", "/form"};
    struct list fields = {0};
    for (size_t i = 0; i < COUNT_OF(trees); i++)
        list_tree(&fields, json_at(write, trees[i]), trees[i], "", true);
    list_raw_body(&fields, member_text_or(write, "body", ""));
    const char *line = member_text(write, "request");
    list_text(&fields, line, strcspn(line, "?"), "/request", PAIR);
    struct list wanted = {0};
    list_foreach (struct write_field, field, &fields) {
        if (is_wanted(field))
            list_append(&wanted, field);
        else
            field_free(field);
    }
    list_release(&fields, NULL);
    return wanted;
}

static bool is_text(const struct write_field *field)
{
    return field->is_text;
}

static bool is_number(const struct write_field *field)
{
    json_auto_t *value = json_loads(field->value, JSON_DECODE_ANY, NULL);
    return json_is_number(value) && !text_starts(field->pointer, "/headers/");
}

struct list write_fields_list(const json_t *write)
{
    return list_where(write, is_text);
}

struct list write_numbers_list(const json_t *write)
{
    return list_where(write, is_number);
}

void write_fields_release(struct list *fields)
{
    list_release(fields, field_free);
}

void write_field_replace(json_t *write, const struct write_field *field, const char *text)
{
    const char *whole =
        field->is_text ? json_string_value(json_at(write, field->pointer)) : field->value;
    json_put_at(write, field->pointer,
                json_sprintf("%.*s%s%s", (int)field->offset, whole, text,
                             whole + field->offset + strlen(field->value)));
}
