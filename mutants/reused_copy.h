/*
 * A copy of a built tree in which tests run for one mutant after another. The kernel reports what
 * each run changes, and only that is put back, so the size of the tree costs nothing for each run.
 */
#ifndef IDEMRIG_MUTANTS_REUSED_COPY_H
#define IDEMRIG_MUTANTS_REUSED_COPY_H

#include "mutants/tree.h"

struct reused_copy;

/*
 * Makes the copy, whose `to` must lie within the folder `home`. All of `home` is watched, and may
 * hold other folders, but no other files. NULL on failure.
 */
struct reused_copy *reused_copy_new(const char *home, struct tree_copy tree, struct error *error);

/* Leaves the files where they are. Takes NULL. */
void reused_copy_free(struct reused_copy *copy);

/*
 * Undoes all changes within `home`, where nothing may be running. Sets `*replaced` if that took
 * more than removing what was new, so that whatever holds a file open may hold a stale one.
 */
bool reused_copy_restore(struct reused_copy *copy, bool *replaced, struct error *error);

#endif
