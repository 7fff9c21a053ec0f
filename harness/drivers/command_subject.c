/*
 * The driver of a target with no server, whose write is a command. An instance is then an idle
 * shell, and each attempt runs as one more process of that shell's tree. So holding or killing the
 * instance holds or kills the command, and the engine needs no other idea of it.
 *
 * A wrapper reports the command's exit status on a socket. That is the step "the answer", which so
 * comes after everything that the command does, even if it prints nothing.
 */
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/drivers/command.h"
#include "harness/drivers/driver.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OURS, THEIRS };

/* The command comes in a variable, so that nothing in it can change the wrapper. */
#define WRAPPER "sh -c \"$IDEMRIG_COMMAND\" </dev/null; echo $? >&0"

struct instance {
    struct loop *loop;
    struct process_tree *tree;
    struct launch launch; /* owns its `env` */
    int idler[2];         /* the idle shell waits to read from this */
};

struct run {
    struct exchange exchange;
    struct loop *loop;
    struct command_output output;
    int report;
};

static bool is_chosen(const json_t *program_settings)
{
    return member_flag(program_settings, "is_absent");
}

static void *attach(const struct driver_setup *setup, struct launch *launch)
{
    struct instance *instance = allocate(sizeof *instance);
    *instance = (struct instance){.loop = setup->loop, .launch = *launch, .idler = {-1, -1}};
    instance->launch.env = json_deep_copy(launch->env);
    instance->launch.command = WRAPPER;
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, instance->idler);
    launch->command = "read -r never";
    launch->input = instance->idler[THEIRS];
    return instance;
}

static void launched(void *state, struct process_tree *tree)
{
    struct instance *instance = state;
    instance->tree = tree;
    close(instance->idler[THEIRS]);
}

static void on_report(void *context, int fd, short events)
{
    (void)events;
    struct run *run = context;
    char line[8] = "";
    if (recv(fd, line, sizeof line - 1, MSG_DONTWAIT) > 0)
        command_output_conclude(&run->output, (int)strtol(line, NULL, 10));
    exchange_finish(&run->exchange, *line ? NULL : "no answer (the command was killed)");
}

/* A command that is still at work runs on, as a server does when its caller hangs up. */
static void end(struct exchange *exchange)
{
    struct run *run = (struct run *)exchange;
    loop_unwatch(run->loop, run->report);
    close(run->report);
    command_output_close(&run->output);
}

static bool start(struct instance *instance, struct run *run, const char *command)
{
    struct launch launch = instance->launch;
    int report[2];
    struct stat facts;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, report) < 0)
        return false;
    if (fstat(report[THEIRS], &facts) == 0)
        instance->tree->answer_socket = facts.st_ino;
    run->report = report[OURS];
    run->exchange.end = end;
    loop_watch(run->loop, run->report, POLLIN, on_report, run);
    launch.input = report[THEIRS];
    command_output_open(&run->output, run->loop, &run->exchange, &launch);
    json_object_set_new((json_t *)launch.env, "IDEMRIG_COMMAND", json_string_nocheck(command));
    bool has_started = process_tree_join(instance->tree, &launch);
    close(launch.input);
    close(launch.output);
    close(launch.errors);
    return has_started;
}

static struct exchange *send_message(void *state, const struct destination *to,
                                     struct message *message)
{
    (void)to;
    struct instance *instance = state;
    struct run *run = allocate(sizeof *run);
    *run = (struct run){.exchange.poised = true, .loop = instance->loop};
    if (!start(instance, run, message->command)) {
        exchange_overflow(&run->exchange, "cannot start the command: %s", strerror(errno));
        exchange_finish(&run->exchange, NULL);
    }
    return &run->exchange;
}

static void release(void *state)
{
    struct instance *instance = state;
    close(instance->idler[OURS]);
    json_decref((json_t *)instance->launch.env);
    free(instance);
}

const struct driver command_subject_driver = {.uses_stdio = true,
                                              .is_chosen = is_chosen,
                                              .attach = attach,
                                              .launched = launched,
                                              .send = send_message,
                                              .release = release};
