/* The files that a target names, which may lie outside its folder or in one that is left out. */
#ifndef IDEMRIG_RUNNER_WATCH_INPUTS_H
#define IDEMRIG_RUNNER_WATCH_INPUTS_H

#include "harness/base/record.h"
#include "harness/input/target.h"

/* Each is an array of paths, absolute unless noted, which need not exist; or NULL if not known. */
struct inputs {
    const json_t *documents;  /* the target, its profiles, and its scenarios or their folders */
    const json_t *programs;   /* the files that its commands name */
    const json_t *binaries;   /* those of them that were compiled, as the commands spell them */
    const json_t *sources;    /* `mutate.sources`, which are globs */
    const json_t *folders;    /* more to watch, as its own folder is */
    const json_t *may_change; /* which the run writes */
};

extern const struct field inputs_fields[];

/*
 * Those as a new object. `loaded` lists the files that were read to load the target, which is NULL
 * if that failed.
 */
json_t *inputs_list(const struct target *target, const json_t *loaded);

/* `path` from `folder`, or for NULL from the working folder, without links. The caller frees. */
char *inputs_locate(const char *folder, const char *path);

#endif
