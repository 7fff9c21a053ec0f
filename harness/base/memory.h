/* Allocation that cannot fail: running out of memory ends the process with a message. */
#ifndef IDEMRIG_BASE_MEMORY_H
#define IDEMRIG_BASE_MEMORY_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Returns `pointer`, or ends the process if an allocation gave NULL. */
void *must(void *pointer) __attribute__((returns_nonnull));

/* Zeroed memory. The caller frees. */
void *allocate(size_t size) __attribute__((returns_nonnull, malloc));

/* Grows an array of `count` items, NULL at first, that only this function has allocated. Its room
 * is always a power of two, so the count alone tells when it is full. */
void *room_for_one_more(void *items, size_t count, size_t item_size);

#endif
