/*
 * Which files the world reads. A log is only ever written, so a change to one can be dropped and
 * nobody is the wiser. A store is read back, and would show that a change was dropped.
 */
#include "harness/supervisor/guarding.h"

#include "harness/base/json.h"

#include <stdio.h>
#include <sys/inotify.h>
#include <unistd.h>

void reads_note(struct guard *guard, const char *path)
{
    const json_t *drop = json_object_get(guard->dropped, path);
    set_add(guard->read, path);
    if (drop)
        guard_refuse_data(guard, member_text(drop, "who"), (pid_t)member_integer(drop, "process"),
                          path);
}

/*
 * Many loggers open their file for reading and writing, so such an open says nothing. Stopping at
 * every read would be slow; the kernel tells us of the first one instead.
 */
void reads_watch(struct guard *guard, const char *path)
{
    if (set_has(guard->read, path) || access(path, F_OK) != 0)
        return;
    if (guard->watcher < 0)
        guard->watcher = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    int watch = inotify_add_watch(guard->watcher, path, IN_ACCESS | IN_ONESHOT);
    char number[16];
    snprintf(number, sizeof number, "%d", watch);
    if (watch < 0)
        reads_note(guard, path);
    else
        json_object_set_new(guard->watched, number, json_string_nocheck(path));
}

void reads_collect(struct guard *guard)
{
    struct inotify_event event; /* one on a file has no name after it */
    while (guard->watcher >= 0 && read(guard->watcher, &event, sizeof event) == sizeof event) {
        char number[16];
        snprintf(number, sizeof number, "%d", event.wd);
        if (event.mask & IN_ACCESS && member_text(guard->watched, number))
            reads_note(guard, member_text(guard->watched, number));
    }
}
