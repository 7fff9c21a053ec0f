#include "harness/input/node.h"

#include "harness/base/json.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct node node_root(const struct document *document, struct reading *reading)
{
    return (struct node){
        .reading = reading, .document = document, .value = document_root(document)};
}

/* A pointer too long to keep stays its parent's, where mistakes are then reported. */
static struct node descend(struct node node, const char *token, json_t *value)
{
    char *pointer = pointer_join(node.pointer, token);
    if (strlen(pointer) < sizeof node.pointer)
        memcpy(node.pointer, pointer, strlen(pointer) + 1);
    free(pointer);
    node.value = value;
    node.name = NULL;
    return node;
}

struct node node_member(struct node map, const char *name)
{
    struct node member = descend(map, name, json_object_get(map.value, name));
    member.name = name;
    return member;
}

size_t node_count(struct node list)
{
    return json_is_array(list.value) ? json_array_size(list.value) : list.value != NULL;
}

struct node node_item(struct node list, size_t index)
{
    if (!json_is_array(list.value))
        return list;
    char token[24];
    snprintf(token, sizeof token, "%zu", index);
    return descend(list, token, json_array_get(list.value, index));
}

struct node node_next(struct node map, const char *previous)
{
    void *at = previous ? json_object_iter_next(map.value, json_object_iter_at(map.value, previous))
                        : json_object_iter(map.value);
    return at ? node_member(map, json_object_iter_key(at)) : (struct node){0};
}

const char *node_text(struct node node)
{
    if (!node.value || json_is_string(node.value))
        return json_string_value(node.value);
    return document_typed(node.document, node.pointer);
}

struct node node_choice(struct node map, const char *const names[])
{
    struct node chosen = node_member(map, names[0]);
    for (size_t i = 1; names[i]; i++) {
        struct node other = node_member(map, names[i]);
        if (other.value && chosen.value)
            node_reject(other, "'%s' and '%s' cannot both be set here", chosen.name, other.name);
        else if (other.value)
            chosen = other;
    }
    return chosen;
}

void node_copy(struct node map, const char *name, json_t *into)
{
    const json_t *value = json_object_get(map.value, name);
    if (value)
        json_object_set_new(into, name, json_deep_copy(value));
}

bool node_fails_first(struct node node)
{
    bool first = !node.reading->failed;
    node.reading->failed = true;
    return first && node.reading->error;
}

void node_reject(struct node node, const char *format, ...)
{
    if (!node_fails_first(node))
        return;
    char message[sizeof node.reading->error->text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    document_reject(node.document, node.pointer, node.reading->error, "%s", message);
}
