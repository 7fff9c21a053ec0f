/*
 * Finds out whether a server keeps its data in shared memory: a mapped file, /dev/shm, or anonymous
 * memory that its workers share. A change there is not a step, so no fault can be put between two.
 *
 *     struct mappings *mappings = mappings_new();
 *     for each of three plain writes, all to one instance and each under a new key:
 *         mappings_note_before(mappings, instance->tree);
 *         send the write, and let the world settle
 *         mappings_note_after(mappings, instance->tree, key, marker);
 *     const char *store = mappings_find_store(mappings, &written_files);
 *
 * Two writes are enough, but a third makes it much less likely that chance changes to a runtime's
 * own statistics pass for a store. With no shared memory, a note costs one read of /proc a process.
 */
#ifndef IDEMRIG_WORLD_MAPPINGS_H
#define IDEMRIG_WORLD_MAPPINGS_H

#include "harness/base/list.h"
#include "harness/supervisor/supervisor.h"

struct mappings;

struct mappings *mappings_new(void);
void mappings_free(struct mappings *mappings);

/* Notes nothing if `tree` is NULL, as an attached server's is, or if it is not traced. */
void mappings_note_before(struct mappings *mappings, const struct process_tree *tree);

/* `key` is without the quotes of its header. It and `marker` are copied, and either may be NULL. */
void mappings_note_after(struct mappings *mappings, const struct process_tree *tree,
                         const char *key, const char *marker);

/*
 * The path of a store that is written through memory, or "anonymous shared memory"; NULL if there
 * is none, or fewer than two writes were noted. The text lasts until mappings_free.
 *
 * Memory is a store if it still holds the key or the marker of every write, or if every write left
 * something like a hash in a place that was blank. Counters, clocks, addresses and the page numbers
 * of an index are not like a hash.
 *
 * `written_files` has the paths (char *) to which the writes made a STEP_WRITE. A mapping only
 * mirrors those changes, so such a file is never named. Leave out files that were merely created,
 * truncated, locked or synced, as a mapped store is too.
 */
const char *mappings_find_store(const struct mappings *mappings, const struct list *written_files);

#endif
