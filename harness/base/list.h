/* A growing array of pointers. Zeroed, it is empty. It never owns what it points to. */
#ifndef IDEMRIG_BASE_LIST_H
#define IDEMRIG_BASE_LIST_H

#include <stddef.h>

struct list {
    void **items;
    size_t count;
    size_t capacity;
};

/* Declares `item` as a `type *`. The body may append to the list but not remove from it. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `type` and `item` form a declaration. */
#define list_foreach(type, item, list)                                                             \
    for (size_t item##_at = 0, item##_go = 1; item##_go && item##_at < (list)->count; item##_at++) \
        for (type *item = (item##_go = 0, (list)->items[item##_at]); !item##_go; item##_go = 1)
/* NOLINTEND(bugprone-macro-parentheses) */

void list_append(struct list *list, void *item);

/* Removes `item` if it is there, keeping the order of the rest. */
void list_remove(struct list *list, const void *item);

/* The last item, or NULL. */
void *list_last(const struct list *list);

/* Empties the list, passing each item to `free_item` unless that is NULL. */
void list_release(struct list *list, void (*free_item)(void *));

#endif
