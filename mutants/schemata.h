/*
 * Mutant schemata: many mutants in one source file, so that one build serves them all. The
 * statement around a mutant is repeated with the change, and a switch (instrument/switch.c) picks
 * one copy. Where a statement cannot be repeated alone (sites/pieces.h), a larger piece is, up to
 * the function's whole body. Each copy is just the edited text, so any edit works, within a macro's
 * arguments too, and behaves as it would if it were built alone.
 */
#ifndef IDEMRIG_MUTANTS_SCHEMATA_H
#define IDEMRIG_MUTANTS_SCHEMATA_H

#include "mutants/generate.h"

/*
 * Adds to `text` the source with the mutants of those `sites` that lie in it. With `tagged`, a
 * compiler's errors name the mutant in place of the file, and so does __FILE__.
 */
void schemata_write(const struct source_file *source, const struct list *sites, bool tagged,
                    struct buffer *text);

/* The line of a tagged build's `log` that blames the site's mutant, or NULL. The caller frees. */
char *schemata_find_error(const struct site *site, const char *log);

#endif
