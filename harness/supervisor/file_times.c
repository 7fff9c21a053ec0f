/*
 * Shows files' times on the fake clock. The kernel stamps them with the real one, so after a jump
 * a new claim file would look long dead, and a worker's heartbeat file long silent.
 */
#include "harness/supervisor/task.h"

#include "harness/base/memory.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

struct jump {
    int64_t last_stamp_ns; /* that any file can have got before it */
    int64_t ahead_ns;
};

static int64_t stamp_ns(int file)
{
    struct stat facts;
    bool is_stamped = futimens(file, NULL) == 0 && fstat(file, &facts) == 0;
    return is_stamped ? timespec_to_ns(facts.st_mtim) : clock_real_ns(CLOCK_REALTIME_COARSE);
}

/*
 * Stamps come from a coarse clock, and until that ticks a new one would seem to precede the jump.
 * Stamping a file of our own shows when it has. Since Linux 6.13 that also moves it on at once.
 */
void file_times_note_jump(struct supervisor *supervisor)
{
    int file = memfd_create("stamp", MFD_CLOEXEC);
    struct jump *jump = allocate(sizeof *jump);
    jump->last_stamp_ns = stamp_ns(file);
    jump->ahead_ns = supervisor->time.page.settings[supervisor->time.page.current].ahead_ns;
    list_append(&supervisor->time.jumps, jump);
    while (stamp_ns(file) <= jump->last_stamp_ns)
        nanosleep(&(struct timespec){.tv_nsec = NS_PER_MS / 4}, NULL);
    close(file);
}

static struct timespec to_fake(const struct supervisor *supervisor, struct timespec stamp)
{
    /* A time in the real future was set by the program itself, from the fake clock. */
    if (stamp.tv_sec < 0 || stamp.tv_sec > clock_real_ns(CLOCK_REALTIME) / NS_PER_SECOND)
        return stamp;
    struct jump *const *jumps = (struct jump **)supervisor->time.jumps.items;
    size_t earlier = 0; /* how many jumps precede the stamp */
    for (size_t most = supervisor->time.jumps.count; earlier < most;) {
        size_t middle = (earlier + most) / 2;
        if (jumps[middle]->last_stamp_ns < timespec_to_ns(stamp))
            earlier = middle + 1;
        else
            most = middle;
    }
    return earlier ? timespec_from_ns(timespec_to_ns(stamp) + jumps[earlier - 1]->ahead_ns) : stamp;
}

static void move_stat(struct task *task, struct syscall *call)
{
    uint64_t address = call->arguments[call->number == SYS_newfstatat ? 2 : 1];
    struct stat facts;
    if (call->result != 0 || !tracee_read(task->thread, address, &facts, sizeof facts))
        return;
    struct timespec *stamps[] = {&facts.st_atim, &facts.st_mtim, &facts.st_ctim};
    for (size_t i = 0; i < COUNT_OF(stamps); i++)
        *stamps[i] = to_fake(task->tree->supervisor, *stamps[i]);
    tracee_write(task->thread, address, &facts, sizeof facts);
}

static void move_statx(struct task *task, struct syscall *call)
{
    struct statx facts;
    if (call->result != 0 || !tracee_read(task->thread, call->arguments[4], &facts, sizeof facts))
        return;
    struct statx_timestamp *stamps[] = {&facts.stx_atime, &facts.stx_btime, &facts.stx_ctime,
                                        &facts.stx_mtime};
    for (size_t i = 0; i < COUNT_OF(stamps); i++) {
        struct timespec real = {stamps[i]->tv_sec, stamps[i]->tv_nsec};
        struct timespec fake = to_fake(task->tree->supervisor, real);
        stamps[i]->tv_sec = fake.tv_sec;
        stamps[i]->tv_nsec = fake.tv_nsec;
    }
    tracee_write(task->thread, call->arguments[4], &facts, sizeof facts);
}

static const int stat_calls[] = {SYS_stat, SYS_lstat, SYS_fstat, SYS_newfstatat, SYS_statx};

bool file_times_add_rules(scmp_filter_ctx rules)
{
    int failures = 0;
    for (size_t i = 0; i < COUNT_OF(stat_calls); i++)
        failures |= seccomp_rule_add(rules, SCMP_ACT_TRACE(0), stat_calls[i], 0);
    return !failures;
}

static bool is_stat_call(long number)
{
    for (size_t i = 0; i < COUNT_OF(stat_calls); i++)
        if (stat_calls[i] == number)
            return true;
    return false;
}

bool file_times_serve(struct task *task, struct syscall *call)
{
    long number = call->number;
    if (!is_stat_call(number))
        return false;
    if (task->tree->supervisor->time.jumps.count)
        task_go_and_return(task, call, NULL, number == SYS_statx ? move_statx : move_stat);
    else
        task_go(task);
    return true;
}
