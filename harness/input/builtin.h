/* The scenarios, profiles and schemas under fixtures/, compiled in so that none need installing. */
#ifndef IDEMRIG_INPUT_BUILTIN_H
#define IDEMRIG_INPUT_BUILTIN_H

#include <stddef.h>

struct builtin {
    const char *path; /* below fixtures/, such as "scenarios/core/replay.yaml" */
    const char *text;
    size_t size;
};

/* Sorted by path, and ended by an entry whose path is NULL. */
extern const struct builtin builtins[];

/* NULL when there is no such file. */
const struct builtin *builtin_find(const char *path);

#endif
