/* A target's named mutants, each checked against the files that it edits. */
#ifndef IDEMRIG_MUTANTS_CATALOGUE_H
#define IDEMRIG_MUTANTS_CATALOGUE_H

#include "harness/base/list.h"
#include "harness/input/target.h"

struct edited_file {
    char *path;             /* the user's file: absolute, without links */
    struct buffer contents; /* after all of the mutant's edits */
};

struct mutant {
    /*
     * The file's settings, with its "id" and the "source" of the first edited file as it was. Each
     * of "edits" has "file", "replace", the "location" of what it found, and the whole lines
     * "removed" and "added".
     */
    json_t *facts;
    struct list files; /* of struct edited_file */
};

/*
 * Adds every mutant to `mutants`, by name. Edits must stay within `roots` (tree.h), and ids must be
 * among `scenarios`. Release the list with catalogue_release, on failure too.
 */
bool catalogue_load(const struct target *target, const struct list *roots, const json_t *scenarios,
                    struct list *mutants, struct error *error);
void catalogue_release(struct list *mutants);

#endif
