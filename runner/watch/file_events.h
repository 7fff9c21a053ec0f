/* Hears of changes to files, through inotify. All paths are absolute. */
#ifndef IDEMRIG_RUNNER_WATCH_FILE_EVENTS_H
#define IDEMRIG_RUNNER_WATCH_FILE_EVENTS_H

#include "harness/base/error.h"

struct file_events;

struct file_listener {
    /* Whether to leave out a folder below a root, with all that is in it. */
    bool (*skips)(void *owner, const char *folder);

    /* With `is_folder`, anything below the path may have changed. */
    void (*hear)(void *owner, const char *path, bool is_folder);

    void *owner;
};

/* Each of these fails only when the kernel has no room left, and `error` then says what to do. */
struct file_events *file_events_new(struct file_listener listener, struct error *error);

/*
 * A file, or a folder with all below it. It need not exist yet, and may be removed and made again.
 */
bool file_events_add_root(struct file_events *events, const char *path, struct error *error);

/* Tells the listener of all that has happened so far, without waiting. */
bool file_events_read(struct file_events *events, struct error *error);

/* Can be polled for more. */
int file_events_fd(const struct file_events *events);

void file_events_free(struct file_events *events);

#endif
