/* Keeps a sleeping thread stopped in its sleep, where it holds no lock and no mutex. */
#include "harness/supervisor/task.h"

#include <errno.h>

bool supervisor_park(struct supervisor *supervisor, pid_t thread)
{
    struct task *task = task_find(supervisor, thread);
    if (!task || task->parking == PARKED || !sleepers_look(task))
        return false;
    task->parking = TO_BE_PARKED;
    return sleepers_interrupt(task);
}

bool parking_serve(struct task *task, const struct syscall *call)
{
    bool was_asleep =
        call->number >= 0 && (call->result == -EINTR || call->result == RESTART_WHERE_LEFT ||
                              call->result == RESTART_UNLESS_HANDLED);
    task->parking = task->parking == TO_BE_PARKED && was_asleep ? PARKED : NOT_PARKED;
    return task->parking == PARKED;
}

void supervisor_unpark(struct supervisor *supervisor)
{
    list_foreach (struct task, sleeper, &supervisor->tasks) {
        if (sleeper->parking == PARKED)
            task_go(sleeper);
        sleeper->parking = NOT_PARKED;
    }
}
