/* What instruments a copy of a C project: the files of mutants/instrument, set up in a folder. */
#ifndef IDEMRIG_MUTANTS_TOOLCHAIN_H
#define IDEMRIG_MUTANTS_TOOLCHAIN_H

#include "harness/base/error.h"
#include "harness/base/list.h"

/* `tools` is an existing, empty folder. */
bool toolchain_install(const char *tools, struct error *error);

/* From now on, this process's children compile through the tools. Call it at most once. */
void toolchain_enter(const char *tools, bool with_coverage);

/*
 * Adds the flags that decide how `source` parses, as the build with coverage gave them, for the
 * caller to free. A file that is only included gets those of another. False if nothing was
 * compiled.
 */
bool toolchain_flags(const char *tools, const char *source, struct list *flags);

#endif
