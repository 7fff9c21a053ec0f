#include "runner/jobs/scratch.h"

#include "harness/base/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void run_janitor(const char *path, int lifeline)
{
    setsid(); /* out of reach of a kill aimed at the whole group */
    char unused;
    TEMP_FAILURE_RETRY(read(lifeline, &unused, 1));
    folder_remove(path);
    exit(EXIT_SUCCESS);
}

static bool start_janitor(struct scratch *scratch)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    fflush(NULL);
    scratch->lifeline = ends[0];
    scratch->janitor = fork();
    if (scratch->janitor <= 0)
        close(ends[0]);
    if (scratch->janitor == 0)
        run_janitor(scratch->path, ends[1]);
    close(ends[1]);
    return scratch->janitor > 0;
}

bool scratch_open(struct scratch *scratch, struct error *error)
{
    scratch->path = folder_make_scratch(error);
    if (!scratch->path)
        return false;
    if (chmod(scratch->path, SCRATCH_MODE) == 0 && start_janitor(scratch))
        return true;
    error_set(error, "idemrig: cannot set up %s: %s", scratch->path, strerror(errno));
    folder_remove(scratch->path);
    free(scratch->path);
    return false;
}

void scratch_close(struct scratch *scratch)
{
    shutdown(scratch->lifeline, SHUT_RDWR);
    close(scratch->lifeline);
    TEMP_FAILURE_RETRY(waitpid(scratch->janitor, NULL, 0));
    folder_remove(scratch->path); /* in case someone killed the janitor */
    free(scratch->path);
}

char *subfolder_make(const char *parent, const char *name, mode_t mode, struct error *error)
{
    char *path = text_format("%s/%s", parent, name);
    if (mkdir(path, mode) == 0 ? chmod(path, mode) == 0 : errno == EEXIST)
        return path;
    error_set(error, "idemrig: cannot make %s: %s", path, strerror(errno));
    free(path);
    return NULL;
}
