/* What running mutants takes in each language but C, from fixtures/operators/runtimes.yaml. */
#ifndef IDEMRIG_MUTANTS_RUNTIME_H
#define IDEMRIG_MUTANTS_RUNTIME_H

#include "mutants/language.h"

#include <jansson.h>

/* It borrows from a table that lasts as long as the process. */
struct runtime {
    /*
     * An array of words: a command that takes a file, and fails if that would not load. NULL where
     * the build shows that.
     */
    const json_t *syntax_check;

    /* See probes.h. A language with `probed_as` takes these from the one that it names. */
    const char *probe;     /* a statement, with NUMBER in it */
    const json_t *probed;  /* ast-grep's rule for the statements before which one may stand */
    const json_t *prelude; /* a `text` that probes need, and a rule for what it comes `after` */
};

struct runtime runtime_of(enum language language);

#endif
