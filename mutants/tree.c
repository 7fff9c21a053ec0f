#include "mutants/tree.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const int64_t second_ns = 1000000000;
static const int64_t millisecond_ns = 1000000;

static int64_t to_ns(struct timespec time)
{
    return time.tv_sec * second_ns + time.tv_nsec;
}

static int64_t later(int64_t one, int64_t other)
{
    return one > other ? one : other;
}

static bool is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return text_starts(path, folder) && (!path[length] || path[length] == '/');
}

bool tree_holds(const struct list *roots, const char *path)
{
    list_foreach (const char, root, roots)
        if (is_within(path, root))
            return true;
    return false;
}

static bool add_root(const struct target *target, const char *name, struct list *roots,
                     struct error *error)
{
    char *path = name[0] == '/' ? text_copy(name) : text_format("%s/%s", target->folder, name);
    char *root = realpath(path, NULL);
    if (root)
        list_append(roots, root);
    else
        error_set(error, "%s: mutate.also: %s: %s", target->path, name, strerror(errno));
    free(path);
    return root != NULL;
}

bool tree_find_roots(const struct target *target, struct list *roots, struct error *error)
{
    const json_t *also = json_at(target->settings, "/mutate/also");
    bool found = add_root(target, ".", roots, error);
    for (size_t i = 0; found && i < json_array_size(also); i++)
        found = add_root(target, json_string_value(json_array_get(also, i)), roots, error);
    return found;
}

static bool make_folder(const char *path, mode_t mode)
{
    return mkdir(path, 0700) == 0 ? chmod(path, (mode & 0755) | 0700) == 0 : errno == EEXIST;
}

/* The folders above a root keep their modes too, so that a copy is no more public than it. */
static bool make_ancestors(const struct tree_copy *copy, const char *root)
{
    bool made = true;
    for (const char *slash = root; made && slash; slash = strchr(slash + 1, '/')) {
        char *original = text_format("%.*s/", (int)(slash - root), root);
        char *mirror = text_format("%s%s", copy->to, original);
        struct stat status;
        made = stat(original, &status) == 0 && make_folder(mirror, status.st_mode);
        free(mirror);
        free(original);
    }
    return made;
}

static bool copy_file(struct tree_copy *copy, const FTSENT *entry, const char *mirror)
{
    const struct stat *status = entry->fts_statp;
    copy->newest_ns = later(copy->newest_ns, to_ns(status->st_mtim));
    int in = open(entry->fts_path, O_RDONLY | O_CLOEXEC);
    if (in < 0)
        return false;
    int out = open(mirror, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    ssize_t sent = out < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(out, in, NULL, INT_MAX);
    const struct timespec times[] = {status->st_atim, status->st_mtim};
    bool copied =
        sent == 0 && fchmod(out, status->st_mode & 0777) == 0 && futimens(out, times) == 0;
    close(in);
    return out >= 0 && close(out) == 0 && copied;
}

static bool copy_link(const struct tree_copy *copy, const char *link, const char *mirror)
{
    char goal[PATH_MAX] = {0};
    if (!realpath(link, goal)) { /* it dangles, perhaps until the build has run */
        memset(goal, 0, sizeof goal);
        return readlink(link, goal, sizeof goal - 1) > 0 && symlink(goal, mirror) == 0;
    }
    const char *original = goal + strlen(copy->from);
    if (!is_within(goal, copy->from) || !tree_holds(copy->roots, original))
        return symlink(goal, mirror) == 0;
    char *inside = text_format("%s%s", copy->to, original);
    bool linked = symlink(inside, mirror) == 0;
    free(inside);
    return linked;
}

static bool can_be_shared(const struct tree_copy *copy, const FTSENT *entry)
{
    if (entry->fts_level == FTS_ROOTLEVEL || !text_is(entry->fts_name, "node_modules"))
        return false;
    list_foreach (const char, path, copy->edited)
        if (is_within(path, entry->fts_path + strlen(copy->from)))
            return false;
    return true;
}

static bool copy_entry(struct tree_copy *copy, FTS *walk, FTSENT *entry, const char *mirror)
{
    if (text_is(entry->fts_name, ".git") || text_is(entry->fts_path, copy->scratch))
        return fts_set(walk, entry, FTS_SKIP) == 0;
    switch (entry->fts_info) {
    case FTS_D:
        if (can_be_shared(copy, entry))
            return symlink(entry->fts_path, mirror) == 0 && fts_set(walk, entry, FTS_SKIP) == 0;
        return make_folder(mirror, entry->fts_statp->st_mode);
    case FTS_F:
        return copy_file(copy, entry, mirror);
    case FTS_SL:
    case FTS_SLNONE:
        return copy_link(copy, entry->fts_path, mirror);
    case FTS_DNR:
    case FTS_ERR:
    case FTS_NS:
        errno = entry->fts_errno;
        return false;
    default: /* a folder on the way out, or a socket or the like */
        return true;
    }
}

static bool copy_root(struct tree_copy *copy, const char *root, struct error *error)
{
    if (!make_ancestors(copy, root))
        return error_set(error, "cannot make %s%s: %s", copy->to, root, strerror(errno));
    char *start[] = {text_format("%s%s", copy->from, root), NULL};
    FTS *walk = must(fts_open(start, FTS_PHYSICAL | FTS_NOCHDIR, NULL));
    bool copied = true;
    for (FTSENT *entry = fts_read(walk); copied && entry; entry = fts_read(walk)) {
        char *mirror = text_format("%s%s", copy->to, entry->fts_path + strlen(copy->from));
        if (!copy_entry(copy, walk, entry, mirror))
            copied = error_set(error, "cannot copy %s: %s", entry->fts_path, strerror(errno));
        free(mirror);
    }
    fts_close(walk);
    free(start[0]);
    return copied;
}

/* Whether copying some other root copies this one. Of two equal ones, the first is copied. */
static bool is_covered(const struct list *roots, size_t at)
{
    for (size_t other = 0; other < roots->count; other++)
        if (is_within(roots->items[at], roots->items[other]) &&
            (other < at || !text_is(roots->items[at], roots->items[other])))
            return true;
    return false;
}

bool tree_copy(struct tree_copy *copy, struct error *error)
{
    for (size_t at = 0; at < copy->roots->count; at++)
        if (!is_covered(copy->roots, at) && !copy_root(copy, copy->roots->items[at], error))
            return false;
    return true;
}

/*
 * Makes an edited file look changed. Its time is set later than that of every built file, for make.
 * It is also put in another second than before, because Python's bytecode cache compares whole
 * seconds.
 */
static bool mark_edited(const struct tree_copy *copy, const char *path, const struct stat *before)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t time = later(to_ns(now), later(copy->newest_ns + millisecond_ns,
                                           (before->st_mtim.tv_sec + 1) * second_ns));
    const struct timespec times[] = {now, {time / second_ns, time % second_ns}};
    return chmod(path, before->st_mode & 0777) == 0 && utimensat(AT_FDCWD, path, times, 0) == 0;
}

bool tree_edit(const struct tree_copy *copy, const char *path, const struct buffer *contents,
               struct error *error)
{
    char *mirror = text_format("%s%s", copy->to, path);
    char real[PATH_MAX];
    struct stat before;
    bool edited = false;
    if (!realpath(mirror, real) || !text_is(real, mirror) || stat(mirror, &before) != 0)
        error_set(error, "cannot edit %s: the copy lacks it, or has a link on the way", path);
    else if (file_replace(mirror, buffer_text(contents), contents->size, error))
        edited = mark_edited(copy, mirror, &before) ||
                 error_set(error, "cannot edit %s: %s", mirror, strerror(errno));
    free(mirror);
    return edited;
}
