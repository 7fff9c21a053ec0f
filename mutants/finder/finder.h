/* Finds where sources can be mutated, in every language but C. */
#ifndef IDEMRIG_MUTANTS_FINDER_FINDER_H
#define IDEMRIG_MUTANTS_FINDER_FINDER_H

#include "mutants/generate.h"

/* Whether the source is text that the finder can take, and ast-grep is installed. */
bool finder_accepts(const struct source_file *source, struct error *error);

/* Sets `parsed` in those of `sources` that are of this language. Fails if one does not parse. */
bool finder_parse(const struct list *sources, enum language language, struct error *error);

#endif
