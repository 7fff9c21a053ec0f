/* Sites within a source's strings, whose pieces ast-grep has found. */
#ifndef IDEMRIG_MUTANTS_FINDER_LITERALS_H
#define IDEMRIG_MUTANTS_FINDER_LITERALS_H

#include "mutants/finder/outline.h"

void literals_add_sites(struct outline *outline);

#endif
