/* The calls that led to a step, as far as they lie in the project's own native code. */
#ifndef IDEMRIG_SOURCES_FRAMES_H
#define IDEMRIG_SOURCES_FRAMES_H

#include <stddef.h>

/* A line of the project's sources. Its texts are interned. */
struct frame {
    const char *file; /* relative to the project; NULL if there is no such line */
    int line;
    const char *function; /* or NULL */
};

enum { MOST_FRAMES = 24 };

/* The innermost first. Zeroed, there are none. */
struct frames {
    struct frame at[MOST_FRAMES];
    size_t count;
};

/*
 * Unwinds a stack that stack_save has copied. Debug information is read only from the programs
 * themselves, and is never fetched. `stack` may be NULL.
 */
struct frames frames_unwind(const char *stack, const char *project);

/*
 * How many of the innermost frames are a wrapper's, such as a `db_run` that every query goes
 * through. They tell nothing of this step, and are known by being in `other`, the frames of a step
 * that does something else.
 */
size_t frames_count_wrappers(const struct frames *frames, const struct frames *other);

#endif
