#include "harness/base/memory.h"

#include <stdio.h>
#include <stdlib.h>

void *must(void *pointer)
{
    if (!pointer) {
        fputs("idemrig: out of memory\n", stderr);
        abort();
    }
    return pointer;
}

void *allocate(size_t size)
{
    return must(calloc(1, size ? size : 1));
}

void *room_for_one_more(void *items, size_t count, size_t item_size)
{
    if (count & (count - 1))
        return items;
    return must(realloc(items, (count ? 2 * count : 1) * item_size));
}
