#include "mutants/launcher.h"

#include "harness/base/memory.h"
#include "mutants/shell.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PIPE_SIZE = 1 << 16, SERVER_PATIENCE_MS = 10000 };

struct launcher {
    char *command;
    char *folder;
    int stop_fd;
    int child_signals; /* a signalfd for SIGCHLD */
    sigset_t signals_before;

    /* These last for one run, or for many if the shell has become a fork server. */
    pid_t shell; /* 0 if there is none */
    int output;  /* -1 once nothing can write to it */
    int server;  /* a socket; -1 if nothing can answer on it */

    pid_t forked; /* the run, if the fork server has named it */
    int status;   /* of the run */
};

struct launcher *launcher_new(const char *command, const char *folder, int stop_fd)
{
    struct launcher *launcher = allocate(sizeof *launcher);
    *launcher = (struct launcher){.command = text_copy(command),
                                  .folder = text_copy(folder),
                                  .stop_fd = stop_fd,
                                  .output = -1,
                                  .server = -1};
    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_signal, &launcher->signals_before);
    launcher->child_signals = signalfd(-1, &child_signal, SFD_CLOEXEC | SFD_NONBLOCK);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return launcher;
}

void launcher_free(struct launcher *launcher)
{
    launcher_unload(launcher);
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    close(launcher->child_signals);
    sigprocmask(SIG_SETMASK, &launcher->signals_before, NULL);
    free(launcher->folder);
    free(launcher->command);
    free(launcher);
}

static void close_once(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static void end_shell(struct launcher *launcher)
{
    if (launcher->shell)
        shell_end(launcher->shell);
    launcher->shell = 0;
    close_once(&launcher->server);
}

void launcher_unload(struct launcher *launcher)
{
    end_shell(launcher);
    close_once(&launcher->output);
}

/*
 * Finds the file that the command starts, if it does nothing else: `LANG=C build/tests -v`. What
 * else the shell may do, such as a redirection or a second command, has to be done for each run.
 */
static bool find_lone_program(const struct launcher *launcher, struct stat *program)
{
    const char *word = launcher->command;
    if (word[strcspn(word, ";&|<>()$`*?[{~#\\\n")])
        return false;
    size_t size = 0;
    do {
        word += size;
        word += strspn(word, " \t");
        size = strcspn(word, " \t");
    } while (memchr(word, '=', size));
    /* Within quotes, what looks like the first word may be part of a variable's value. */
    bool is_quoted = strcspn(launcher->command, "'\"") < (size_t)(word + size - launcher->command);
    char *path = text_format("%s/%.*s", launcher->folder, (int)size, word);
    bool found = !is_quoted && memchr(word, '/', size) && stat(path, program) == 0;
    free(path);
    return found;
}

/* Invites the command's program to serve. Returns its end of the socket, or -1 if there is none. */
static int make_offer(struct launcher *launcher)
{
    struct stat program;
    int ends[2] = {-1, -1};
    if (!find_lone_program(launcher, &program) ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return -1;
    fcntl(ends[1], F_SETFD, 0);
    char *offer = text_format("%d %llu %llu", ends[1], (unsigned long long)program.st_dev,
                              (unsigned long long)program.st_ino);
    setenv("IDEMRIG_FORK_SERVER", offer, 1);
    free(offer);
    launcher->server = ends[0];
    return ends[1];
}

static bool request_fork(const struct launcher *launcher, const char *mutant)
{
    return launcher->server >= 0 &&
           send(launcher->server, mutant, strlen(mutant), MSG_NOSIGNAL) > 0;
}

/* A program that takes the offer finds the first request waiting. Any other simply runs. */
static int load(struct launcher *launcher, const char *mutant)
{
    launcher_unload(launcher);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    launcher->output = ends[0];
    fcntl(launcher->output, F_SETFL, O_NONBLOCK);
    struct stat output = {0};
    fstat(launcher->output, &output);
    char *inode = text_format("%llu", (unsigned long long)output.st_ino);
    setenv("IDEMRIG_OUTPUT", inode, 1);
    free(inode);
    setenv("IDEMRIG_MUTANT", mutant, 1);
    int offered = make_offer(launcher);
    request_fork(launcher, mutant);
    pid_t shell;
    int failure = shell_spawn(launcher->command, launcher->folder, ends[1], &shell);
    launcher->shell = failure ? 0 : shell;
    unsetenv("IDEMRIG_FORK_SERVER");
    close_once(&offered);
    close(ends[1]);
    return failure;
}

bool launcher_start(struct launcher *launcher, int mutant, struct error *error)
{
    launcher->forked = 0;
    launcher->status = LAUNCHER_CUT_SHORT;
    /* Always as wide, since the fork server writes each number over the last. */
    char *number = text_format("%010d", mutant);
    int failure = request_fork(launcher, number) ? 0 : load(launcher, number);
    free(number);
    return !failure || error_set(error, "cannot start the tests: %s", strerror(failure));
}

static bool take_output(struct launcher *launcher, struct buffer *output)
{
    char chunk[PIPE_SIZE];
    ssize_t size = read(launcher->output, chunk, sizeof chunk);
    if (size > 0)
        buffer_add(output, chunk, (size_t)size);
    else if (size == 0)
        close_once(&launcher->output);
    return size > 0;
}

/* The fork server first names the run, and later says how it ended. */
static void take_answer(struct launcher *launcher)
{
    int number;
    if (recv(launcher->server, &number, sizeof number, 0) != sizeof number)
        close_once(&launcher->server);
    else if (launcher->forked)
        launcher->status = number;
    else
        launcher->forked = number;
}

/* Leaves the shell unreaped, so that its id still names its group. */
static void check_shell(struct launcher *launcher)
{
    struct signalfd_siginfo signal;
    while (read(launcher->child_signals, &signal, sizeof signal) > 0)
        continue;
    siginfo_t end = {0};
    if (waitid(P_PID, (id_t)launcher->shell, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || !end.si_pid)
        return;
    launcher->status = end.si_code == CLD_EXITED ? W_EXITCODE(end.si_status, 0) : end.si_status;
    close_once(&launcher->server);
}

bool launcher_read(struct launcher *launcher, int patience_ms, struct buffer *output)
{
    enum { STOP, SERVER, SHELL, OUTPUT };
    struct pollfd events[] = {[STOP] = {.fd = launcher->stop_fd, .events = POLLIN},
                              [SERVER] = {.fd = launcher->server, .events = POLLIN},
                              [SHELL] = {.fd = launcher->child_signals, .events = POLLIN},
                              [OUTPUT] = {.fd = launcher->output, .events = POLLIN}};
    if (TEMP_FAILURE_RETRY(poll(events, COUNT_OF(events), patience_ms)) <= 0 ||
        events[STOP].revents)
        return false;
    if (events[SERVER].revents)
        take_answer(launcher);
    if (events[SHELL].revents)
        check_shell(launcher);
    if (events[OUTPUT].revents)
        take_output(launcher, output);
    return launcher->status == LAUNCHER_CUT_SHORT;
}

/* False if there is no fork server that is ready for another run. */
static bool end_forked(struct launcher *launcher)
{
    if (!launcher->forked || launcher->server < 0)
        return false;
    kill(-launcher->forked, SIGKILL);
    struct pollfd answer = {.fd = launcher->server, .events = POLLIN};
    if (launcher->status == LAUNCHER_CUT_SHORT &&
        TEMP_FAILURE_RETRY(poll(&answer, 1, SERVER_PATIENCE_MS)) > 0)
        take_answer(launcher);
    shell_end_orphans(launcher->shell);
    return launcher->status != LAUNCHER_CUT_SHORT;
}

int launcher_finish(struct launcher *launcher, struct buffer *output)
{
    int status = launcher->status;
    if (!end_forked(launcher))
        end_shell(launcher);
    while (take_output(launcher, output))
        continue;
    return status;
}
