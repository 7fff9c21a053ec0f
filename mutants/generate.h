/* Mutants made from a target's sources, in any language of language.h. Offsets count bytes. */
#ifndef IDEMRIG_MUTANTS_GENERATE_H
#define IDEMRIG_MUTANTS_GENERATE_H

#include "harness/input/target.h"
#include "mutants/language.h"
#include "mutants/mutant.h"

struct source_file {
    char *name; /* relative to the target's folder */
    char *path; /* the user's file: absolute, without links */
    struct buffer text;
    enum language language;
    struct list functions; /* of struct function, in the order of their starts */
    json_t *parsed;        /* in the form of sites/main.c; functions and sites borrow from it */
};

/*
 * Outside C, functions may lie within each other. One without a name takes that of the function
 * around it, or "anonymous". Code outside all functions belongs to one called "top-level", which
 * spans the file.
 */
struct function {
    const char *name;
    size_t start, end;    /* of its body in C, and elsewhere of the whole of it */
    const json_t *labels; /* in C, the names of its goto labels */
    const json_t *pieces; /* in C, as in sites/pieces.h */
    bool is_top_level;
};

/* The place and the change of one generated mutant. */
struct site {
    const struct source_file *source;
    const struct function *function; /* the innermost; never NULL */
    size_t start, end;               /* of the text that is replaced */
    long line;                       /* of `start`; from 1 */
    /* Of the statement around it. Blocks within that statement are left out: `if (a && b)`. */
    size_t statement_start, statement_end;
    const char *replacement;
    const struct mutant *mutant;
};

/* Zeroed, it is empty. Release it on failure too. */
struct generation {
    struct list sources; /* of struct source_file */
    struct list sites;   /* of struct site */
};

/* Calls generation_add for each file of `mutate.sources`, of which there must be one. */
bool generation_open(struct generation *generation, const struct target *target,
                     const struct list *roots, struct error *error);

/*
 * Reads the source with this `name`, which is relative to the target's folder, unless it has been
 * read. Fails if it lies outside `roots` (tree.h), is too large or of an unknown language, or if
 * what its language needs is missing: a finder, and for C `mutate.build`.
 */
bool generation_add(struct generation *generation, const struct target *target, const char *name,
                    const struct list *roots, struct error *error);

bool generation_has(const struct generation *generation, enum language language);

/*
 * Adds a mutant for each site to `mutants`. The caller frees those once it no longer uses the
 * sites. C is parsed in the `copy` that was built with `tools` (toolchain.h). Other languages need
 * no build, so without C both may be NULL.
 */
bool generation_run(struct generation *generation, const char *copy, const char *tools,
                    struct list *mutants, struct error *error);
void generation_release(struct generation *generation);

/* The site of one of this generation's mutants. */
const struct site *generation_site(const struct generation *generation,
                                   const struct mutant *mutant);

/*
 * Puts the source with only this change into the empty `text`. The caller frees the edit.
 * TypeScript also gets a first line that turns its checks of types off, which the edit leaves out.
 */
struct edit *site_apply(const struct site *site, struct buffer *text);

#endif
