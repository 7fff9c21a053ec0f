/*
 * What a power cut would do to a world's folder. The disk is shown each step before it happens, and
 * keeps what it needs to undo the changes that no sync has made safe yet.
 *
 * As in POSIX, a file's data is safe once the file is synced, and a name once its folder is. A
 * rename is never torn in two. A removal is never undone: SQLite commits by removing its journal,
 * and syncs that only under `synchronous=EXTRA`.
 */
#ifndef IDEMRIG_WORLD_DISK_H
#define IDEMRIG_WORLD_DISK_H

#include "harness/base/error.h"
#include "harness/supervisor/step.h"

struct disk;

/* All that `folder` holds now counts as safe. Old contents are kept in a new folder beside it. */
struct disk *disk_watch(const char *folder, struct error *error);

/* `disk` may be NULL. */
void disk_free(struct disk *disk);

/* For a step that is about to happen. */
void disk_note(struct disk *disk, const struct step *step);

/* Whether the step makes anything safe, be it a sync or a write to a file opened with O_DSYNC. */
bool step_syncs(const struct step *step);

/*
 * In how many ways a cut now could leave less than a kill would; 0 if all is safe. The first loses
 * every unsafe change, the next lose one alone and then keep one alone, and the last leaves zeros
 * where data was appended. No process may be writing any more.
 */
size_t disk_count_losses(struct disk *disk);

/* Makes one of those losses happen. Returns what was lost, in words, for the caller to free. */
char *disk_lose(struct disk *disk, size_t loss);

/* Why the disk could not keep or restore something, or NULL. Borrowed. */
const char *disk_trouble(const struct disk *disk);

#endif
