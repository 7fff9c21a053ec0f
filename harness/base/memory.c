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
