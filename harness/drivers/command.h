/* A shell command as an exchange: its output is the body, and exit status 0 reads as 200. */
#ifndef IDEMRIG_DRIVERS_COMMAND_H
#define IDEMRIG_DRIVERS_COMMAND_H

#include "harness/drivers/exchange.h"
#include "harness/process/log.h"
#include "harness/process/loop.h"

/*
 * Starts the command with `input`, which may be NULL, on its standard input. The descriptors in
 * `launch` are ignored. If it exits with a status other than 0, the answer's failure quotes what it
 * printed. The caller frees the exchange.
 */
struct exchange *command_start(struct loop *loop, struct launch launch, const struct buffer *input);

/*
 * The same for a command that is a write. Any exit status is an answer, which the target's matchers
 * read. Only a command that a signal ends gives none.
 */
struct exchange *command_start_write(struct loop *loop, struct launch launch);

/* What a command prints, on its way into an exchange. It must not move while it is open. */
struct command_output {
    struct exchange *exchange;
    struct pipe_reader output;
    struct log errors;
};

/* Sets the output and the errors of `launch`, which the caller closes once it has launched. */
void command_output_open(struct command_output *printed, struct loop *loop,
                         struct exchange *exchange, struct launch *launch);

/* Makes the answer of a write, from an exit status as a shell gives it. */
void command_output_conclude(struct command_output *printed, int exit_status);
void command_output_close(struct command_output *printed);

/* The process tree, to watch its steps; NULL if it could not be started. */
struct process_tree *command_tree(const struct exchange *exchange);

/* "exited with status 3" or "was killed by signal 9 (Killed)". The caller frees. */
char *describe_exit(int status);

#endif
