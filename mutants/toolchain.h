/* What instruments a copy of a C project: the files of mutants/instrument, set up in a folder. */
#ifndef IDEMRIG_MUTANTS_TOOLCHAIN_H
#define IDEMRIG_MUTANTS_TOOLCHAIN_H

#include "harness/base/error.h"
#include "harness/base/list.h"
#include "harness/input/target.h"

/* `tools` is an existing, empty folder. */
bool toolchain_install(const char *tools, struct error *error);

/* From now on, this process's children compile through the tools. Call it at most once. */
void toolchain_enter(const char *tools, bool with_coverage);

/* Other runtimes than C's reserve much memory that they never touch, and that counts too. */
enum { USUAL_MEMORY_MB = 1024, RUNTIME_MEMORY_MB = 8192 };

/* The target's `mutate.memory_mb`, or else `usual`. */
json_int_t toolchain_memory_mb(const struct target *target, json_int_t usual);

/*
 * From now on, instrumented programs that this process starts keep to the target's limits, and
 * create the file `crash_mark` if they crash.
 */
void toolchain_set_limits(const struct target *target, const char *crash_mark);

/*
 * Adds the flags that decide how `source` parses, as the build with coverage gave them, for the
 * caller to free. A file that is only included gets those of another. False if nothing was
 * compiled.
 */
bool toolchain_flags(const char *tools, const char *source, struct list *flags);

#endif
