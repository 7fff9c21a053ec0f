#include "runner/outputs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* `prefix` is the start of a path. Leaves errno set on failure. */
static bool can_create(const char *prefix)
{
    char *probe = text_format("%s.XXXXXX", prefix);
    int file = mkstemp(probe);
    if (file >= 0) {
        unlink(probe);
        close(file);
    }
    free(probe);
    return file >= 0;
}

static bool check_report(const char *path, struct error *error)
{
    const char *extension = strrchr(path, '.');
    if (text_is(extension, ".yaml") || text_is(extension, ".yml"))
        return error_set(error, "idemrig: --json takes the file to write, and would replace %s",
                         path);
    struct stat status;
    bool is_special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    if (is_special && S_ISDIR(status.st_mode))
        return error_set(error, "idemrig: cannot write %s: it is a folder", path);
    if (!is_special && lstat(path, &status) == 0 && S_ISLNK(status.st_mode))
        return error_set(error, "idemrig: cannot write %s: that would replace a link", path);
    bool writable = is_special ? access(path, W_OK) == 0 : can_create(path);
    return writable || error_set(error, "idemrig: cannot write %s: %s", path, strerror(errno));
}

static char *make_logs(const char *path, struct error *error)
{
    char *folder = text_format("%s/", path);
    for (char *slash = strchr(folder + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(folder, 0777); /* the probe below tells whether it mattered */
        *slash = '/';
    }
    char *absolute = can_create(folder) ? realpath(folder, NULL) : NULL;
    if (!absolute)
        error_set(error, "idemrig: cannot keep logs in %s: %s", path, strerror(errno));
    free(folder);
    return absolute;
}

bool outputs_prepare(const struct options *options, char **logs, struct error *error)
{
    /* The logs come first, since the report may be meant to lie among them. */
    *logs = options->logs ? make_logs(options->logs, error) : NULL;
    if (options->logs && !*logs)
        return false;
    return !options->json || check_report(options->json, error);
}
