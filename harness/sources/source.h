/* The line of the user's sources that takes a step. */
#ifndef IDEMRIG_SOURCES_SOURCE_H
#define IDEMRIG_SOURCES_SOURCE_H

#include <jansson.h>

/* What a step leaves to find it by. Each is interned, or NULL. */
struct clues {
    const char *stack; /* a file of stack_save's */
    const char *code;  /* see code_search.h */
};

/*
 * The `source` of docs/results.md as a new object, or NULL. `landmarks` are the stacks of steps
 * that do other things, such as the claim and the write, by which wrappers are known; any may be
 * NULL.
 */
json_t *source_find(const char *project, struct clues clues, const char *const landmarks[2]);

#endif
