/* Which files of certificates the world's programs have read. They are known by their names. */
#include "harness/supervisor/guarding.h"

#include "harness/base/json.h"

#include <string.h>

enum { MOST_FILES = 100 };

static bool may_hold_certificates(const char *path)
{
    const char *name = basename(path);
    const char *dot = strrchr(name, '.');
    /*
     * The system's authorities are there. Some runtimes read them all, and a few expire each year.
     */
    if (text_starts(path, "/usr/share/"))
        return false;
    return dot ? text_has_word(".pem .crt .cer .cert .ca .key", dot) : strstr(name, "cert") != NULL;
}

void certificate_files_note(const struct task *task, const char *path)
{
    json_t *files = guard_of(task)->certificate_files;
    if (task->tree->role == ROLE_PREPARATION || !may_hold_certificates(path))
        return;
    if (!json_object_get(files, path) && json_object_size(files) < MOST_FILES)
        json_object_set_new_nocheck(files, path, json_object());
    if (json_object_get(files, path))
        set_add(json_object_get(files, path), task->tree->name);
}

const json_t *guard_list_certificate_files(const struct supervisor *supervisor)
{
    return supervisor->guard->certificate_files;
}
