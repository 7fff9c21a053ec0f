/* The files, tables and Redis keys of a running world, each with an effect that reads it. */
#ifndef IDEMRIG_RUNNER_INIT_STORE_PLACES_H
#define IDEMRIG_RUNNER_INIT_STORE_PLACES_H

#include "harness/base/list.h"
#include "runner/init/sandbox.h"

struct place {
    char *name;     /* of the file, table or key */
    json_t *effect; /* as it is typed in a target */
    json_t *rows;   /* for a table, an effect that prints how many rows it has; otherwise NULL */

    /*
     * For a file or a key, of which each write may have its own: the command that reads all whose
     * names fit a glob is these two with the glob between. NULL for a table.
     */
    char *before_glob;
    const char *after_glob;
};

/*
 * Lists, as struct place, the files in {{dir}} that hold either of `sought`, the tables
 * of those that are SQLite's, and the tables and lasting keys of the `services` that are presets.
 * `unread` gets a line for each store that could not be looked into.
 */
struct list store_places_list(struct sandbox *sandbox, json_t *services,
                              const char *const sought[2], struct buffer *unread);

/* The place that holds two which differ only in their names, and their like; or NULL. */
struct place *place_merge(const struct place *one, const struct place *other);

/* Has the type that list_release takes. */
void place_free(void *item);

#endif
