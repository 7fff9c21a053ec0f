#include "harness/drivers/command.h"

#include "harness/base/memory.h"
#include "harness/process/log.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHELL_SIGNAL_BASE = 128 };

struct command {
    struct exchange exchange;
    struct process_tree *tree;
    struct pipe_reader output;
    struct log errors;
};

char *describe_exit(int status)
{
    if (WIFSIGNALED(status))
        return text_format("was killed by signal %d (%s)", WTERMSIG(status),
                           strsignal(WTERMSIG(status)));
    const char *signal = sigabbrev_np(WEXITSTATUS(status) - SHELL_SIGNAL_BASE);
    return signal ? text_format("exited with status %d, as a shell does after SIG%s",
                                WEXITSTATUS(status), signal)
                  : text_format("exited with status %d", WEXITSTATUS(status));
}

static void take_output(void *context, const char *data, size_t size)
{
    struct command *command = context;
    if (!exchange_receive(&command->exchange, data, size, 0))
        pipe_reader_close(&command->output);
}

static char *describe_failure(struct command *command, int status)
{
    const struct buffer *output = &command->exchange.answer.body;
    struct buffer message = {0};
    char *ending = describe_exit(status);
    if (command->tree->has_overrun)
        buffer_printf(&message, "%s:", supervisor_overrun(command->tree->supervisor));
    else
        buffer_printf(&message, "it %s:", ending);
    free(ending);
    pipe_reader_drain(&command->errors.pipe_reader);
    if (output->size)
        quote_last_lines(output->data, output->size, &message);
    if (command->errors.size || !output->size)
        log_quote(&command->errors, &message);
    return buffer_take(&message);
}

static void on_exit_status(void *context, int status)
{
    struct command *command = context;
    struct answer *answer = &command->exchange.answer;
    pipe_reader_drain(&command->output);
    answer->status = status == 0 ? 200 : 0;
    if (status != 0 && !answer->failure)
        answer->failure = describe_failure(command, status);
    /* The supervisor is calling us, so its process tree cannot be freed until exchange_free. */
    command->exchange.done = true;
}

static void end(struct exchange *exchange)
{
    struct command *command = (struct command *)exchange;
    process_tree_free(command->tree);
    command->tree = NULL;
    pipe_reader_close(&command->output);
    log_close(&command->errors);
}

static int open_input(const struct buffer *input)
{
    int fd = input ? memfd_create("input", MFD_CLOEXEC) : -1;
    if (fd >= 0 && pwrite(fd, buffer_text(input), input->size, 0) < 0) {
        close(fd);
        return -1;
    }
    return fd;
}

struct exchange *command_start(struct loop *loop, struct launch launch, const struct buffer *input)
{
    struct command *command = allocate(sizeof *command);
    struct error error;
    command->exchange.end = end;
    launch.input = open_input(input);
    launch.output = pipe_reader_open(&command->output, loop, take_output, command);
    launch.errors = log_open(&command->errors, loop, NULL);
    command->tree = process_tree_start(loop_supervisor(loop), &launch, &error);
    if (launch.input >= 0)
        close(launch.input);
    close(launch.output);
    close(launch.errors);
    if (command->tree) {
        command->tree->on_leader_end = on_exit_status;
        command->tree->owner = command;
    } else {
        exchange_finish(&command->exchange, error.text);
    }
    return &command->exchange;
}

struct process_tree *command_tree(const struct exchange *exchange)
{
    return ((const struct command *)exchange)->tree;
}
