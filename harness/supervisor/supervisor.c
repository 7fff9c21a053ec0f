/* Follows threads through their stops, forks, execs and deaths. */
#include "harness/supervisor/task.h"

#include "harness/base/memory.h"
#include "harness/supervisor/guarding.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EVENTS_PER_TURN = 64 }; /* so that a busy subject cannot starve the caller's loop */

struct task *task_find(const struct supervisor *supervisor, pid_t thread)
{
    list_foreach (struct task, task, &supervisor->tasks)
        if (task->thread == thread)
            return task;
    return NULL;
}

struct task *task_add(struct process_tree *tree, pid_t thread)
{
    struct task *task = allocate(sizeof *task);
    *task = (struct task){.thread = thread, .process = thread, .tree = tree, .stat = -1};
    list_append(&tree->supervisor->tasks, task);
    return task;
}

static void task_free(void *item)
{
    struct task *task = item;
    if (task && task->stat >= 0)
        close(task->stat);
    free(task);
}

static void task_forget(struct supervisor *supervisor, pid_t thread)
{
    struct task *task = task_find(supervisor, thread);
    list_remove(&supervisor->tasks, task);
    if (task)
        timekeeping_note_death(task);
    task_free(task);
}

void task_go(struct task *task)
{
    ptrace(PTRACE_CONT, task->thread, 0, 0);
}

void task_go_and_return(struct task *task, const struct syscall *entered, struct syscall *changed,
                        return_hook *hook)
{
    task->entered = *entered;
    task->first_argument = (changed ? changed : entered)->arguments[0];
    task->on_return = hook;
    if (changed)
        tracee_set_call(task->thread, changed);
    ptrace(PTRACE_SYSCALL, task->thread, 0, 0);
}

void task_answer(struct task *task, struct syscall *call, long result)
{
    call->number = -1;
    call->result = result;
    tracee_set_call(task->thread, call);
    task_go(task);
}

static struct task *adopt(const struct task *parent, pid_t thread)
{
    struct task *task = task_add(parent->tree, thread);
    if (thread_status_number(thread, "Tgid") == parent->process)
        task->process = parent->process;
    task->parent = task->process == parent->process ? parent->parent : parent->process;
    task->is_gathered = parent->is_gathered;
    task->generation = parent->generation + (task->process != parent->process);
    timekeeping_note_birth(parent, task);
    if (task->tree->dying || task->tree->has_overrun)
        kill(task->process, SIGKILL);
    else
        process_tree_enforce_limit(task->tree);
    return task;
}

/* A new thread may report before the one that made it. Without a living parent it is a stray. */
static struct task *adopt_early(struct supervisor *supervisor, pid_t thread)
{
    pid_t process = (pid_t)thread_status_number(thread, "Tgid");
    pid_t maker = process == thread ? (pid_t)thread_status_number(thread, "PPid") : process;
    list_foreach (struct task, parent, &supervisor->tasks)
        if (parent->process == maker)
            return adopt(parent, thread);
    kill(thread, SIGKILL);
    return NULL;
}

static pid_t event_thread(const struct task *task)
{
    unsigned long thread = 0;
    ptrace(PTRACE_GETEVENTMSG, task->thread, 0, &thread);
    return (pid_t)thread;
}

static void serve_fork(struct task *parent)
{
    pid_t child = event_thread(parent);
    siginfo_t event;
    if (!task_find(parent->tree->supervisor, child) &&
        waitid(P_PID, child, &event, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0)
        adopt(parent, child);
    task_go(parent);
}

static void serve_exec(struct task *task)
{
    pid_t former = event_thread(task);
    if (former != task->thread)
        task_forget(task->tree->supervisor, former);
    task->held = false;
    task->on_return = NULL;
    last_exec_note(task);
    timekeeping_note_exec(task);
    task_go(task);
}

static void serve_entry(struct task *task)
{
    struct syscall call;
    if (tracee_get_call(task->thread, &call) && !timekeeping_serve(task, &call))
        calls_serve(task, &call);
}

/* False if the stop is of no concern, or the thread has died. */
static bool read_return(const struct task *task, struct syscall *call)
{
    if (task->on_return)
        return tracee_get_return(task->thread, task->first_argument, call);
    return timekeeping_has_interrupted(task) &&
           tracee_get_interrupted(task->thread, &task->time.interrupted_call, call);
}

/* A call has returned, or the thread was interrupted for a jump of the clock, or both. */
static void serve_return(struct task *task)
{
    struct syscall found;
    bool stays = false;
    bool is_interrupted = timekeeping_has_interrupted(task);
    if (read_return(task, &found)) {
        struct syscall call = found;
        stays = is_interrupted && parking_serve(task, &call);
        if (task->on_return)
            task->on_return(task, &call);
        if (is_interrupted)
            timekeeping_serve_interrupt(task, &call);
        if (call_cannot_restart(&found, &call))
            loan_open_to_restart(task, &call);
        (task->on_return ? tracee_set_return : tracee_set_interrupted)(task->thread, &call);
    }
    task->on_return = NULL;
    if (!stays)
        task_go(task);
}

static void serve_stop(struct task *task, int status)
{
    int signal = WSTOPSIG(status);
    switch (status >> 16) {
    case PTRACE_EVENT_SECCOMP:
        serve_entry(task);
        break;
    case PTRACE_EVENT_CLONE:
    case PTRACE_EVENT_FORK:
    case PTRACE_EVENT_VFORK:
        serve_fork(task);
        break;
    case PTRACE_EVENT_EXEC:
        serve_exec(task);
        break;
    case PTRACE_EVENT_STOP:
        if (signal == SIGTRAP)
            serve_return(task);
        else
            ptrace(PTRACE_LISTEN, task->thread, 0, 0);
        break;
    default:
        if (signal == (SIGTRAP | 0x80))
            serve_return(task);
        else
            ptrace(PTRACE_CONT, task->thread, 0, signal);
    }
}

static void serve_death(struct supervisor *supervisor, pid_t thread, int status)
{
    const struct task *dead = task_find(supervisor, thread);
    list_foreach (struct task, task, &supervisor->tasks)
        task->may_be_reaping |= dead && dead->process == thread && dead->parent == task->process;
    task_forget(supervisor, thread);
    list_foreach (struct process_tree, tree, &supervisor->trees) {
        if (tree->leader == thread && !tree->leader_ended) {
            tree->leader_ended = true;
            tree->status = status;
            if (tree->on_leader_end && !tree->dying)
                tree->on_leader_end(tree->owner, status);
        }
    }
}

static bool serve_event(struct supervisor *supervisor, int options)
{
    int status = 0;
    pid_t thread = waitpid(-1, &status, __WALL | options);
    if (thread <= 0)
        return false;
    if (!WIFSTOPPED(status)) {
        serve_death(supervisor, thread, status);
        return true;
    }
    struct task *task = task_find(supervisor, thread);
    if (task || (task = adopt_early(supervisor, thread)))
        serve_stop(task, status);
    return true;
}

bool supervisor_serve_one(struct supervisor *supervisor)
{
    return serve_event(supervisor, 0);
}

bool supervisor_serve(struct supervisor *supervisor)
{
    for (int i = 0; i < EVENTS_PER_TURN; i++)
        if (!serve_event(supervisor, WNOHANG))
            return false;
    return true;
}

static bool ptrace_is_allowed(void)
{
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        pause();
        _exit(0);
    }
    if (child < 0)
        return false;
    bool allowed = ptrace(PTRACE_SEIZE, child, 0, PTRACE_O_TRACESECCOMP | PTRACE_O_EXITKILL) == 0;
    kill(child, SIGKILL);
    waitpid(child, NULL, __WALL);
    return allowed;
}

struct supervisor *supervisor_new(void)
{
    struct supervisor *supervisor = allocate(sizeof *supervisor);
    supervisor->guard = guard_new();
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* daemons come to us, not to init */
    supervisor->traces = ptrace_is_allowed() && filter_build(&supervisor->filter, true) &&
                         filter_build(&supervisor->filter_without_stats, false);
    supervisor->timed_files.changed = json_object();
    return supervisor;
}

bool supervisor_traces(const struct supervisor *supervisor)
{
    return supervisor->traces;
}

static bool kill_children(void)
{
    FILE *children = fopen("/proc/thread-self/children", "re");
    if (!children)
        return false;
    bool any = false;
    char *word = NULL;
    size_t capacity = 0;
    while (getdelim(&word, &capacity, ' ', children) > 0) {
        pid_t child = (pid_t)strtol(word, NULL, 10);
        any |= child > 0 && kill(child, SIGKILL) == 0;
    }
    free(word);
    fclose(children);
    return any;
}

void supervisor_free(struct supervisor *supervisor)
{
    /* The children of each one killed become ours, so this reaches every descendant. */
    while (kill_children() && supervisor_serve_one(supervisor))
        continue;
    list_release(&supervisor->tasks, task_free);
    list_release(&supervisor->trees, NULL);
    timekeeping_release(supervisor);
    list_release(&supervisor->mapped_files, free);
    free(supervisor->filter.filter);
    free(supervisor->filter_without_stats.filter);
    json_decref(supervisor->timed_files.changed);
    guard_free(supervisor->guard);
    free(supervisor->overrun);
    free(supervisor);
}
