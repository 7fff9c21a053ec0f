#include "harness/process/outlet.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

enum { PIPE_CAPACITY = 65536 };

static void on_readable(void *context, int fd, short events)
{
    (void)fd;
    (void)events;
    outlet_drain(context);
}

int outlet_open(struct outlet *outlet, struct loop *loop, outlet_sink *sink, void *context)
{
    int ends[2];
    *outlet = (struct outlet){loop, -1, sink, context};
    if (pipe2(ends, O_CLOEXEC) < 0)
        return -1;
    outlet->fd = ends[0];
    fcntl(outlet->fd, F_SETFL, O_NONBLOCK);
    loop_watch(loop, outlet->fd, POLLIN, on_readable, outlet);
    return ends[1];
}

void outlet_drain(struct outlet *outlet)
{
    char data[PIPE_CAPACITY];
    ssize_t size = outlet->fd < 0 ? -1 : read(outlet->fd, data, sizeof data);
    if (size > 0)
        outlet->sink(outlet->context, data, (size_t)size);
    else if (size == 0)
        outlet_close(outlet);
}

void outlet_close(struct outlet *outlet)
{
    if (outlet->fd < 0)
        return;
    loop_unwatch(outlet->loop, outlet->fd);
    close(outlet->fd);
    outlet->fd = -1;
}
