#include "mutants/reused_copy.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"

#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

/*
 * Each file has a watch of its own, which also sees a write through a hard link. A write through a
 * mapping has no event, but closing the file that was opened for it has.
 */
enum {
    ANY_EVENTS = IN_ATTRIB | IN_MOVE_SELF | IN_DELETE_SELF | IN_DONT_FOLLOW,
    FILE_EVENTS = ANY_EVENTS | IN_MODIFY | IN_CLOSE_WRITE,
    NAME_EVENTS = IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO,
};

struct entry {
    char *path;
    const struct entry *parent; /* NULL for the home folder */
    mode_t mode;
    char *goal;      /* of a link */
    int watch;       /* -1 if the kernel has none left, so that any run may have changed it */
    bool is_spoiled; /* it has to be made again */
    bool has_new_mode;
};

struct reused_copy {
    char *from, *to;
    int events;
    struct list entries; /* of struct entry; a folder comes before what is in it */
    json_t *by_path;     /* their indexes */
    json_t *by_watch;    /* likewise */
    json_t *strangers;   /* as keys, the paths that runs have added */
    bool is_changed;     /* whether any entry needs mending */
};

static struct entry *find(const struct reused_copy *copy, const json_t *indexes, const char *key)
{
    const json_t *index = json_object_get(indexes, key);
    return index ? copy->entries.items[json_integer_value(index)] : NULL;
}

static void watch(struct reused_copy *copy, struct entry *entry)
{
    char *key = text_format("%d", entry->watch);
    json_object_del(copy->by_watch, key);
    free(key);
    if (entry->watch >= 0)
        inotify_rm_watch(copy->events, entry->watch);
    entry->watch = inotify_add_watch(copy->events, entry->path,
                                     S_ISDIR(entry->mode) ? ANY_EVENTS | NAME_EVENTS : FILE_EVENTS);
    entry->is_spoiled = entry->watch < 0;
    copy->is_changed |= entry->is_spoiled;
    key = text_format("%d", entry->watch);
    if (entry->watch >= 0)
        json_object_set(copy->by_watch, key, json_object_get(copy->by_path, entry->path));
    free(key);
}

static void add_entry(struct reused_copy *copy, FTSENT *found)
{
    struct entry *entry = allocate(sizeof *entry);
    *entry = (struct entry){.path = text_copy(found->fts_path),
                            .parent = found->fts_parent->fts_pointer,
                            .mode = found->fts_statp->st_mode,
                            .watch = -1};
    char goal[PATH_MAX] = {0};
    if (S_ISLNK(entry->mode) && readlink(entry->path, goal, sizeof goal - 1) > 0)
        entry->goal = text_copy(goal);
    found->fts_pointer = entry;
    json_object_set_new_nocheck(copy->by_path, entry->path,
                                json_integer((json_int_t)copy->entries.count));
    list_append(&copy->entries, entry);
    watch(copy, entry);
}

struct reused_copy *reused_copy_new(const char *home, struct tree_copy tree, struct error *error)
{
    if (!tree_copy(&tree, error))
        return NULL;
    struct reused_copy *copy = allocate(sizeof *copy);
    *copy = (struct reused_copy){.from = text_copy(tree.from),
                                 .to = text_copy(tree.to),
                                 .events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
                                 .by_path = json_object(),
                                 .by_watch = json_object(),
                                 .strangers = json_object()};
    char *start[] = {(char *)home, NULL};
    FTS *walk = must(fts_open(start, FTS_PHYSICAL | FTS_NOCHDIR, NULL));
    for (FTSENT *found; (found = fts_read(walk));)
        if (found->fts_info != FTS_DP)
            add_entry(copy, found);
    fts_close(walk);
    return copy;
}

void reused_copy_free(struct reused_copy *copy)
{
    if (!copy)
        return;
    list_foreach (struct entry, entry, &copy->entries) {
        free(entry->path);
        free(entry->goal);
    }
    list_release(&copy->entries, free);
    json_decref(copy->strangers);
    json_decref(copy->by_watch);
    json_decref(copy->by_path);
    if (copy->events >= 0)
        close(copy->events);
    free(copy->to);
    free(copy->from);
    free(copy);
}

static void spoil(struct reused_copy *copy, struct entry *entry)
{
    entry->is_spoiled = true;
    copy->is_changed = true;
}

static void note_name(struct reused_copy *copy, const struct entry *folder, const char *name)
{
    char *path = text_format("%s/%s", folder->path, name);
    struct entry *entry = find(copy, copy->by_path, path);
    if (entry)
        spoil(copy, entry);
    else
        json_object_set_new_nocheck(copy->strangers, path, json_true());
    free(path);
}

static void note_event(struct reused_copy *copy, const struct inotify_event *event)
{
    if (event->mask & IN_Q_OVERFLOW)
        spoil(copy, copy->entries.items[0]);
    char *key = text_format("%d", event->wd);
    struct entry *entry = find(copy, copy->by_watch, key);
    free(key);
    if (!entry)
        return;
    if (event->mask & NAME_EVENTS)
        note_name(copy, entry, event->name);
    else if (!S_ISDIR(entry->mode) || !(event->mask & IN_ATTRIB))
        spoil(copy, entry);
    else if (!event->len) /* with a name, it is about something in the folder */
        entry->has_new_mode = copy->is_changed = true;
}

static void read_events(struct reused_copy *copy, bool notes_them)
{
    alignas(struct inotify_event) char events[1 << 14];
    for (ssize_t size; (size = read(copy->events, events, sizeof events)) > 0;) {
        for (const char *next = events; notes_them && next < events + size;) {
            const struct inotify_event *event = (const struct inotify_event *)next;
            note_event(copy, event);
            next += sizeof *event + event->len;
        }
    }
}

/* A tree whose only root is the file, and which starts in the file's folder. */
static bool copy_file(const struct reused_copy *copy, const struct entry *file, struct error *error)
{
    char *folder = text_copy(file->path);
    *strrchr(folder, '/') = '\0';
    char *from = text_format("%s%s", copy->from, folder + strlen(copy->to));
    struct list roots = {0};
    list_append(&roots, file->path + strlen(folder));
    bool copied = tree_copy(
        &(struct tree_copy){.roots = &roots, .edited = &roots, .from = from, .to = folder}, error);
    list_release(&roots, NULL);
    free(from);
    free(folder);
    return copied;
}

static bool mend(const struct reused_copy *copy, const struct entry *entry, struct error *error)
{
    bool mended = true;
    if (entry->is_spoiled) {
        folder_remove(entry->path);
        if (S_ISREG(entry->mode))
            return copy_file(copy, entry, error);
        mended = (entry->goal ? symlink(entry->goal, entry->path) : mkdir(entry->path, 0700)) == 0;
    }
    if (mended && S_ISDIR(entry->mode))
        mended = chmod(entry->path, entry->mode & ALLPERMS) == 0;
    return mended || error_set(error, "cannot restore %s: %s", entry->path, strerror(errno));
}

/* After a failure all stay marked, so the next call starts over. */
static bool mend_entries(struct reused_copy *copy, bool *replaced, struct error *error)
{
    list_foreach (struct entry, entry, &copy->entries) {
        entry->is_spoiled |= entry->parent && entry->parent->is_spoiled;
        *replaced |= entry->is_spoiled;
        if ((entry->is_spoiled || entry->has_new_mode) && !mend(copy, entry, error))
            return false;
    }
    copy->is_changed = false;
    list_foreach (struct entry, entry, &copy->entries) {
        entry->has_new_mode = false;
        if (entry->is_spoiled)
            watch(copy, entry);
    }
    return true;
}

bool reused_copy_restore(struct reused_copy *copy, bool *replaced, struct error *error)
{
    read_events(copy, true);
    /* Entries come first: a run may have put a link to the user's files in a folder's place. */
    if (copy->is_changed && !mend_entries(copy, replaced, error))
        return false;
    const char *path;
    const json_t *unused;
    json_object_foreach (copy->strangers, path, unused) {
        folder_remove(path);
        struct stat status;
        if (lstat(path, &status) == 0)
            return error_set(error, "cannot remove %s, which the tests left behind", path);
    }
    json_object_clear(copy->strangers);
    read_events(copy, false);
    return true;
}
