/* Runs a program that ends by itself, such as git or gcov, for its output. */
#ifndef IDEMRIG_MUTANTS_TOOL_H
#define IDEMRIG_MUTANTS_TOOL_H

#include "harness/base/error.h"

/* Adds what it prints to `output`, unless that is NULL. On failure `error` has its complaint. */
bool tool_run(const char *folder, const char *const *arguments, struct buffer *output,
              struct error *error);

bool tool_is_on_path(const char *name);

#endif
