/* Decides which threads and timers catch up on the clock's jumps, and when. */
#include "harness/supervisor/clock.h"

#include "harness/supervisor/task.h"

void process_tree_note_bystanders(struct process_tree *tree)
{
    list_foreach (struct task, task, &tree->supervisor->tasks) {
        if (task->tree == tree) {
            task->time.is_bystander = true;
            timers_note_bystanders(task);
        }
    }
}

static bool has_held_sibling(const struct task *task)
{
    list_foreach (struct task, other, &task->tree->supervisor->tasks)
        if (other != task && other->process == task->process && other->held)
            return true;
    return false;
}

bool task_may_wake(const struct task *task)
{
    return !task->held && task->parking != PARKED && !task->time.loan.is_open &&
           (!process_tree_is_frozen(task->tree) ||
            (task->time.is_bystander && has_held_sibling(task)));
}

static bool has_overslept(const struct task *task)
{
    return (task->time.has_overslept || timers_are_behind(task)) && task_may_wake(task);
}

int supervisor_youngest_asleep(const struct supervisor *supervisor)
{
    int youngest = -1;
    list_foreach (struct task, task, &supervisor->tasks)
        if (task->generation > youngest && has_overslept(task))
            youngest = task->generation;
    return youngest;
}

/*
 * One thread of a process sets all of its timers. It is best one that sleeps in a call that we
 * know, since that call can be interrupted with no effect.
 */
static bool is_to_set_timers(struct task *task)
{
    if (!timers_are_behind(task))
        return false;
    bool sleeps = sleepers_look(task);
    list_foreach (struct task, other, &task->tree->supervisor->tasks) {
        if (other == task || other->process != task->process)
            continue;
        if (other->time.sets_timers || (!sleeps && task_may_wake(other) && sleepers_look(other)))
            return false;
    }
    return true;
}

bool supervisor_wake(struct supervisor *supervisor, int generation)
{
    bool any = false;
    list_foreach (struct task, task, &supervisor->tasks) {
        if (task->generation != generation || !has_overslept(task))
            continue;
        bool is_behind = task->time.has_overslept && sleepers_is_behind(task);
        task->time.has_overslept = false;
        task->time.sets_timers = is_to_set_timers(task);
        if (is_behind || task->time.sets_timers)
            any |= sleepers_interrupt(task);
    }
    return any;
}
