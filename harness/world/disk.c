#include "harness/world/disk.h"

#include "harness/base/files.h"
#include "harness/base/list.h"
#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/supervisor/file_names.h"
#include "harness/supervisor/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each loss costs a start of the server, so only the latest changes are lost or kept alone. */
enum { MOST_ALONE = 8 };

/* Something that a power cut may undo. */
struct change {
    enum { NEW_DATA, NEW_NAME } kind;
    char *path;
    char *kept; /* the file's safe data, or the file that had the name before; or NULL */

    /* NEW_DATA. The descriptor follows the file through renames. */
    int file;
    struct stat safe;

    /* NEW_NAME by a rename: where the file was. NULL if that name was not safe either. */
    char *source;
};

struct disk {
    char *folder;
    char *stash;
    size_t stashed;
    struct list changes; /* oldest first */
    struct error trouble;
};

struct disk *disk_watch(const char *folder, struct error *error)
{
    char *stash = text_format("%s.XXXXXX", folder);
    if (!mkdtemp(stash)) {
        error_set(error, "cannot make a folder beside %s: %s", folder, strerror(errno));
        free(stash);
        return NULL;
    }
    struct disk *disk = allocate(sizeof *disk);
    *disk = (struct disk){.folder = text_copy(folder), .stash = stash};
    return disk;
}

static void change_free(void *item)
{
    struct change *change = item;
    if (change->kind == NEW_DATA)
        close(change->file);
    if (change->kept)
        unlink(change->kept);
    free(change->kept);
    free(change->path);
    free(change->source);
    free(change);
}

void disk_free(struct disk *disk)
{
    if (!disk)
        return;
    list_release(&disk->changes, change_free);
    folder_remove(disk->stash);
    free(disk->stash);
    free(disk->folder);
    free(disk);
}

const char *disk_trouble(const struct disk *disk)
{
    return *disk->trouble.text ? disk->trouble.text : NULL;
}

static void require(struct disk *disk, bool is_done, const char *path)
{
    if (!is_done && !disk_trouble(disk))
        error_set(&disk->trouble, "cannot keep or restore %s for a power cut: %s", path,
                  strerror(errno));
}

static char *name_in_stash(struct disk *disk)
{
    return text_format("%s/%zu", disk->stash, ++disk->stashed);
}

static void add(struct disk *disk, struct change change)
{
    struct change *added = allocate(sizeof *added);
    *added = change;
    list_append(&disk->changes, added);
}

/* Forgets the changes that `is_picked` picks, and says whether there were any. */
static bool forget(struct disk *disk, bool (*is_picked)(const struct change *, const void *),
                   const void *context)
{
    size_t count = disk->changes.count;
    for (size_t i = count; i--;) {
        struct change *change = disk->changes.items[i];
        if (is_picked(change, context)) {
            list_remove(&disk->changes, change);
            change_free(change);
        }
    }
    return disk->changes.count < count;
}

static bool is_data_of(const struct change *change, const void *file)
{
    return change->kind == NEW_DATA && change->safe.st_ino == ((const struct stat *)file)->st_ino;
}

static bool is_name(const struct change *change, const void *path)
{
    return change->kind == NEW_NAME && text_is(change->path, path);
}

static bool is_created_name(const struct change *change, const void *path)
{
    return is_name(change, path) && !change->source && !change->kept;
}

static bool is_entry_of(const char *path, const char *folder)
{
    return text_starts(path, folder) && strrchr(path, '/') == path + strlen(folder);
}

/* File systems log a rename as one change, so a sync of either folder saves all of it. */
static bool is_name_in(const struct change *change, const void *folder)
{
    return change->kind == NEW_NAME &&
           (is_entry_of(change->path, folder) || is_entry_of(change->source, folder));
}

static bool copy_all(int from, int to)
{
    ssize_t copied;
    for (off_t at = 0; (copied = sendfile(to, from, &at, 1 << 30)) > 0;)
        continue;
    return copied == 0;
}

static void keep_data(struct disk *disk, const char *path)
{
    struct change change = {NEW_DATA};
    if (stat(path, &change.safe) < 0 || !S_ISREG(change.safe.st_mode))
        return;
    list_foreach (const struct change, known, &disk->changes)
        if (is_data_of(known, &change.safe))
            return;
    change.path = text_copy(path);
    change.kept = name_in_stash(disk);
    change.file = open(path, O_RDWR | O_CLOEXEC);
    int copy = open(change.kept, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    require(disk, change.file >= 0 && copy >= 0 && copy_all(change.file, copy), path);
    close(copy);
    add(disk, change);
}

static bool exists(const char *path)
{
    return faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

static void note_rename(struct disk *disk, const char *source, const char *path)
{
    if (!exists(source) || text_is(source, path))
        return;
    bool was_safe = !forget(disk, is_created_name, source) && path_is_within(source, disk->folder);
    struct change change = {NEW_NAME, text_copy(path),
                            .source = was_safe ? text_copy(source) : NULL};
    if (exists(path)) {
        change.kept = name_in_stash(disk);
        /* What cannot be linked is a folder, which must be empty to be replaced. */
        require(disk, link(path, change.kept) == 0 || mkdir(change.kept, 0777) == 0, path);
    }
    add(disk, change);
}

static void note_sync(struct disk *disk, const char *path)
{
    struct stat file;
    if (stat(path, &file) < 0)
        return;
    if (S_ISDIR(file.st_mode))
        forget(disk, is_name_in, path);
    else
        forget(disk, is_data_of, &file);
}

bool step_syncs(const struct step *step)
{
    if (step->kind == STEP_WRITE && step->syncs == SYNCS_NOTHING)
        return thread_descriptor_flags(step->thread, step->descriptor) & O_DSYNC;
    return step->syncs != SYNCS_NOTHING;
}

void disk_note(struct disk *disk, const struct step *step)
{
    char path[PATH_MAX], source[PATH_MAX];
    if (step->syncs == SYNCS_EVERYTHING)
        list_release(&disk->changes, change_free);
    if (!step_kind_is_on_file(step->kind) || step_kind_is_on_lock(step->kind))
        return;
    bool is_on_name =
        step->kind == STEP_RENAME || step->kind == STEP_LINK || step->kind == STEP_REMOVE;
    snprintf(path, sizeof path, "%s", step->object);
    path_resolve(path, !is_on_name);
    if (!path_is_within(path, disk->folder))
        return;
    if (step_syncs(step)) {
        note_sync(disk, path);
    } else if (step->kind == STEP_RENAME) {
        snprintf(source, sizeof source, "%s", step->source);
        path_resolve(source, false);
        note_rename(disk, source, path);
    } else if (step->kind == STEP_REMOVE) {
        forget(disk, is_name, path);
    } else if ((step->kind == STEP_CREATE || step->kind == STEP_LINK) && !exists(path)) {
        add(disk, (struct change){NEW_NAME, .path = text_copy(path)});
    } else if (step->kind == STEP_WRITE || step->kind == STEP_TRUNCATE ||
               step->kind == STEP_CREATE) {
        keep_data(disk, path);
    }
}

static bool has_same_bytes(int file, const char *path)
{
    char one[1 << 14], other[sizeof one];
    int copy = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = 1;
    bool is_same = true;
    for (off_t at = 0; is_same && size > 0; at += size) {
        size = pread(file, one, sizeof one, at);
        is_same = size >= 0 && pread(copy, other, sizeof other, at) == size &&
                  memcmp(one, other, (size_t)size) == 0;
    }
    close(copy);
    return is_same;
}

/* Its step failed or wrote what was there already, or its file has gone since. */
static bool is_void(const struct change *change, const void *unused)
{
    struct stat now;
    (void)unused;
    if (change->kind == NEW_NAME)
        return !change->source && !change->kept && !exists(change->path);
    return fstat(change->file, &now) < 0 || !now.st_nlink ||
           has_same_bytes(change->file, change->kept);
}

static off_t size_now(const struct change *change)
{
    struct stat now;
    return fstat(change->file, &now) == 0 ? now.st_size : 0;
}

static bool has_grown(const struct change *change)
{
    return change->kind == NEW_DATA && size_now(change) > change->safe.st_size;
}

/* How many changes are lost alone, or kept alone. Of two, to keep one is to lose the other. */
static size_t count_alone(const struct disk *disk, bool are_kept)
{
    size_t count = disk->changes.count;
    return count < (are_kept ? 3 : 2) ? 0 : count < MOST_ALONE ? count : MOST_ALONE;
}

size_t disk_count_losses(struct disk *disk)
{
    bool any_has_grown = false;
    forget(disk, is_void, NULL);
    list_foreach (const struct change, change, &disk->changes)
        any_has_grown |= has_grown(change);
    return disk->changes.count
               ? 1 + count_alone(disk, false) + count_alone(disk, true) + any_has_grown
               : 0;
}

static void undo_data(struct disk *disk, const struct change *change, off_t size)
{
    int copy = open(change->kept, O_RDONLY | O_CLOEXEC);
    const struct timespec times[] = {change->safe.st_atim, change->safe.st_mtim};
    require(disk,
            ftruncate(change->file, 0) == 0 && copy_all(copy, change->file) &&
                ftruncate(change->file, size) == 0 && futimens(change->file, times) == 0,
            change->path);
    close(copy);
}

static void undo_name(struct disk *disk, size_t index)
{
    const struct change *change = disk->changes.items[index];
    /* A later change that is kept has given the name to another file, or taken the file away. */
    for (size_t i = index + 1; i < disk->changes.count; i++)
        if (is_name(disk->changes.items[i], change->path))
            return;
    if (!exists(change->path))
        return;
    /* The old name may have been used again. Then this file has none left. */
    if (!change->source ||
        renameat2(AT_FDCWD, change->path, AT_FDCWD, change->source, RENAME_NOREPLACE) < 0)
        folder_remove(change->path);
    require(disk, !change->kept || rename(change->kept, change->path) == 0, change->path);
}

char *disk_lose(struct disk *disk, size_t loss)
{
    size_t count = disk->changes.count;
    size_t lost_alone = count_alone(disk, false);
    bool leaves_zeros = loss > lost_alone + count_alone(disk, true);
    struct buffer words = {0};
    for (size_t i = count; i--;) {
        struct change *change = disk->changes.items[i];
        size_t age = count - i; /* 1 for the latest */
        bool is_lost = leaves_zeros        ? has_grown(change)
                       : loss > lost_alone ? age != loss - lost_alone
                                           : !loss || age == loss;
        if (!is_lost)
            continue;
        if (change->kind == NEW_NAME)
            undo_name(disk, i);
        else
            undo_data(disk, change, leaves_zeros ? size_now(change) : change->safe.st_size);
        buffer_printf(&words, "%s%s %s", words.size ? ", " : "",
                      change->kind == NEW_NAME ? "the name" : "the data of",
                      change->path + strlen(disk->folder) + 1);
        list_remove(&disk->changes, change);
        change_free(change);
    }
    if (leaves_zeros)
        buffer_printf(&words, ", with zeros in its place");
    return buffer_take(&words);
}
