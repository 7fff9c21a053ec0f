#include "harness/process/pipe_reader.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

enum { PIPE_CAPACITY = 65536 };

static void on_readable(void *context, int fd, short events)
{
    (void)fd;
    (void)events;
    pipe_reader_drain(context);
}

int pipe_reader_open(struct pipe_reader *pipe_reader, struct loop *loop, pipe_reader_sink *sink,
                     void *context)
{
    int ends[2];
    *pipe_reader = (struct pipe_reader){loop, -1, sink, context};
    if (pipe2(ends, O_CLOEXEC) < 0)
        return -1;
    pipe_reader->fd = ends[0];
    fcntl(pipe_reader->fd, F_SETFL, O_NONBLOCK);
    loop_watch(loop, pipe_reader->fd, POLLIN, on_readable, pipe_reader);
    return ends[1];
}

void pipe_reader_drain(struct pipe_reader *pipe_reader)
{
    char data[PIPE_CAPACITY];
    ssize_t size = pipe_reader->fd < 0 ? -1 : read(pipe_reader->fd, data, sizeof data);
    if (size > 0)
        pipe_reader->sink(pipe_reader->context, data, (size_t)size);
    else if (size == 0)
        pipe_reader_close(pipe_reader);
}

void pipe_reader_close(struct pipe_reader *pipe_reader)
{
    if (pipe_reader->fd < 0)
        return;
    loop_unwatch(pipe_reader->loop, pipe_reader->fd);
    close(pipe_reader->fd);
    pipe_reader->fd = -1;
}
