/* Mutants made from a target's `mutate.sources`. */
#ifndef IDEMRIG_MUTANTS_GENERATE_H
#define IDEMRIG_MUTANTS_GENERATE_H

#include "harness/base/list.h"
#include "harness/input/target.h"

struct c_source {
    char *name; /* relative to the target's folder */
    char *path; /* the user's file: absolute, without links */
    struct buffer text;
    json_t *functions; /* as sites/main.c prints them */
};

struct generated {
    int number; /* what switches it on; from 1 */
    const struct c_source *source;
    const json_t *function;
    const json_t *site;
    json_t *facts; /* as a named mutant's (catalogue.h), with "operator", "function" and "diff" */
};

/* Release it on failure too. */
struct generation {
    char *finder;        /* the path of idemrig-sites */
    struct list sources; /* of struct c_source */
    struct list mutants; /* of struct generated */
};

/* Reads the sources, which must lie within `roots` (tree.h). */
bool generation_open(struct generation *generation, const struct target *target,
                     const struct list *roots, struct error *error);

/* Finds the mutants, parsing the files of the `copy` that was built with `tools` (toolchain.h). */
bool generation_run(struct generation *generation, const char *copy, const char *tools,
                    struct error *error);
void generation_release(struct generation *generation);

/* Puts the source with only this mutant's change into the empty `text`. Returns its edit. */
json_t *generated_apply(const struct generated *mutant, struct buffer *text);

/* The line of the offset that is the member `name` of a function or a site. */
long generated_line(const struct generated *mutant, const json_t *object, const char *name);

#endif
