/*
 * Only folders are watched, never files: many editors save by renaming a new file over the old one,
 * and a watch on the old one would hear nothing more.
 */
#include "runner/watch/file_events.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/supervisor/file_names.h"

#include <errno.h>
#include <fts.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file that is merely opened for writing has not changed, so IN_CLOSE_WRITE is not among them. */
enum {
    ARRIVALS = IN_CREATE | IN_MOVED_TO,
    NAME_EVENTS = ARRIVALS | IN_DELETE | IN_MOVED_FROM,
    ALL_EVENTS = NAME_EVENTS | IN_MODIFY | IN_ATTRIB,
};

struct file_events {
    struct file_listener listener;
    int fd;
    json_t *roots;   /* as keys */
    json_t *folders; /* the path of each watch, by its number */
    json_t *whole;   /* as keys: the watched folders in which every file is of interest */
};

struct watch_key {
    char text[16];
};

static struct watch_key key_of(int watch)
{
    struct watch_key key;
    snprintf(key.text, sizeof key.text, "%d", watch);
    return key;
}

struct file_events *file_events_new(struct file_listener listener, struct error *error)
{
    int fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (fd < 0) {
        error_set(error,
                  "idemrig: cannot watch files: %s\nClose other programs that watch files, or "
                  "raise the limit:\n  sudo sysctl fs.inotify.max_user_instances=1024",
                  strerror(errno));
        return NULL;
    }
    struct file_events *events = allocate(sizeof *events);
    *events = (struct file_events){listener, fd, json_object(), json_object(), json_object()};
    return events;
}

void file_events_free(struct file_events *events)
{
    if (!events)
        return;
    close(events->fd);
    json_decref(events->roots);
    json_decref(events->folders);
    json_decref(events->whole);
    free(events);
}

int file_events_fd(const struct file_events *events)
{
    return events->fd;
}

/* A folder that is gone, or that may not be read, is passed over. */
static bool watch_folder(struct file_events *events, const char *path, uint32_t mask,
                         struct error *error)
{
    int watch =
        inotify_add_watch(events->fd, path, mask | IN_ONLYDIR | IN_MASK_ADD | IN_EXCL_UNLINK);
    if (watch >= 0)
        json_object_set_new(events->folders, key_of(watch).text, json_string_nocheck(path));
    else if (errno == ENOSPC || errno == ENOMEM)
        return error_set(error,
                         "idemrig: cannot watch %s: the system's limit on inotify watches was "
                         "reached after %zu folders\nClose other programs that watch files, or "
                         "raise the limit:\n  sudo sysctl fs.inotify.max_user_watches=524288",
                         path, json_object_size(events->folders));
    return true;
}

/* Files can get into a new folder before it is watched, so with `is_new` each is reported. */
static bool watch_tree(struct file_events *events, const char *top, bool is_new,
                       struct error *error)
{
    const struct file_listener *listener = &events->listener;
    FTS *walk = must(
        fts_open((char *[]){(char *)top, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL));
    bool has_room = true;
    for (FTSENT *entry; has_room && (entry = fts_read(walk));) {
        int kind = entry->fts_info;
        if (kind == FTS_D && entry->fts_level &&
            listener->skips(listener->owner, entry->fts_path)) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (kind == FTS_D) {
            has_room = watch_folder(events, entry->fts_path, ALL_EVENTS, error);
            json_object_set_new_nocheck(events->whole, entry->fts_path, json_true());
        } else if (is_new && (kind == FTS_F || kind == FTS_SL || kind == FTS_NSOK)) {
            listener->hear(listener->owner, entry->fts_path, false);
        }
    }
    fts_close(walk);
    return has_room;
}

/* The folders above it are watched too, from the top down, to hear when one is made again. */
static bool watch_root(struct file_events *events, const char *root, bool is_new,
                       struct error *error)
{
    struct stat facts;
    bool is_folder = stat(root, &facts) == 0 && S_ISDIR(facts.st_mode);
    bool has_room = true;
    for (const char *slash = root; has_room && slash; slash = strchr(slash + 1, '/')) {
        char *above = text_format("%.*s", slash == root ? 1 : (int)(slash - root), root);
        bool holds_file = !is_folder && !strchr(slash + 1, '/');
        has_room = watch_folder(events, above, holds_file ? ALL_EVENTS : NAME_EVENTS, error);
        free(above);
    }
    return has_room && watch_tree(events, root, is_new, error);
}

bool file_events_add_root(struct file_events *events, const char *path, struct error *error)
{
    if (json_object_get(events->roots, path))
        return true;
    json_object_set_new_nocheck(events->roots, path, json_true());
    return json_object_get(events->whole, path) || watch_root(events, path, false, error);
}

/* With NULL, all of them. */
static bool watch_roots_within(struct file_events *events, const char *folder, struct error *error)
{
    const char *root;
    const json_t *unused;
    json_object_foreach (events->roots, root, unused)
        if ((!folder || path_is_within(root, folder)) &&
            !watch_root(events, root, folder != NULL, error))
            return false;
    return true;
}

/* A watch follows its folder when that is moved, and would report it under its old name. */
static void forget_within(struct file_events *events, const char *folder)
{
    const char *key;
    json_t *path;
    void *next;
    json_object_foreach_safe (events->folders, next, key, path) {
        if (!path_is_within(json_string_value(path), folder))
            continue;
        inotify_rm_watch(events->fd, (int)strtol(key, NULL, 10));
        json_object_del(events->whole, json_string_value(path));
        json_object_del(events->folders, key);
    }
}

static bool take_folder_event(struct file_events *events, const char *path, uint32_t mask,
                              bool is_in_whole, struct error *error)
{
    const struct file_listener *listener = &events->listener;
    if (mask & ARRIVALS) {
        bool is_wanted = is_in_whole && !listener->skips(listener->owner, path);
        return (!is_wanted || watch_tree(events, path, true, error)) &&
               watch_roots_within(events, path, error);
    }
    if (mask & IN_MOVED_FROM && json_object_get(events->whole, path))
        listener->hear(listener->owner, path, true);
    if (mask & NAME_EVENTS)
        forget_within(events, path);
    return true;
}

static bool take_event(struct file_events *events, const struct inotify_event *event,
                       struct error *error)
{
    const struct file_listener *listener = &events->listener;
    if (event->mask & IN_Q_OVERFLOW) {
        listener->hear(listener->owner, json_object_iter_key(json_object_iter(events->roots)),
                       true);
        return watch_roots_within(events, NULL, error);
    }
    const char *folder = member_text(events->folders, key_of(event->wd).text);
    if (!folder || !event->len)
        return true;
    char *path = text_format("%s/%s", folder[1] ? folder : "", event->name);
    bool is_in_whole = json_object_get(events->whole, folder);
    bool has_room = true;
    if (event->mask & IN_ISDIR)
        has_room = take_folder_event(events, path, event->mask, is_in_whole, error);
    else if (is_in_whole || json_object_get(events->roots, path))
        listener->hear(listener->owner, path, false);
    free(path);
    return has_room;
}

bool file_events_read(struct file_events *events, struct error *error)
{
    alignas(struct inotify_event) char bytes[1 << 14];
    for (ssize_t size; (size = read(events->fd, bytes, sizeof bytes)) > 0;) {
        for (const char *next = bytes; next < bytes + size;) {
            const struct inotify_event *event = (const struct inotify_event *)next;
            if (!take_event(events, event, error))
                return false;
            next += sizeof *event + event->len;
        }
    }
    return true;
}
