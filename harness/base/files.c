#include "harness/base/files.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail(struct error *error, const char *action, const char *path, int cause)
{
    error_set(error, "cannot %s %s: %s", action, path, strerror(cause));
    errno = cause;
    return false;
}

bool file_read(const char *path, size_t limit, struct buffer *contents, struct error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return fail(error, "read", path, errno);

    char chunk[16384];
    size_t total = 0;
    size_t size = 0;
    while ((size = fread(chunk, 1, sizeof chunk, file)) > 0 && (total += size) <= limit)
        buffer_add(contents, chunk, size);
    int cause = ferror(file) ? errno : 0;
    fclose(file);

    if (total > limit) {
        error_set(error, "cannot read %s: it is larger than the limit of %zu bytes", path, limit);
        errno = EFBIG;
        return false;
    }
    return cause == 0 || fail(error, "read", path, cause);
}

static bool write_whole(const char *path, const char *mode, const void *data, size_t size)
{
    FILE *file = fopen(path, mode);
    if (!file)
        return false;
    bool written = size == 0 || fwrite(data, 1, size, file) == size;
    return fclose(file) == 0 && written;
}

bool file_replace(const char *path, const void *data, size_t size, struct error *error)
{
    /* A device or pipe, such as /dev/stdout, is written to and never replaced. */
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return write_whole(path, "wbe", data, size) || fail(error, "write", path, errno);

    char *draft = text_format("%s.%d.tmp", path, (int)getpid());
    bool replaced = write_whole(draft, "wbxe", data, size) &&
                    (!exists || chmod(draft, old.st_mode & ACCESSPERMS) == 0) &&
                    rename(draft, path) == 0;
    int cause = errno;
    if (!replaced)
        unlink(draft);
    free(draft);
    return replaced || fail(error, "write", path, cause);
}

char *folder_make_scratch(struct error *error)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    char *pattern = text_format("%s/idemrig-XXXXXX", parent);
    char *folder = mkdtemp(pattern) ? realpath(pattern, NULL) : NULL;
    if (!folder)
        fail(error, "make a scratch folder in", parent, errno);
    free(pattern);
    return folder;
}

void folder_remove(const char *path)
{
    char *roots[] = {(char *)path, NULL};
    FTS *walk = path ? fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL) : NULL;
    if (!walk)
        return;
    for (const FTSENT *entry = fts_read(walk); entry; entry = fts_read(walk)) {
        if (entry->fts_info == FTS_D)
            chmod(entry->fts_path, S_IRWXU); /* a subject may have left it read-only */
        else
            remove(entry->fts_path);
    }
    fts_close(walk);
}

char *path_beside(const char *file, const char *name)
{
    const char *slash = name[0] == '/' ? NULL : strrchr(file, '/');
    return text_format("%.*s%s", slash ? (int)(slash + 1 - file) : 0, file, name);
}
