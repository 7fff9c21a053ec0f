#include "harness/supervisor/timed_files.h"

#include "harness/supervisor/file_names.h"
#include "harness/supervisor/guarding.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CHANGED_FILES = 256 };

#define SQLITE_HEADER "SQLite format 3"

static bool may_stamp(const struct task *task, const struct syscall_spec *spec,
                      const struct syscall *call)
{
    switch (spec->verb) {
    case OPENS:
        return syscall_open_flags(task->thread, spec, call) & (O_ACCMODE | O_CREAT | O_TRUNC);
    case MAKES: /* a folder can be a lock, but one that is made in a start is there to be filled */
        return !task->tree->is_starting;
    case RESIZES:
    case LINKS:
    case RENAMES:
    case SETS_MODE:
    case SETS_OWNER:
    case SETS_TIMES:
    case SETS_XATTR:
        return true;
    default: /* a write needs one of those first */
        return false;
    }
}

static bool is_never_timed(const struct guard *guard, const char *path)
{
    return !path_is_stored(path) ||
           (guard->is_armed && !path_is_within(path, guard->scratch) &&
            (path_is_named_as_log(path) || path_is_cache(path, guard->project)));
}

void timed_files_note(const struct task *task, const struct syscall_spec *spec,
                      const struct syscall *call)
{
    struct supervisor *supervisor = task->tree->supervisor;
    struct timed_files *files = &supervisor->timed_files;
    if (files->has_met || task->tree->role == ROLE_PREPARATION || task->tree->keeps_own_files ||
        !may_stamp(task, spec, call))
        return;
    char path[PATH_MAX];
    syscall_name(task->thread, call, spec->object, path);
    if (json_object_get(files->changed, path) || is_never_timed(supervisor->guard, path))
        return;
    json_object_set_new_nocheck(files->changed, path, json_false());
    files->has_met = json_object_size(files->changed) > MOST_CHANGED_FILES;
}

static bool is_database(const char *path)
{
    char header[sizeof SQLITE_HEADER];
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return false;
    bool has_header = pread(file, header, sizeof header, 0) == sizeof header &&
                      memcmp(header, SQLITE_HEADER, sizeof header) == 0;
    close(file);
    return has_header;
}

/* A file of the user's is left unread, or the guard would take our read for the subject's. */
static bool is_of_database(const struct guard *guard, const char *path)
{
    const char *dash = strrchr(path, '-');
    bool is_journal = dash && text_has_word("-journal -wal -shm", dash);
    char *database = text_format("%.*s", (int)(is_journal ? dash - path : INT_MAX), path);
    bool is_one = !owner_is_user(ledger_find(&guard->ledger, database)) && is_database(database);
    free(database);
    return is_one;
}

/* A database is empty as it is made, so a file is judged only when somebody asks. */
bool supervisor_has_met_timed_file(struct supervisor *supervisor)
{
    struct timed_files *files = &supervisor->timed_files;
    const char *path;
    json_t *is_judged;
    json_object_foreach (files->changed, path, is_judged) {
        files->has_met |= json_is_false(is_judged) && !is_of_database(supervisor->guard, path);
        json_object_iter_set_new(files->changed, json_object_key_to_iter(path), json_true());
    }
    return files->has_met;
}

void supervisor_skip_stats(struct supervisor *supervisor, bool skips)
{
    supervisor->timed_files.may_skip_stats = skips;
}

bool timed_files_let_skip(struct supervisor *supervisor, const struct launch *launch)
{
    struct timed_files *files = &supervisor->timed_files;
    bool skips = files->may_skip_stats && !files->has_met && !launch->keeps_own_files;
    files->has_skipped |= skips;
    return skips;
}

bool supervisor_has_shown_real_times(struct supervisor *supervisor)
{
    return supervisor->timed_files.has_skipped && supervisor_has_met_timed_file(supervisor);
}

void timed_files_begin_world(struct supervisor *supervisor)
{
    json_object_clear(supervisor->timed_files.changed);
    supervisor->timed_files.has_skipped = false;
}
