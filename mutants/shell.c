#include "mutants/shell.h"

#include "harness/base/files.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_CHILD_LIST = 1 << 20 };

int shell_spawn(const char *command, const char *folder, int output, pid_t *shell)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addchdir_np(&actions, folder);

    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID);

    char *arguments[] = {"sh", "-c", (char *)command, NULL};
    int failure = posix_spawn(shell, "/bin/sh", &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

void shell_end(pid_t shell)
{
    kill(-shell, SIGKILL);
    waitpid(shell, NULL, 0);
    shell_end_orphans(0);
}

/*
 * The children of each one that is killed become ours in turn, so it goes round until none is left.
 */
void shell_end_orphans(pid_t shell)
{
    for (bool any = true; any;) {
        struct buffer children = {0};
        struct error ignored;
        file_read("/proc/thread-self/children", LONGEST_CHILD_LIST, &children, &ignored);
        any = false;
        char *rest = (char *)buffer_text(&children);
        for (pid_t child; (child = (pid_t)strtol(rest, &rest, 10)) > 0;)
            any |= child != shell && kill(child, SIGKILL) == 0 && waitpid(child, NULL, 0) == child;
        buffer_release(&children);
    }
}
