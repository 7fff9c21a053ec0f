/* A pipe from a child that the loop keeps drained, so that the child never blocks on it. */
#ifndef IDEMRIG_PROCESS_PIPE_READER_H
#define IDEMRIG_PROCESS_PIPE_READER_H

#include "harness/process/loop.h"

typedef void pipe_reader_sink(void *context, const char *data, size_t size);

struct pipe_reader {
    struct loop *loop;
    int fd; /* -1 once every writer has closed its end */
    pipe_reader_sink *sink;
    void *context;
};

/*
 * Returns the end for the child, which the caller closes; -1 on failure. The reader must not move.
 */
int pipe_reader_open(struct pipe_reader *pipe_reader, struct loop *loop, pipe_reader_sink *sink,
                     void *context);

/* Passes on what has been written so far. */
void pipe_reader_drain(struct pipe_reader *pipe_reader);
void pipe_reader_close(struct pipe_reader *pipe_reader);

#endif
