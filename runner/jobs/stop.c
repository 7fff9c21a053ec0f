#include "runner/jobs/stop.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <unistd.h>

static sigset_t deferred;
static int watch = -1;

void stop_defer(void)
{
    sigemptyset(&deferred);
    sigaddset(&deferred, SIGINT);
    sigaddset(&deferred, SIGTERM);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* as under nohup */
        sigaddset(&deferred, SIGHUP);
    sigprocmask(SIG_BLOCK, &deferred, NULL);
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    signal(SIGCHLD, SIG_DFL); /* were it ignored, there would be no children to wait for */
    watch = signalfd(watch, &deferred, SFD_CLOEXEC);
}

int stop_fd(void)
{
    return watch;
}

bool stop_requested(void)
{
    return poll(&(struct pollfd){.fd = watch, .events = POLLIN}, 1, 0) > 0;
}

void stop_obey(void)
{
    fflush(NULL);
    close(watch);
    watch = -1;
    sigprocmask(SIG_UNBLOCK, &deferred, NULL);
}
