/* How long the world is sure to go on sleeping, so that the time can be skipped with no effect. */
#include "harness/supervisor/clock.h"

#include "harness/supervisor/task.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/*
 * Whoever is at the other end of a socket that leads out of the world keeps real time. So may a
 * timerfd that was not seen to be made or set, such as a duplicate.
 */
static bool listens_to_real_time(const struct task *task)
{
    char link[320];
    snprintf(link, sizeof link, "/proc/%d/fd", task->thread);
    DIR *descriptors = opendir(link);
    if (!descriptors)
        return true;
    bool listens = false;
    for (const struct dirent *entry; !listens && (entry = readdir(descriptors));) {
        char name[64] = "";
        snprintf(link, sizeof link, "/proc/%d/fd/%s", task->thread, entry->d_name);
        if (readlink(link, name, sizeof name - 1) > 0)
            listens = (text_is(name, "anon_inode:[timerfd]") &&
                       !timers_know_file(task, (int)strtol(entry->d_name, NULL, 10))) ||
                      (text_starts(name, "socket:") && sockets_may_lead_out(task, link));
    }
    closedir(descriptors);
    return listens;
}

size_t supervisor_count_threads(const struct supervisor *supervisor)
{
    return supervisor->tasks.count;
}

/* A thread that feels no jump sleeps on real time, so it must be out of the way for all of it. */
static int64_t left_ns_of(struct task *task, int64_t horizon_ms)
{
    if (task->held || task->parking == PARKED)
        return NEVER;
    if (task_may_wake(task))
        return sleepers_left_ns(task);
    return sleepers_real_left_ns(task) / NS_PER_MS >= horizon_ms ? NEVER : 0;
}

int64_t supervisor_sure_sleep_ms(const struct supervisor *supervisor, int64_t horizon_ms)
{
    if (!supervisor->traces || supervisor_activity(supervisor) != ASLEEP)
        return 0;
    int64_t least_ns = NEVER;
    list_foreach (struct task, task, &supervisor->tasks) {
        int64_t left_ns = left_ns_of(task, horizon_ms);
        bool is_main = task->thread == task->process;
        int64_t ring_ns = is_main ? timers_left_ns(task) : NEVER;
        left_ns = ring_ns < left_ns ? ring_ns : left_ns;
        if (left_ns <= 0 || (is_main && listens_to_real_time(task)))
            return 0;
        least_ns = left_ns < least_ns ? left_ns : least_ns;
    }
    int64_t least_ms = (least_ns - 1) / NS_PER_MS + 1;
    return least_ms < horizon_ms ? least_ms : horizon_ms;
}
