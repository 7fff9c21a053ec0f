/* Runs a program that ends by itself, such as git or gcov, for its output. */
#ifndef IDEMRIG_MUTANTS_TOOL_H
#define IDEMRIG_MUTANTS_TOOL_H

#include "harness/base/error.h"

#include <sys/types.h>

/* Adds what it prints to `output`, unless that is NULL. On failure `error` has its complaint. */
bool tool_run(const char *folder, const char *const *arguments, struct buffer *output,
              struct error *error);

/* The same in two halves, so that several can run side by side. Each must be finished. */
struct tool {
    const char *name;
    pid_t pid;
    int failure; /* why it could not be started, or 0 */
    int printed, complained;
};

struct tool tool_start(const char *folder, const char *const *arguments);
bool tool_finish(struct tool tool, struct buffer *output, struct error *error);

bool tool_is_on_path(const char *name);

#endif
