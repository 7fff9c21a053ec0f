/*
 * Tells the user's files from the run's. What is there and that the run did not make is the user's.
 */
#include "harness/supervisor/guarding.h"

#include "harness/supervisor/file_names.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_LOCK_FILE = 64 }; /* room for a pid and a host's name, but not for yarn.lock */

bool owner_is_user(enum owner owner)
{
    return owner == USERS || owner == JOINS_USERS;
}

bool ownership_find_main_file(const struct guard *guard, char *path)
{
    for (char *at = path + strlen(path); at > path && *at != '/'; at--) {
        char separator = *at;
        if (separator != '-' && separator != '.')
            continue;
        *at = '\0';
        if (set_has(guard->updated, path))
            return true;
        *at = separator;
    }
    return false;
}

/*
 * Consent for "app.db" covers "app.db-wal" and "app.db.tmp", as that for a folder covers all in it.
 */
static bool is_given_up(const struct guard *guard, const char *path)
{
    list_foreach (char, given, &guard->may_change) {
        const char *rest = text_starts(path, given) ? path + strlen(given) : NULL;
        if (path_is_within(path, given) || (rest && strchr("-.", *rest) && !strchr(rest, '/')))
            return true;
    }
    return false;
}

static enum owner find_recorded_above(const struct guard *guard, const char *path)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    while (path_go_up(folder))
        if (ledger_find(&guard->ledger, folder))
            return ledger_find(&guard->ledger, folder);
    return NOT_RECORDED;
}

static enum owner classify_existing(const struct guard *guard, const char *path,
                                    const struct stat *facts)
{
    bool is_file = S_ISREG(facts->st_mode);
    if (find_recorded_above(guard, path) == MADE_BY_RUN)
        return MADE_BY_RUN;
    if ((!is_file && !S_ISDIR(facts->st_mode) && !S_ISLNK(facts->st_mode)) ||
        (is_file && facts->st_size <= LONGEST_LOCK_FILE && path_is_named_as_lock(path)) ||
        file_is_stamped(path, facts))
        return LEFT_TO_RUN;
    return USERS;
}

static bool is_users_entry(struct guard *guard, const char *path)
{
    struct stat facts;
    /* Another worker may have recorded and made it since the folder's listing was asked for. */
    if (!ledger_find(&guard->ledger, path))
        ledger_catch_up(&guard->ledger);
    enum owner owner = ledger_find(&guard->ledger, path);
    if (!owner && lstat(path, &facts) == 0)
        owner = classify_existing(guard, path, &facts);
    if (owner == LEFT_TO_RUN)
        ledger_record(&guard->ledger, path, owner); /* an earlier run may have left thousands */
    return owner == USERS;
}

static bool is_for_temporary_files(const struct guard *guard, const char *folder)
{
    struct stat facts;
    return (stat(folder, &facts) == 0 && facts.st_mode & S_ISVTX) ||
           (!text_is(folder, guard->project) &&
            (text_is(folder, getenv("TMPDIR")) || text_has_word("tmp temp", basename(folder))));
}

static bool is_working_folder(const struct guard *guard, pid_t thread, const char *folder)
{
    char link[32];
    char present[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/%d/cwd", thread);
    return text_is(folder, guard->project) ||
           (readlink(link, present, sizeof present - 1) > 0 && text_is(folder, present));
}

/*
 * A store that keeps a file for each record gives them generated names. One more joins the user's
 * store if the folder has such records of theirs. Where the server runs, among its sources, only a
 * name of the same pattern counts as one; elsewhere so does any of its type, or any that was read.
 */
static bool joins_users_records(struct guard *guard, pid_t thread, const char *path)
{
    const char *name = basename(path);
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    if (!name_is_generated(name) || !path_go_up(folder) || is_for_temporary_files(guard, folder))
        return false;
    bool is_among_sources = is_working_folder(guard, thread, folder);
    bool is_temporary = text_is(name_extension(name), ".tmp");
    bool joins = false;
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && !joins && (entry = readdir(entries));) {
        if (entry->d_name[0] == '.' || text_is(entry->d_name, name))
            continue;
        char *sibling = text_format("%s/%s", folder, entry->d_name);
        bool was_read = set_has(guard->read, sibling);
        bool is_alike = names_have_same_pattern(name, entry->d_name);
        bool is_related =
            !is_among_sources && !is_temporary && !text_starts(entry->d_name, "README") &&
            (was_read || text_is(name_extension(name), name_extension(entry->d_name)));
        joins = (is_alike || is_related) && is_users_entry(guard, sibling);
        if (joins && is_alike && was_read)
            reads_note(guard, path);
        free(sibling);
    }
    if (entries)
        closedir(entries);
    return joins;
}

static enum owner classify_new(struct guard *guard, pid_t thread, const char *path)
{
    enum owner above = find_recorded_above(guard, path);
    if (above == MADE_BY_RUN || above == JOINS_USERS)
        return above;
    if (path_is_named_as_lock(path))
        return MADE_BY_RUN;
    char main_file[PATH_MAX];
    snprintf(main_file, sizeof main_file, "%s", path);
    if (!ownership_find_main_file(guard, main_file))
        return joins_users_records(guard, thread, path) ? JOINS_USERS : MADE_BY_RUN;
    /* What is written to a database's journal is in the database. */
    if (set_has(guard->read, main_file))
        reads_note(guard, path);
    return JOINS_USERS;
}

static enum owner classify(struct guard *guard, pid_t thread, const char *path, enum use use)
{
    struct stat facts;
    bool exists = lstat(path, &facts) == 0;
    /* Only now: another worker may have recorded and made the file just before we looked. */
    ledger_catch_up(&guard->ledger);
    reads_collect(guard);
    if (ledger_find(&guard->ledger, path))
        return ledger_find(&guard->ledger, path);
    if (!exists)
        return use == TO_ALTER ? NOT_RECORDED : classify_new(guard, thread, path);
    enum owner owner = classify_existing(guard, path, &facts);
    if (owner == USERS && use == TO_FILL && S_ISREG(facts.st_mode) && facts.st_size == 0 &&
        classify_new(guard, thread, path) == MADE_BY_RUN)
        return LEFT_TO_RUN;
    return owner;
}

enum owner ownership_find(struct guard *guard, pid_t thread, const char *path, enum use use)
{
    /* A user's file that was linked into the scratch folder is recorded there. */
    enum owner owner = ledger_find(&guard->ledger, path);
    if (!path_is_stored(path) || path_is_nameless(path) ||
        (!owner && path_is_within(path, guard->scratch)))
        return NOT_RECORDED;
    if (owner) {
        ledger_catch_up(&guard->ledger);
        owner = ledger_find(&guard->ledger, path);
    } else if (!is_given_up(guard, path) && !path_is_cache(path, guard->project)) {
        owner = classify(guard, thread, path, use);
        ledger_record(&guard->ledger, path, owner);
    }
    guard->has_met_users_file |= owner_is_user(owner);
    return owner;
}
