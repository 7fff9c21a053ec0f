/* Starts a command under the supervisor, and ends it with all that came of it. */
#include "harness/supervisor/task.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/supervisor/delays.h"
#include "harness/supervisor/guarding.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/seccomp.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <unistd.h>

enum {
    TRACE_OPTIONS = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |
                    PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD |
                    PTRACE_O_EXITKILL,
};

static void require(bool done, const char *what)
{
    if (!done) {
        dprintf(STDERR_FILENO, "idemrig: cannot %s: %s\n", what, strerror(errno));
        _exit(127);
    }
}

static void become_nobody(void)
{
    const struct passwd *nobody = getpwnam("nobody");
    require(nobody && setgroups(0, NULL) == 0 && setgid(nobody->pw_gid) == 0 &&
                setuid(nobody->pw_uid) == 0,
            "become the user nobody");
}

static void reset_signals(void)
{
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static enum role find_role(const struct supervisor *supervisor, const struct launch *launch)
{
    return supervisor->guard->is_preparing ? ROLE_PREPARATION : launch->role;
}

static _Noreturn void become(const struct supervisor *supervisor, const struct launch *launch,
                             const struct sock_fprog *filter)
{
    setsid();
    dup2(launch->input < 0 ? open("/dev/null", O_RDONLY) : launch->input, STDIN_FILENO);
    dup2(launch->output, STDOUT_FILENO);
    dup2(launch->errors, STDERR_FILENO);
    closefrom(STDERR_FILENO + 1);
    reset_signals();
    placement_leave_seat(supervisor);
    require(chdir(launch->folder) == 0, "enter the target's folder");
    if (guard_is_confining(supervisor) && find_role(supervisor, launch) != ROLE_COMMAND)
        require(confinement_enter(supervisor->guard), "confine it with Landlock");
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)launch->env, name, value)
        setenv(name, json_string_value(value), 1);
    if (launch->unprivileged && geteuid() == 0)
        become_nobody();
    if (supervisor->traces && !launch->is_unwatched)
        require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, filter) == 0,
                "install the seccomp filter");
    execl("/bin/sh", "sh", "-c", launch->command, (char *)NULL);
    require(false, "run /bin/sh");
    abort();
}

/* The child goes on only when told that it is traced, so that it can never outlive us. */
static pid_t fork_traced(struct supervisor *supervisor, const struct launch *launch)
{
    const struct sock_fprog *filter = timed_files_let_skip(supervisor, launch)
                                          ? &supervisor->filter_without_stats
                                          : &supervisor->filter;
    int gate[2];
    if (pipe2(gate, O_CLOEXEC) < 0)
        return -1;
    pid_t child = fork();
    if (child == 0) {
        char go;
        close(gate[1]);
        if (read(gate[0], &go, 1) == 1)
            become(supervisor, launch, filter);
        _exit(127);
    }
    bool going = child > 0 &&
                 (!supervisor->traces || ptrace(PTRACE_SEIZE, child, 0, TRACE_OPTIONS) == 0) &&
                 write(gate[1], "", 1) == 1;
    close(gate[0]);
    close(gate[1]);
    return going ? child : -1;
}

struct process_tree *process_tree_start(struct supervisor *supervisor, const struct launch *launch,
                                        struct error *error)
{
    pid_t leader = fork_traced(supervisor, launch);
    if (leader < 0) {
        error_set(error, "cannot start %s: %s", launch->name, strerror(errno));
        return NULL;
    }
    struct process_tree *tree = allocate(sizeof *tree);
    *tree = (struct process_tree){.supervisor = supervisor,
                                  .name = text_copy(launch->name),
                                  .role = find_role(supervisor, launch),
                                  .command = text_copy(launch->command),
                                  .keeps_own_files = launch->keeps_own_files,
                                  .leader = leader,
                                  .task_limit = DEFAULT_TASK_LIMIT,
                                  .sockets = json_object(),
                                  .destinations = json_object()};
    list_append(&supervisor->trees, tree);
    if (supervisor->traces)
        task_add(tree, leader);
    return tree;
}

bool process_tree_join(struct process_tree *tree, const struct launch *launch)
{
    pid_t child = fork_traced(tree->supervisor, launch);
    if (child > 0 && tree->supervisor->traces)
        task_add(tree, child);
    return child > 0;
}

bool process_tree_is_alive(const struct process_tree *tree)
{
    if (!tree->supervisor->traces)
        return !tree->leader_ended || kill(-tree->leader, 0) == 0;
    list_foreach (struct task, task, &tree->supervisor->tasks)
        if (task->tree == tree)
            return true;
    return false;
}

bool process_tree_is_held(const struct process_tree *tree)
{
    list_foreach (struct task, task, &tree->supervisor->tasks)
        if (task->tree == tree && task->held)
            return true;
    return false;
}

bool process_tree_is_frozen(const struct process_tree *tree)
{
    return !tree->is_slow && process_tree_is_held(tree);
}

void process_tree_release(struct process_tree *tree)
{
    delays_deliver(tree);
    list_foreach (struct task, task, &tree->supervisor->tasks) {
        struct syscall call;
        if (task->tree != tree || !task->held)
            continue;
        task->held = false;
        if (tracee_get_call(task->thread, &call))
            calls_serve(task, &call);
    }
}

/* Untraced, all that is known of a process tree is its process group; supervisor_free gets the
 * rest. */
static void signal_all(const struct process_tree *tree, int signal)
{
    if (!tree->supervisor->traces && process_tree_is_alive(tree) && kill(-tree->leader, signal) < 0)
        kill(tree->leader, signal);
    list_foreach (struct task, task, &tree->supervisor->tasks)
        if (task->tree == tree && task->thread == task->process)
            kill(task->process, signal);
}

void process_tree_enforce_limit(struct process_tree *tree)
{
    struct supervisor *supervisor = tree->supervisor;
    int tasks = 0;
    list_foreach (struct task, task, &supervisor->tasks)
        tasks += task->tree == tree;
    if (tasks <= tree->task_limit)
        return;
    tree->has_overrun = true;
    free(supervisor->overrun);
    supervisor->overrun =
        text_format("%s was killed for having more than %d processes and threads, the `task_limit`",
                    tree->name, tree->task_limit);
    signal_all(tree, SIGKILL);
}

const char *supervisor_overrun(const struct supervisor *supervisor)
{
    return supervisor->overrun;
}

void supervisor_forget_overrun(struct supervisor *supervisor)
{
    free(supervisor->overrun);
    supervisor->overrun = NULL;
}

void task_note_if_unreadable(const struct task *task)
{
    if (!task->tree->unreadable && tracee_is_unreadable(task->thread))
        task->tree->unreadable =
            text_format("idemrig may not read a process of %s, which changed its user or made "
                        "itself undumpable: that takes the capability CAP_SYS_PTRACE",
                        task->tree->name);
}

const char *supervisor_unreadable(const struct supervisor *supervisor)
{
    list_foreach (struct task, task, &supervisor->tasks)
        if (task->thread == task->process)
            task_note_if_unreadable(task);
    list_foreach (struct process_tree, tree, &supervisor->trees)
        if (tree->unreadable)
            return tree->unreadable;
    return NULL;
}

bool process_tree_handles_sigterm(const struct process_tree *tree)
{
    list_foreach (struct task, task, &tree->supervisor->tasks)
        if (task->tree == tree && thread_may_handle(task->thread, SIGTERM))
            return true;
    return false;
}

void process_tree_terminate(struct process_tree *tree)
{
    signal_all(tree, SIGTERM);
}

void process_tree_doom(struct process_tree *tree)
{
    tree->dying = true;
    tree->watcher = NULL;
    signal_all(tree, SIGKILL);
}

void process_tree_kill(struct process_tree *tree)
{
    process_tree_doom(tree);
    while (process_tree_is_alive(tree) && supervisor_serve_one(tree->supervisor))
        continue;
    delays_drop(tree);
}

void process_tree_free(struct process_tree *tree)
{
    if (!tree)
        return;
    process_tree_kill(tree);
    list_remove(&tree->supervisor->trees, tree);
    json_decref(tree->sockets);
    conversations_release(tree);
    json_decref(tree->destinations);
    last_exec_release(&tree->last_exec);
    free(tree->unreadable);
    free(tree->command);
    free(tree->name);
    free(tree);
}
