/* A shell command as an exchange: its output is the body, and exit status 0 reads as 200. */
#ifndef IDEMRIG_DRIVERS_COMMAND_H
#define IDEMRIG_DRIVERS_COMMAND_H

#include "harness/drivers/exchange.h"
#include "harness/process/loop.h"

/*
 * Starts the command with `input`, which may be NULL, on its standard input. The descriptors in
 * `launch` are ignored. If it exits with a status other than 0, the answer's failure quotes what it
 * printed. The caller frees the exchange.
 */
struct exchange *command_start(struct loop *loop, struct launch launch, const struct buffer *input);

/* The process tree, to watch its steps; NULL if it could not be started. */
struct process_tree *command_tree(const struct exchange *exchange);

/* "exited with status 3" or "was killed by signal 9 (Killed)". The caller frees. */
char *describe_exit(int status);

#endif
