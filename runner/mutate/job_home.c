#include "runner/mutate/job_home.h"

#include "harness/base/files.h"
#include "runner/mutate/builds.h"

#include <stdlib.h>

void job_home_init(struct job_home *home, const struct task *task, char *folder)
{
    char *path = text_format("%s/copy", folder);
    *home = (struct job_home){.folder = folder,
                              .tree = builds_copy_of(task->context, task->builds->switched, path)};
}

bool job_home_restore(struct job_home *home, bool *replaced, struct error *error)
{
    if (home->copy)
        return reused_copy_restore(home->copy, replaced, error);
    home->copy = reused_copy_new(home->folder, home->tree, error);
    if (!home->copy)
        folder_remove(home->tree.to); /* or the next try would fail on what this one left */
    return home->copy != NULL;
}

void job_home_release(struct job_home *home)
{
    reused_copy_free(home->copy);
    folder_remove(home->folder);
    free((char *)home->tree.to);
    free(home->folder);
}
