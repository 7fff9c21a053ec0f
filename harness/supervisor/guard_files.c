/*
 * Decides each call that would change one of the user's files. A change that is not allowed is
 * never made. It is dropped, which means reported as done, as long as the world never reads the
 * file. Otherwise it is refused, and the run ends.
 */
#include "harness/supervisor/guarding.h"

#include "harness/base/json.h"
#include "harness/supervisor/file_names.h"
#include "harness/supervisor/mentions.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A call that is being decided. */
struct attempt {
    struct guard *guard;
    struct task *task;
    const struct syscall_spec *spec;
    struct syscall *call;
    char path[PATH_MAX];
};

static void name_operand(const struct attempt *attempt, struct operand operand, char path[PATH_MAX])
{
    enum syscall_verb verb = attempt->spec->verb;
    syscall_name(attempt->task->thread, attempt->call, operand, path);
    if (operand.path >= 0 && path_is_stored(path))
        path_resolve(path, verb != MAKES && verb != LINKS && verb != RENAMES && verb != REMOVES);
}

static enum owner find_owner(const struct attempt *attempt, const char *path, enum use use)
{
    return ownership_find(attempt->guard, attempt->task->thread, path, use);
}

static bool was_read(struct guard *guard, const char *path)
{
    reads_collect(guard);
    return set_has(guard->read, path);
}

static bool is_spelled_out(const struct attempt *attempt, const char *path)
{
    const struct process_tree *tree = attempt->task->tree;
    char main_file[PATH_MAX];
    snprintf(main_file, sizeof main_file, "%s", path);
    ownership_find_main_file(attempt->guard, main_file);
    return tree->role != ROLE_PROGRAM &&
           command_mentions_path(tree->command, attempt->guard->project, main_file,
                                 attempt->spec->verb == REMOVES);
}

/* A build replaces whole files. A migration updates a database, or what the environment names. */
static bool is_like_a_build(const struct attempt *attempt, const char *path)
{
    struct guard *guard = attempt->guard;
    char main_file[PATH_MAX];
    struct mention mention;
    snprintf(main_file, sizeof main_file, "%s", path);
    ownership_find_main_file(guard, main_file);
    return !(set_has(guard->updated, main_file) && was_read(guard, main_file)) &&
           !(environment_mentions_path(attempt->task->process, guard->project, main_file,
                                       &mention) &&
             mention.is_inherited);
}

static bool is_allowed(const struct attempt *attempt, const char *path)
{
    const struct process_tree *tree = attempt->task->tree;
    if (tree->role == ROLE_PROGRAM)
        return tree->is_starting && !attempt->guard->clock_has_moved;
    return is_spelled_out(attempt, path) ||
           (tree->role == ROLE_PREPARATION && is_like_a_build(attempt, path));
}

/*
 * A file that was replaced unread, as a build's output is, holds nothing of the user's any more.
 * One that was read first may be their store, compacted, and stays theirs.
 */
static void note_replaced(const struct attempt *attempt, const char *path, enum owner owner)
{
    if (owner_is_user(owner) &&
        ((owner == USERS && !was_read(attempt->guard, path)) || is_spelled_out(attempt, path)))
        ledger_record(&attempt->guard->ledger, path, LEFT_TO_RUN);
}

static void refuse(const struct attempt *attempt, const char *path)
{
    guard_refuse_data(attempt->guard, attempt->task->tree->name, attempt->task->process, path);
}

static bool answer(const struct attempt *attempt, long result)
{
    task_answer(attempt->task, attempt->call, result);
    return true;
}

static bool answer_refused(const struct attempt *attempt)
{
    refuse(attempt, attempt->path);
    return answer(attempt, -EROFS);
}

/* False, with the run ended, if the world has read the file. */
static bool drop(const struct attempt *attempt, const char *path)
{
    struct guard *guard = attempt->guard;
    if (was_read(guard, path)) {
        refuse(attempt, path);
        return false;
    }
    if (set_has(guard->dropped, path))
        return true;
    json_object_set_new_nocheck(
        guard->dropped, path,
        json_pack("{sssi}", "who", attempt->task->tree->name, "process", attempt->task->process));
    if (set_has(guard->updated, path))
        reads_watch(guard, path);
    return true;
}

static bool answer_dropped(const struct attempt *attempt, long result)
{
    return answer(attempt, drop(attempt, attempt->path) ? result : -EROFS);
}

static void restore_arguments(struct task *task, struct syscall *call)
{
    long result = task->forced_errno ? -task->forced_errno : call->result;
    *call = task->entered;
    call->result = result;
}

/* Makes a call of the *at kind on the operand in place of the one that was asked for. */
static bool make_instead(const struct attempt *attempt, long number, struct operand operand,
                         int flags, int forced_errno)
{
    const uint64_t *arguments = attempt->call->arguments;
    struct syscall other = *attempt->call;
    other.number = number;
    other.arguments[0] =
        operand.descriptor < 0 ? (uint64_t)AT_FDCWD : arguments[operand.descriptor];
    other.arguments[1] = arguments[operand.path];
    other.arguments[2] = (uint64_t)flags;
    attempt->task->forced_errno = forced_errno;
    task_go_and_return(attempt->task, attempt->call, &other, restore_arguments);
    return true;
}

static bool is_there(const char *path)
{
    struct stat facts;
    return lstat(path, &facts) == 0;
}

static bool is_empty(const char *path)
{
    struct stat facts;
    return lstat(path, &facts) < 0 || S_ISDIR(facts.st_mode) || facts.st_size == 0;
}

/* A new log or journal may be made, since it stays empty. A record may count by merely existing. */
static bool may_be_made_empty(const struct attempt *attempt, int flags)
{
    char main_file[PATH_MAX];
    snprintf(main_file, sizeof main_file, "%s", attempt->path);
    return flags & O_APPEND || path_is_named_as_log(attempt->path) ||
           ownership_find_main_file(attempt->guard, main_file);
}

/* Runtimes read thousands of these as they start, and change none. */
static bool is_library(const char *path)
{
    return text_starts(path, "/usr/lib/") || text_starts(path, "/lib/") ||
           text_starts(path, "/usr/share/") || strstr(path, "/node_modules/") ||
           strstr(path, "/__pycache__/");
}

static bool serve_open_to_read(struct attempt *attempt)
{
    char *path = attempt->path;
    syscall_name(attempt->task->thread, attempt->call, attempt->spec->object, path);
    if (!path_is_stored(path) || is_library(path))
        return false;
    path_resolve(path, true);
    certificate_files_note(attempt->task, path);
    if (!path_is_within(path, attempt->guard->scratch) ||
        ledger_find(&attempt->guard->ledger, path))
        reads_note(attempt->guard, path);
    return false;
}

static bool serve_open(struct attempt *attempt)
{
    struct guard *guard = attempt->guard;
    const char *path = attempt->path;
    int flags = syscall_open_flags(attempt->task->thread, attempt->spec, attempt->call);
    if (flags & (O_PATH | O_DIRECTORY))
        return false;
    if (!(flags & (O_ACCMODE | O_CREAT | O_TRUNC)))
        return serve_open_to_read(attempt);
    name_operand(attempt, attempt->spec->object, attempt->path);
    bool exists = access(path, F_OK) == 0;
    enum owner owner =
        exists || flags & O_CREAT ? find_owner(attempt, path, TO_FILL) : NOT_RECORDED;
    if (!owner_is_user(owner) && (flags & O_ACCMODE) != O_WRONLY && path_is_named_as_log(path))
        reads_note(guard, path); /* it may be a store, whatever it is called */
    if (!owner_is_user(owner) || (exists && flags & O_CREAT && flags & O_EXCL))
        return false;
    if ((flags & O_ACCMODE) == O_RDONLY)
        reads_note(guard, path);
    if ((flags & O_ACCMODE) == O_RDWR && !(flags & O_TRUNC)) {
        set_add(guard->updated, path);
        reads_watch(guard, path);
    }
    if (exists && (!(flags & O_TRUNC) || is_empty(path)))
        return false; /* what is written through the descriptor is decided then */
    if (is_allowed(attempt, path)) {
        note_replaced(attempt, path, owner);
        return false;
    }
    if (!exists)
        return !may_be_made_empty(attempt, flags) && answer_refused(attempt);
    if (!drop(attempt, path))
        return answer(attempt, -EROFS);
    return make_instead(attempt, SYS_openat, attempt->spec->object, flags & ~(O_TRUNC | O_CREAT),
                        0);
}

static long count_bytes(const struct attempt *attempt)
{
    struct iovec parts[IOV_MAX];
    long total = 0;
    for (size_t i = syscall_find_bytes(attempt->task->thread, attempt->call, parts); i--;)
        total += (long)parts[i].iov_len;
    return total;
}

/* A call that changes one file where it lies. */
static bool serve_change(struct attempt *attempt)
{
    enum syscall_verb verb = attempt->spec->verb;
    struct operand object = attempt->spec->object;
    if (object.path < 0 && !attempt->guard->has_met_users_file)
        return false;
    name_operand(attempt, object, attempt->path);
    if (!owner_is_user(find_owner(attempt, attempt->path, TO_ALTER)))
        return false;
    /* Writes through a mapping make no calls, so not even a start may have one. */
    if (verb == MAPS)
        return !is_spelled_out(attempt, attempt->path) && answer_refused(attempt);
    if (is_allowed(attempt, attempt->path))
        return false;
    if (verb == COPIES)
        return answer_refused(attempt);
    if (verb == WRITES || verb == RESIZES)
        return answer_dropped(attempt, verb == WRITES ? count_bytes(attempt) : 0);
    return answer(attempt, 0); /* builds touch and chmod files that they have read */
}

static bool serve_removal(struct attempt *attempt)
{
    const char *path = attempt->path;
    name_operand(attempt, attempt->spec->object, attempt->path);
    enum owner owner = find_owner(attempt, path, TO_ALTER);
    if (!owner_is_user(owner) || (owner == JOINS_USERS && is_empty(path)) || !is_there(path))
        return false;
    if (!is_allowed(attempt, path))
        return answer_dropped(attempt, 0);
    note_replaced(attempt, path, owner);
    return false;
}

/* The user's data stays theirs under a new name. */
static void pass_on(const struct attempt *attempt, const char *from, const char *to)
{
    ledger_record(&attempt->guard->ledger, to, USERS);
    if (was_read(attempt->guard, from))
        reads_note(attempt->guard, to);
}

static bool serve_making(struct attempt *attempt)
{
    const char *path = attempt->path;
    char source[PATH_MAX] = "";
    name_operand(attempt, attempt->spec->object, attempt->path);
    if (is_there(path))
        return false; /* the call will fail */
    if (owner_is_user(find_owner(attempt, path, TO_MAKE)) && !is_allowed(attempt, path) &&
        (attempt->spec->verb == LINKS || !path_is_named_as_log(path)))
        return answer_refused(attempt);
    if (attempt->spec->verb == LINKS && attempt->spec->source.path >= 0)
        name_operand(attempt, attempt->spec->source, source);
    if (owner_is_user(find_owner(attempt, source, TO_ALTER)))
        pass_on(attempt, source, path);
    return false;
}

/* A log that is rotated stays where it is. Its new name may be looked for, to compress it. */
static bool drop_move_of_users_file(const struct attempt *attempt, const char *source)
{
    bool is_dropped = drop(attempt, source) &&
                      (path_is_named_as_log(attempt->path) || drop(attempt, attempt->path));
    return answer(attempt, is_dropped ? 0 : -EROFS);
}

/* The run's own file disappears as if it had been moved, so that no draft is left lying about. */
static bool drop_move_onto_users_file(const struct attempt *attempt, enum owner owner)
{
    bool is_record = owner == JOINS_USERS && !path_is_named_as_log(attempt->path);
    if (is_record)
        refuse(attempt, attempt->path);
    bool is_dropped = !is_record && drop(attempt, attempt->path);
    return make_instead(attempt, SYS_unlinkat, attempt->spec->source, 0, is_dropped ? 0 : EROFS);
}

static bool serve_rename(struct attempt *attempt)
{
    const char *path = attempt->path;
    char source[PATH_MAX];
    name_operand(attempt, attempt->spec->source, source);
    name_operand(attempt, attempt->spec->object, attempt->path);
    uint64_t flags = attempt->call->number == SYS_renameat2 ? attempt->call->arguments[4] : 0;
    if (!is_there(source) || (flags & RENAME_NOREPLACE && is_there(path)))
        return false; /* the call will fail */
    enum owner from = find_owner(attempt, source, TO_ALTER);
    enum owner to = find_owner(attempt, path, TO_MAKE);
    bool swaps = flags & RENAME_EXCHANGE;
    if ((owner_is_user(from) && !is_allowed(attempt, source)) ||
        (owner_is_user(to) && !is_allowed(attempt, path)))
        return owner_is_user(from) ? drop_move_of_users_file(attempt, source)
                                   : drop_move_onto_users_file(attempt, to);
    if (owner_is_user(from)) {
        pass_on(attempt, source, path);
        if (!swaps)
            note_replaced(attempt, source, from);
    } else if (swaps && owner_is_user(to)) {
        pass_on(attempt, path, source);
    } else {
        note_replaced(attempt, path, to);
    }
    return false;
}

bool guard_serve_file_call(struct task *task, const struct syscall_spec *spec, struct syscall *call)
{
    struct attempt attempt; /* its path is too long to clear at every call */
    attempt.guard = guard_of(task);
    attempt.task = task;
    attempt.spec = spec;
    attempt.call = call;
    if (!attempt.guard->is_armed)
        return false;
    switch (spec->verb) {
    case OPENS:
        return serve_open(&attempt);
    case MAKES:
    case LINKS:
        return serve_making(&attempt);
    case RENAMES:
        return serve_rename(&attempt);
    case REMOVES:
        return serve_removal(&attempt);
    case SYNCS:
    case LOCKS:
    case CONNECTS:
    case SHUTS_DOWN:
        return false;
    default:
        return serve_change(&attempt);
    }
}
