#include "harness/base/list.h"

#include "harness/base/memory.h"

#include <stdlib.h>
#include <string.h>

void list_append(struct list *list, void *item)
{
    if (list->count == list->capacity) {
        list->capacity = list->capacity ? list->capacity * 2 : 8;
        list->items = must(reallocarray(list->items, list->capacity, sizeof(void *)));
    }
    list->items[list->count++] = item;
}

void list_remove(struct list *list, const void *item)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i] == item) {
            list->count--;
            memmove(&list->items[i], &list->items[i + 1], (list->count - i) * sizeof(void *));
            return;
        }
    }
}

void *list_last(const struct list *list)
{
    return list->count ? list->items[list->count - 1] : NULL;
}

void list_release(struct list *list, void (*free_item)(void *))
{
    for (size_t i = 0; free_item && i < list->count; i++)
        free_item(list->items[i]);
    free(list->items);
    *list = (struct list){0};
}
