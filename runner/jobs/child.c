#include "runner/jobs/child.h"

#include "harness/base/memory.h"
#include "runner/jobs/stop.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long a child may take to wind down before it is killed. */
enum { GRACE_MS = 20000 };

static bool bind_to_parent(pid_t parent)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    return getppid() == parent;
}

struct child *child_start(struct list *children, void (*run)(int socket, const void *context),
                          const void *context, struct error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        error_set(error, "idemrig: cannot reach a worker: %s", strerror(errno));
        return NULL;
    }
    fflush(NULL); /* or the child's exit() would print it all again */
    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        list_foreach (const struct child, sibling, children)
            close(sibling->socket);
        if (bind_to_parent(parent))
            run(ends[1], context);
        exit(EXIT_SUCCESS); /* not _exit, which would lose the coverage counters */
    }
    close(ends[1]);
    if (pid < 0) {
        error_set(error, "idemrig: cannot start a worker: %s", strerror(errno));
        close(ends[0]);
        return NULL;
    }
    struct child *child = allocate(sizeof *child);
    *child = (struct child){.pid = pid, .socket = ends[0]};
    list_append(children, child);
    return child;
}

struct child *child_await(const struct list *children, int timeout_ms)
{
    size_t count = children->count;
    struct pollfd *events = allocate((count + 1) * sizeof *events);
    for (size_t i = 0; i < count; i++) {
        const struct child *child = children->items[i];
        events[i] = (struct pollfd){.fd = child->socket, .events = POLLIN};
    }
    events[count] = (struct pollfd){.fd = stop_fd(), .events = POLLIN};
    struct child *ready = NULL;
    if (poll(events, count + 1, timeout_ms) > 0 && !events[count].revents)
        for (size_t i = 0; !ready && i < count; i++)
            ready = events[i].revents ? children->items[i] : NULL;
    free(events);
    return ready;
}

/*
 * Whether the child closes its socket in time. What it still sends is read and discarded, so that
 * it never blocks on a full socket.
 */
static bool falls_silent(const struct child *child)
{
    char discarded[BUFSIZ];
    struct pollfd event = {.fd = child->socket, .events = POLLIN};
    while (TEMP_FAILURE_RETRY(poll(&event, 1, GRACE_MS)) > 0)
        if (read(child->socket, discarded, sizeof discarded) <= 0)
            return true;
    return false;
}

void child_end(struct list *children, struct child *child)
{
    shutdown(child->socket, SHUT_WR);
    if (!falls_silent(child))
        kill(child->pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(child->pid, NULL, 0));
    close(child->socket);
    list_remove(children, child);
    free(child);
}

void child_end_all(struct list *children)
{
    list_foreach (const struct child, child, children) { /* so that they wind down together */
        if (child->work)
            kill(child->pid, SIGTERM);
        shutdown(child->socket, SHUT_WR);
    }
    while (children->count)
        child_end(children, list_last(children));
    list_release(children, NULL);
}
