/*
 * Linked into every program of a copy. If the program is all of the user's test command, it is
 * loaded once, and forks a run of itself for each mutant that launcher.c asks for.
 *
 * It does so from .preinit_array, which comes before every constructor, a library's included. So no
 * thread has started and no file has been opened, and each run is like a new start of the program.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* libc has yet to set `environ`. */
static char *find_value(char **environment, const char *prefix)
{
    for (; *environment; environment++)
        if (strncmp(*environment, prefix, strlen(prefix)) == 0)
            return *environment + strlen(prefix);
    return NULL;
}

/* The offer is "SOCKET DEVICE INODE". Returns the socket if that file is this program, or -1. */
static int take_offer(char *offer)
{
    struct stat self;
    char *rest = offer;
    int socket = (int)strtol(rest, &rest, 10);
    unsigned long long device = strtoull(rest, &rest, 10), inode = strtoull(rest, &rest, 10);
    if (stat("/proc/self/exe", &self) != 0 || self.st_dev != device || self.st_ino != inode)
        return -1;
    *offer = '\0'; /* a run may start this program again */
    return socket;
}

static void tell(int socket, int number)
{
    if (send(socket, &number, sizeof number, MSG_NOSIGNAL) < 0)
        _exit(EXIT_FAILURE);
}

static void begin_run(int socket)
{
    setsid();
    tell(socket, getpid());
    close(socket);
    /* Flags such as O_NONBLOCK would otherwise be shared with later runs. */
    int output = open("/proc/self/fd/1", O_WRONLY);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    close(output);
}

/*
 * Returns only in a run. Each request is the new value of IDEMRIG_MUTANT, and is answered by the
 * run's process id and then its wait status. A run is reaped only at the next request, so that its
 * id cannot pass to a stranger while idemrig may still signal it.
 */
static void serve(int socket, char *mutant)
{
    for (pid_t run = 0; recv(socket, mutant, strlen(mutant), 0) > 0;) {
        if (run)
            waitpid(run, NULL, 0);
        run = fork();
        if (run == 0) {
            begin_run(socket);
            return;
        }
        siginfo_t end;
        if (run < 0 || waitid(P_PID, (id_t)run, &end, WEXITED | WNOWAIT) != 0)
            break;
        tell(socket, end.si_code == CLD_EXITED ? W_EXITCODE(end.si_status, 0) : end.si_status);
    }
    _exit(EXIT_FAILURE);
}

/*
 * Prints by lines, as on a terminal, so that idemrig sees a failure at once. Output that a script
 * has redirected is left alone, since a test may depend on how it mixes with stderr.
 */
static void unblock_output(const char *pipe_inode)
{
    struct stat output;
    if (fstat(STDOUT_FILENO, &output) == 0 && S_ISFIFO(output.st_mode) &&
        output.st_ino == strtoull(pipe_inode, NULL, 10))
        setvbuf(stdout, NULL, _IOLBF, 0);
}

static void before_constructors(int count, char **arguments, char **environment)
{
    (void)count;
    (void)arguments;
    char *offer = find_value(environment, "IDEMRIG_FORK_SERVER=");
    char *mutant = find_value(environment, "IDEMRIG_MUTANT=");
    char *output = find_value(environment, "IDEMRIG_OUTPUT=");
    if (output)
        unblock_output(output);
    int socket = offer && mutant ? take_offer(offer) : -1;
    if (socket >= 0)
        serve(socket, mutant);
}

__attribute__((section(".preinit_array"),
               used)) static void (*const first)(int, char **, char **) = before_constructors;
