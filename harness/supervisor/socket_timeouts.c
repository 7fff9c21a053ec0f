/* Remembers each SO_RCVTIMEO, since nothing in /proc shows that a read has such a limit. */
#include "harness/supervisor/task.h"

#include "harness/base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

struct socket_timeout {
    pid_t process; /* the process that set it, and through which descriptor */
    int descriptor;
    ino_t socket;
    int64_t ns;
};

static ino_t socket_behind(const struct task *task, int descriptor)
{
    char link[64];
    struct stat facts;
    snprintf(link, sizeof link, "/proc/%d/fd/%d", task->thread, descriptor);
    return stat(link, &facts) == 0 && S_ISSOCK(facts.st_mode) ? facts.st_ino : 0;
}

/* Forgets those of the socket, and of the process's descriptor, or of any if that is -1. */
static void forget(const struct task *task, int descriptor, ino_t socket)
{
    struct list *timeouts = &task->tree->supervisor->time.socket_timeouts;
    for (size_t i = timeouts->count; i--;) {
        struct socket_timeout *timeout = timeouts->items[i];
        if (timeout->socket == socket || (timeout->process == task->process &&
                                          (descriptor < 0 || timeout->descriptor == descriptor))) {
            list_remove(timeouts, timeout);
            free(timeout);
        }
    }
}

bool socket_timeouts_add_rules(scmp_filter_ctx rules)
{
    return seccomp_rule_add(rules, SCMP_ACT_TRACE(0), SYS_setsockopt, 2,
                            SCMP_A1(SCMP_CMP_MASKED_EQ, UINT32_MAX, SOL_SOCKET),
                            SCMP_A2(SCMP_CMP_MASKED_EQ, UINT32_MAX, SO_RCVTIMEO)) == 0;
}

bool socket_timeouts_serve(struct task *task, const struct syscall *call)
{
    const uint64_t *arguments = call->arguments;
    if (call->number != SYS_setsockopt || (int)arguments[1] != SOL_SOCKET ||
        (int)arguments[2] != SO_RCVTIMEO)
        return false;
    struct socket_timeout timeout = {task->process, (int)arguments[0], 0, -1};
    struct timespec time;
    if ((socklen_t)arguments[4] >= sizeof time &&
        tracee_read(task->thread, arguments[3], &time, sizeof time))
        timeout.ns = clock_parse(time, NS_PER_US);
    timeout.socket = timeout.ns < 0 ? 0 : socket_behind(task, timeout.descriptor);
    if (timeout.socket)
        forget(task, timeout.descriptor, timeout.socket);
    if (timeout.socket && timeout.ns) {
        struct socket_timeout *kept = allocate(sizeof *kept);
        *kept = timeout;
        list_append(&task->tree->supervisor->time.socket_timeouts, kept);
    }
    task_go(task);
    return true;
}

int64_t socket_timeouts_find(const struct task *task, int descriptor)
{
    const struct list *timeouts = &task->tree->supervisor->time.socket_timeouts;
    ino_t socket = timeouts->count ? socket_behind(task, descriptor) : 0;
    list_foreach (struct socket_timeout, timeout, timeouts)
        if (timeout->socket == socket)
            return timeout->ns;
    return NEVER;
}

void socket_timeouts_note_exit(const struct task *task)
{
    forget(task, -1, 0);
}
