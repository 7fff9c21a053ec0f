/*
 * `supervise COMMAND` runs a shell command as a trial would that lets every step go, with the clock
 * an hour ahead, until it ends or SIGTERM comes. It first prints the monotonic time of the start in
 * nanoseconds, so that its own start-up is not counted.
 */
#include "harness/process/loop.h"
#include "harness/supervisor/clock.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { HOUR_MS = 3600 * 1000 };

static enum step_fate let_go(void *context, struct process_tree *family, const struct step *step)
{
    (void)context;
    (void)family;
    (void)step;
    return STEP_GOES;
}

static void print_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    dprintf(STDOUT_FILENO, "%ld\n", now.tv_sec * 1000000000 + now.tv_nsec);
}

int main(int count, char **arguments)
{
    if (count != 2)
        errx(EXIT_FAILURE, "give one shell command");
    struct loop *loop = loop_new();
    struct supervisor *supervisor = loop_supervisor(loop);
    if (!supervisor_traces(supervisor))
        errx(EXIT_FAILURE, "ptrace is not allowed here");
    supervisor_jump(supervisor, HOUR_MS, 0);

    struct error error;
    struct launch launch = {.name = "the subject",
                            .command = arguments[1],
                            .folder = ".",
                            .input = -1,
                            .output = STDOUT_FILENO,
                            .errors = STDERR_FILENO};
    print_time();
    struct process_tree *family = process_tree_start(supervisor, &launch, &error);
    if (!family)
        errx(EXIT_FAILURE, "%s", error.text);
    family->watcher = let_go;
    while (process_tree_is_alive(family) && !loop_is_stopping(loop))
        loop_turn(loop, -1);
    process_tree_free(family);
    loop_free(loop);
    return EXIT_SUCCESS;
}
