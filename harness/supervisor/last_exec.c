/*
 * Remembers what a process tree's leader last executed, so that it can be started that way again.
 */
#include "harness/supervisor/task.h"

#include "harness/base/files.h"
#include "harness/input/shell_quote.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_LIST = 4 << 20 };

/* Texts with a NUL after each. Empty if the process may not be read. */
static struct buffer read_list(pid_t process, const char *name)
{
    char path[64];
    struct buffer list = {0};
    struct error ignored;
    snprintf(path, sizeof path, "/proc/%d/%s", process, name);
    file_read(path, LARGEST_LIST, &list, &ignored);
    return list;
}

static char *read_command(pid_t process)
{
    struct buffer arguments = read_list(process, "cmdline");
    struct buffer command = {0};
    for (size_t at = 0; at < arguments.size; at += strlen(arguments.data + at) + 1) {
        buffer_printf(&command, "%s'", at ? " " : "exec ");
        shell_quote_add(&command, arguments.data + at);
        buffer_printf(&command, "'");
    }
    buffer_release(&arguments);
    return command.data;
}

static json_t *read_environment(pid_t process)
{
    struct buffer variables = read_list(process, "environ");
    json_t *env = json_object();
    for (size_t at = 0; at < variables.size; at += strlen(variables.data + at) + 1) {
        char *name = text_copy(variables.data + at);
        char *value = name;
        strsep(&value, "=");
        if (value)
            json_object_set_new_nocheck(env, name, json_string_nocheck(value));
        free(name);
    }
    buffer_release(&variables);
    return env;
}

void last_exec_release(struct last_exec *exec)
{
    free(exec->command);
    free(exec->folder);
    json_decref(exec->env);
    *exec = (struct last_exec){0};
}

/* It must be read now: servers write over their arguments, and change their folder. */
void last_exec_note(const struct task *task)
{
    struct process_tree *tree = task->tree;
    if (!tree->notes_execs || task->process != tree->leader)
        return;
    char link[32];
    snprintf(link, sizeof link, "/proc/%d/cwd", task->process);
    last_exec_release(&tree->last_exec);
    char *folder = realpath(link, NULL);
    if (folder)
        tree->last_exec = (struct last_exec){read_command(task->process), folder,
                                             read_environment(task->process)};
}
