/* A pipe from a child that the loop keeps drained, so that the child never blocks on it. */
#ifndef IDEMRIG_PROCESS_OUTLET_H
#define IDEMRIG_PROCESS_OUTLET_H

#include "harness/process/loop.h"

typedef void outlet_sink(void *context, const char *data, size_t size);

struct outlet {
    struct loop *loop;
    int fd; /* -1 once every writer has closed its end */
    outlet_sink *sink;
    void *context;
};

/* Returns the end for the child, which the caller closes; -1 on failure. The outlet must not move.
 */
int outlet_open(struct outlet *outlet, struct loop *loop, outlet_sink *sink, void *context);

/* Passes on what has been written so far. */
void outlet_drain(struct outlet *outlet);
void outlet_close(struct outlet *outlet);

#endif
