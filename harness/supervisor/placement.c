#include "harness/supervisor/placement.h"

#include "harness/supervisor/task.h"

static void place_threads(struct supervisor *supervisor, bool gathers)
{
    const struct placement *placement = &supervisor->placement;
    list_foreach (struct task, task, &supervisor->tasks) {
        if (task->is_gathered != gathers)
            sched_setaffinity(task->thread, sizeof(cpu_set_t),
                              gathers ? &placement->own : &placement->all);
        task->is_gathered = gathers;
    }
}

void supervisor_gather(struct supervisor *supervisor)
{
    place_threads(supervisor, supervisor->placement.seat);
}

void supervisor_scatter(struct supervisor *supervisor)
{
    place_threads(supervisor, false);
}

void supervisor_take_seat(struct supervisor *supervisor, size_t seat)
{
    struct placement *placement = &supervisor->placement;
    if (seat == placement->seat ||
        (!placement->seat && sched_getaffinity(0, sizeof placement->all, &placement->all) < 0))
        return;
    supervisor_scatter(supervisor);
    placement->seat = seat;
    placement->own = placement->all;
    for (size_t core = 0, passed = 0; seat && core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &placement->all) && ++passed != seat)
            CPU_CLR(core, &placement->own);
    sched_setaffinity(0, sizeof placement->own, &placement->own);
}

void placement_leave_seat(const struct supervisor *supervisor)
{
    if (supervisor->placement.seat)
        sched_setaffinity(0, sizeof supervisor->placement.all, &supervisor->placement.all);
}
