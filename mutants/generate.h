/* Mutants made from a target's `mutate.sources`. Offsets count bytes of the source. */
#ifndef IDEMRIG_MUTANTS_GENERATE_H
#define IDEMRIG_MUTANTS_GENERATE_H

#include "harness/input/target.h"
#include "mutants/mutant.h"

struct c_source {
    char *name; /* relative to the target's folder */
    char *path; /* the user's file: absolute, without links */
    struct buffer text;
    struct list functions; /* of struct c_function, in the order of the text */
    json_t *parsed;        /* what sites/main.c printed; functions and sites borrow from it */
};

struct c_function {
    const char *name;
    size_t start, end;    /* of its body */
    const json_t *labels; /* the names of its goto labels */
};

/* The place and the change of one generated mutant. */
struct site {
    const struct c_source *source;
    const struct c_function *function;
    size_t start, end;                     /* of the text that is replaced */
    size_t statement_start, statement_end; /* of the statement around it */
    const char *replacement;
    const struct mutant *mutant;
};

/* Release it on failure too. */
struct generation {
    char *finder;        /* the path of idemrig-sites */
    struct list sources; /* of struct c_source */
    struct list sites;   /* of struct site */
};

/* Reads the sources, which must lie within `roots` (tree.h). */
bool generation_open(struct generation *generation, const struct target *target,
                     const struct list *roots, struct error *error);

/*
 * Parses the files of the `copy` that was built with `tools` (toolchain.h), and adds a mutant for
 * each site to `mutants`. The caller frees those once it no longer uses the sites.
 */
bool generation_run(struct generation *generation, const char *copy, const char *tools,
                    struct list *mutants, struct error *error);
void generation_release(struct generation *generation);

/* The site of one of this generation's mutants. */
const struct site *generation_site(const struct generation *generation,
                                   const struct mutant *mutant);

/* Puts the source with only this change into the empty `text`. The caller frees the edit. */
struct edit *site_apply(const struct site *site, struct buffer *text);

#endif
