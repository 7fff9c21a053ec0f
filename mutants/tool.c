#include "mutants/tool.h"

#include "harness/base/record.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Closes the file. */
static void take_contents(int file, struct buffer *contents)
{
    char block[BUFSIZ];
    lseek(file, 0, SEEK_SET);
    for (ssize_t size; contents && (size = read(file, block, sizeof block)) > 0;)
        buffer_add(contents, block, (size_t)size);
    close(file);
}

struct tool tool_start(const char *folder, const char *const *arguments)
{
    struct tool tool = {.name = text_intern(arguments[0]),
                        .printed = memfd_create("output", MFD_CLOEXEC),
                        .complained = memfd_create("errors", MFD_CLOEXEC)};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, tool.printed, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, tool.complained, STDERR_FILENO);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    tool.failure = posix_spawnp(&tool.pid, tool.name, &actions, NULL, (char **)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return tool;
}

bool tool_finish(struct tool tool, struct buffer *output, struct error *error)
{
    int status = -1;
    if (!tool.failure)
        TEMP_FAILURE_RETRY(waitpid(tool.pid, &status, 0));

    struct buffer complaint = {0};
    take_contents(tool.printed, output);
    take_contents(tool.complained, &complaint);
    if (tool.failure)
        error_set(error, "cannot run %s: %s", tool.name, strerror(tool.failure));
    else if (status != 0 && complaint.size)
        error_set(error, "%s", buffer_text(&complaint));
    else if (status != 0)
        error_set(error, "%s failed without a word", tool.name);
    buffer_release(&complaint);
    return status == 0;
}

bool tool_run(const char *folder, const char *const *arguments, struct buffer *output,
              struct error *error)
{
    return tool_finish(tool_start(folder, arguments), output, error);
}

bool tool_is_on_path(const char *name)
{
    bool found = false;
    for (const char *folders = getenv("PATH"); folders && !found;) {
        const char *end = strchrnul(folders, ':');
        char *path = text_format("%.*s/%s", (int)(end - folders), folders, name);
        found = access(path, X_OK) == 0;
        free(path);
        folders = *end ? end + 1 : NULL;
    }
    return found;
}
