#include "harness/supervisor/file_names.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"

#include <ctype.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Three calls however deep the path is, where realpath makes one for each folder. */
static bool resolve_existing(char path[PATH_MAX], bool follows_last_link)
{
    int file = open(path, O_PATH | O_CLOEXEC | (follows_last_link ? 0 : O_NOFOLLOW));
    if (file < 0)
        return false;
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    ssize_t size = readlink(link, path, PATH_MAX - 1);
    if (size > 0)
        path[size] = '\0';
    close(file);
    return true;
}

void path_resolve(char path[PATH_MAX], bool follows_last_link)
{
    for (size_t size = strlen(path); size > 1 && path[size - 1] == '/';)
        path[--size] = '\0';
    char *slash = strrchr(path, '/');
    if (resolve_existing(path, follows_last_link) || !slash || slash == path)
        return;
    char *name = text_copy(slash);
    *slash = '\0';
    path_resolve(path, true);
    size_t used = text_is(path, "/") ? 0 : strlen(path);
    snprintf(path + used, PATH_MAX - used, "%s", name);
    free(name);
}

bool path_go_up(char *path)
{
    char *slash = strrchr(path, '/');
    if (!slash || slash == path)
        return false;
    *slash = '\0';
    return true;
}

bool path_is_within(const char *path, const char *folder)
{
    size_t size = text_is(folder, "/") ? 0 : strlen(folder);
    return text_starts(path, folder) && (path[size] == '/' || !path[size]);
}

static bool matches_any(const char *name, const char *const patterns[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(patterns[i], name, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

static bool has_word(const char *name, const char *word)
{
    size_t size = strlen(word);
    for (const char *at = name; (at = strcasestr(at, word)); at++)
        if ((at == name || !isalpha((unsigned char)at[-1])) && !isalpha((unsigned char)at[size]))
            return true;
    return false;
}

/* See https://bford.info/cachedir/. */
static bool has_cache_tag(const char *folder)
{
    char *tag = text_format("%s/CACHEDIR.TAG", folder);
    bool is_there = access(tag, F_OK) == 0;
    free(tag);
    return is_there;
}

bool path_is_cache(const char *path, const char *project)
{
    static const char *const caches[] = {"cache",   "caches", ".*cache",      "*[-_]cache", ".npm",
                                         ".gradle", ".m2",    "hsperfdata_*", "__pycache__"};
    /* SQLite's index of its log is rebuilt by whoever opens the database next. */
    static const char *const indexes[] = {"*-shm"};
    static const char *const databases[] = {"*.db*", "*.sqlite*"};
    const char *name = basename(path);
    if (matches_any(name, indexes, COUNT_OF(indexes)) ||
        (has_word(name, "cache") && !matches_any(name, databases, COUNT_OF(databases))))
        return true;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    do {
        if (path_is_within(project, folder))
            return false;
        if (matches_any(basename(folder), caches, COUNT_OF(caches)) ||
            text_is(folder, getenv("XDG_CACHE_HOME")) || text_is(folder, getenv("GOCACHE")) ||
            has_cache_tag(folder))
            return true;
    } while (path_go_up(folder));
    return false;
}

bool path_is_named_as_lock(const char *path)
{
    static const char *const locks[] = {"*.pid", "pid", "pidfile", "*.lock", "*.lck", "lock"};
    return matches_any(basename(path), locks, COUNT_OF(locks));
}

bool path_is_named_as_log(const char *path)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    return has_word(basename(path), "log") || has_word(basename(path), "logs") ||
           (path_go_up(folder) && text_has_word("log logs", basename(folder)));
}

const char *name_extension(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot : name + strlen(name);
}

bool name_is_generated(const char *name)
{
    const char *digit = strpbrk(name, "0123456789");
    const char *extension = name_extension(name);
    return digit && (digit < extension || digit == extension + 1);
}

/* Each word with a digit in it, or of hex digits as in a UUID, becomes '#', and so does "#-#". */
static void find_pattern(const char *name, char pattern[NAME_MAX + 1])
{
    size_t used = 0;
    for (const char *at = name; *at && at - name < NAME_MAX;) {
        size_t size = 0;
        while (isalnum((unsigned char)at[size]))
            size++;
        if (strcspn(at, "0123456789") < size || (size >= 4 && strspn(at, "abcdef") == size)) {
            if (used >= 2 && pattern[used - 2] == '#' && pattern[used - 1] == '-')
                used -= 2;
            pattern[used++] = '#';
            at += size;
            continue;
        }
        for (size = size ? size : 1; size && used < NAME_MAX; size--)
            pattern[used++] = *at++;
    }
    pattern[used] = '\0';
}

bool names_have_same_pattern(const char *one, const char *other)
{
    char patterns[2][NAME_MAX + 1];
    find_pattern(one, patterns[0]);
    find_pattern(other, patterns[1]);
    return text_is(patterns[0], patterns[1]);
}
