/* What /proc says of our threads: whether they sleep, and which locks they hold. */
#include "harness/supervisor/task.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { HIGHEST_KEPT_DESCRIPTOR = 512 }; /* half of the usual limit */

static void read_small_file(int folder, const char *path, char *text, size_t capacity)
{
    int file = openat(folder, path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? 0 : read(file, text, capacity - 1);
    text[size > 0 ? size : 0] = '\0';
    if (file >= 0)
        close(file);
}

void thread_read_file(pid_t thread, const char *name, char *text, size_t capacity)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", thread, thread, name);
    read_small_file(AT_FDCWD, path, text, capacity);
}

/* From a file with "field: number" on each line but its first. */
static long read_number(pid_t thread, const char *file, const char *field, int base, long usual)
{
    char text[8192];
    char label[64];
    thread_read_file(thread, file, text, sizeof text);
    size_t length = (size_t)snprintf(label, sizeof label, "\n%s:", field);
    const char *found = strstr(text, label);
    return found ? (long)strtoul(found + length, NULL, base) : usual;
}

long thread_status_number(pid_t thread, const char *field)
{
    return read_number(thread, "status", field, 10, -1);
}

bool thread_has_signal_in(pid_t thread, const char *set, int signal)
{
    return read_number(thread, "status", set, 16, 0) & 1L << (signal - 1);
}

/* A signal is blocked to be read from a descriptor or waited for, but not while that wait lasts. */
bool thread_may_handle(pid_t thread, int signal)
{
    char call[16];
    thread_read_file(thread, "syscall", call, sizeof call);
    return thread_has_signal_in(thread, "SigCgt", signal) ||
           thread_has_signal_in(thread, "SigIgn", signal) ||
           thread_has_signal_in(thread, "SigBlk", signal) ||
           strtol(call, NULL, 10) == SYS_rt_sigtimedwait;
}

int thread_descriptor_flags(pid_t thread, int descriptor)
{
    char file[32];
    snprintf(file, sizeof file, "fdinfo/%d", descriptor);
    return (int)read_number(thread, file, "flags", 8, 0);
}

/*
 * A thread is shown as asleep all through a wait(2) that reaps a child, which is long enough to be
 * preempted in. Its "syscall" file is dearer to read, but is not deceived.
 */
static bool is_still_reaping(struct task *task)
{
    char call[16];
    if (task->may_be_reaping) {
        thread_read_file(task->thread, "syscall", call, sizeof call);
        task->may_be_reaping = text_starts(call, "running");
    }
    return task->may_be_reaping;
}

/* Opening costs several times what reading does, so the file stays open if there is room. */
static void read_stat(struct task *task, char *text, size_t capacity)
{
    if (task->stat < 0) {
        char path[64];
        snprintf(path, sizeof path, "/proc/%d/task/%d/stat", task->thread, task->thread);
        task->stat = open(path, O_RDONLY | O_CLOEXEC);
    }
    ssize_t size = pread(task->stat, text, capacity - 1, 0);
    text[size > 0 ? size : 0] = '\0';
    if (task->stat > HIGHEST_KEPT_DESCRIPTOR) {
        close(task->stat);
        task->stat = -1;
    }
}

/* One that waits for the disk, or for us, is still at work. */
static bool is_asleep(struct task *task)
{
    char stat[128];
    if (task->held || task->parking == PARKED)
        return true;
    if (is_still_reaping(task))
        return false;
    read_stat(task, stat, sizeof stat);
    const char *name_end = strrchr(stat, ')');
    return name_end && (text_starts(name_end, ") S") || text_starts(name_end, ") Z"));
}

static int64_t processor_time(const struct supervisor *supervisor)
{
    int64_t total = 0;
    list_foreach (struct task, task, &supervisor->tasks) {
        clockid_t clock;
        struct timespec used;
        if (task->thread == task->process && clock_getcpuclockid(task->process, &clock) == 0 &&
            clock_gettime(clock, &used) == 0)
            total += timespec_to_ns(used);
    }
    return total;
}

int64_t supervisor_work_ms(const struct supervisor *supervisor)
{
    return processor_time(supervisor) / NS_PER_MS;
}

enum activity supervisor_activity(const struct supervisor *supervisor)
{
    /* Work handed from a thread not yet looked at to one already passed shows as time used. */
    int64_t used = processor_time(supervisor);
    for (size_t i = supervisor->tasks.count; i--;) /* the youngest is the likeliest to be awake */
        if (!is_asleep(supervisor->tasks.items[i]))
            return AT_WORK;
    return processor_time(supervisor) == used ? ASLEEP : DOZING;
}

bool process_is_alive(pid_t process)
{
    return thread_status_number(process, "VmSize") > 0; /* a zombie has no memory */
}

int process_count_locks(pid_t process)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fdinfo", process);
    DIR *descriptors = opendir(path);
    if (!descriptors)
        return 0;
    int locks = 0;
    for (const struct dirent *entry; (entry = readdir(descriptors));) {
        char facts[2048];
        read_small_file(dirfd(descriptors), entry->d_name, facts, sizeof facts);
        for (const char *at = facts; (at = strstr(at, " WRITE ")); at++)
            locks++;
    }
    closedir(descriptors);
    return locks;
}
