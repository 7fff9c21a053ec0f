#include "harness/drivers/command.h"

#include "harness/base/memory.h"
#include "harness/process/log.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHELL_CANNOT_RUN = 126, SHELL_CANNOT_FIND = 127, SHELL_SIGNAL_BASE = 128 };

/* The rest of idemrig reads answers by their status. These are a plain success and a refusal. */
enum { STATUS_OF_COMMAND = 200, STATUS_OF_FAILED_COMMAND = 400 };

struct command {
    struct exchange exchange;
    struct process_tree *tree;
    struct command_output printed;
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
    struct command_output *printed = context;
    if (!exchange_receive(printed->exchange, data, size, 0))
        pipe_reader_close(&printed->output);
}

void command_output_open(struct command_output *printed, struct loop *loop,
                         struct exchange *exchange, struct launch *launch)
{
    printed->exchange = exchange;
    launch->output = pipe_reader_open(&printed->output, loop, take_output, printed);
    launch->errors = log_open(&printed->errors, loop, NULL);
}

void command_output_conclude(struct command_output *printed, int exit_status)
{
    struct answer *answer = &printed->exchange->answer;
    const char *signal = sigabbrev_np(exit_status - SHELL_SIGNAL_BASE);
    pipe_reader_drain(&printed->output);
    pipe_reader_drain(&printed->errors.pipe_reader);
    if (answer->failure)
        return;
    if (signal) {
        answer->failure = text_format("no answer (the command was ended by SIG%s)", signal);
        return;
    }
    if (exit_status == SHELL_CANNOT_RUN || exit_status == SHELL_CANNOT_FIND) {
        struct buffer why = {0};
        log_quote(&printed->errors, &why);
        exchange_overflow(printed->exchange, "no answer (the command could not be run):%s",
                          buffer_text(&why));
        buffer_release(&why);
        return;
    }
    answer->is_command = true;
    answer->exit_status = exit_status;
    answer->status = exit_status ? STATUS_OF_FAILED_COMMAND : STATUS_OF_COMMAND;
    /*
     * Why it failed is often all there, where matchers must find it. After a success it is a log.
     */
    if (exit_status && !answer->body.size)
        buffer_add(&answer->body, buffer_text(&printed->errors.tail), printed->errors.tail.size);
}

void command_output_close(struct command_output *printed)
{
    pipe_reader_close(&printed->output);
    log_close(&printed->errors);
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
    pipe_reader_drain(&command->printed.errors.pipe_reader);
    if (output->size)
        quote_last_lines(output->data, output->size, &message);
    if (command->printed.errors.size || !output->size)
        log_quote(&command->printed.errors, &message);
    return buffer_take(&message);
}

static void on_exit_status(void *context, int status)
{
    struct command *command = context;
    struct answer *answer = &command->exchange.answer;
    pipe_reader_drain(&command->printed.output);
    answer->status = status == 0 ? STATUS_OF_COMMAND : 0;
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
    command_output_close(&command->printed);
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
    command_output_open(&command->printed, loop, &command->exchange, &launch);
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

static void on_end_of_write(void *context, int status)
{
    struct command *command = context;
    command_output_conclude(&command->printed, WIFSIGNALED(status)
                                                   ? SHELL_SIGNAL_BASE + WTERMSIG(status)
                                                   : WEXITSTATUS(status));
    command->exchange.done = true;
}

struct exchange *command_start_write(struct loop *loop, struct launch launch)
{
    struct exchange *exchange = command_start(loop, launch, NULL);
    exchange->poised = true;
    if (command_tree(exchange))
        command_tree(exchange)->on_leader_end = on_end_of_write;
    return exchange;
}

struct process_tree *command_tree(const struct exchange *exchange)
{
    return ((const struct command *)exchange)->tree;
}
