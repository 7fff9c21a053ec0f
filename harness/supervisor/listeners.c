/* Finds which of our process trees listens at an address, from the kernel's tables. */
#include "harness/supervisor/task.h"

#include <dirent.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_COLUMNS = 10 };

static size_t split_columns(char *line, char *columns[MOST_COLUMNS])
{
    size_t count = 0;
    char *rest = NULL;
    for (char *word = strtok_r(line, " \n", &rest); word && count < MOST_COLUMNS;
         word = strtok_r(NULL, " \n", &rest))
        columns[count++] = word;
    return count;
}

static bool process_has_socket(pid_t process, const char *inode)
{
    char path[64];
    char wanted[64];
    snprintf(path, sizeof path, "/proc/%d/fd", process);
    snprintf(wanted, sizeof wanted, "socket:[%s]", inode);
    DIR *descriptors = opendir(path);
    if (!descriptors)
        return false;
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(descriptors));) {
        char name[64] = "";
        found = readlinkat(dirfd(descriptors), entry->d_name, name, sizeof name - 1) > 0 &&
                text_is(name, wanted);
    }
    closedir(descriptors);
    return found;
}

static struct process_tree *find_holder(const struct supervisor *supervisor, const char *inode)
{
    list_foreach (struct task, task, &supervisor->tasks)
        if (task->thread == task->process && process_has_socket(task->process, inode))
            return task->tree;
    return NULL;
}

bool socket_is_ours(const struct supervisor *supervisor, const char *inode)
{
    return process_has_socket(getpid(), inode) || find_holder(supervisor, inode);
}

/* Columns: slot, local address, remote address, state, ..., inode. Listeners come first. */
static struct listener find_on_port(const struct supervisor *supervisor, const char *table,
                                    long port, bool listens)
{
    FILE *file = fopen(table, "re");
    struct listener listener = {.is_missing = true};
    if (!file)
        return listener;
    char line[512];
    char *columns[MOST_COLUMNS];
    while (!listener.tree && fgets(line, sizeof line, file)) {
        if (split_columns(line, columns) < MOST_COLUMNS || !strchr(columns[1], ':'))
            continue;
        if (listens && !text_is(columns[3], "0A"))
            break;
        if (strtol(strchr(columns[1], ':') + 1, NULL, 16) == port)
            listener = (struct listener){find_holder(supervisor, columns[9]), false};
    }
    fclose(file);
    return listener;
}

static struct listener find_on_tcp_port(const struct supervisor *supervisor, long port,
                                        bool listens)
{
    struct listener first = find_on_port(supervisor, "/proc/net/tcp", port, listens);
    if (first.tree)
        return first;
    struct listener second = find_on_port(supervisor, "/proc/net/tcp6", port, listens);
    return (struct listener){second.tree, first.is_missing && second.is_missing};
}

/* The table has a path as it was bound, which may be from a folder that it does not give. */
static bool is_same_socket(const char *bound, const char *called)
{
    return bound[0] == '/' && called[0] == '/' ? text_is(bound, called)
                                               : text_is(basename(bound), basename(called));
}

/* Columns: slot, references, protocol, flags, type, state, inode, path. */
static struct process_tree *find_on_path(const struct supervisor *supervisor, const char *path)
{
    FILE *file = fopen("/proc/net/unix", "re");
    if (!file)
        return NULL;
    struct process_tree *tree = NULL;
    char line[512];
    char *columns[MOST_COLUMNS];
    while (!tree && fgets(line, sizeof line, file))
        if (split_columns(line, columns) == 8 && is_same_socket(columns[7], path))
            tree = find_holder(supervisor, columns[6]);
    fclose(file);
    return tree;
}

bool unix_socket_is_for_datagrams(ino_t inode)
{
    FILE *file = fopen("/proc/net/unix", "re");
    if (!file)
        return false;
    long type = 0;
    char line[512];
    char *columns[MOST_COLUMNS];
    while (!type && fgets(line, sizeof line, file))
        if (split_columns(line, columns) >= 7 && strtoull(columns[6], NULL, 10) == inode)
            type = strtol(columns[4], NULL, 16);
    fclose(file);
    return type == SOCK_DGRAM;
}

/* Only an address of this machine can be bound. Binding sends nothing. */
static bool is_local(const char *address)
{
    const char *start = address + (address[0] == '[');
    char *host = text_format("%.*s", (int)strcspn(start, start > address ? "]" : ":"), start);
    struct addrinfo *found = NULL;
    bool is_bound = false;
    if (getaddrinfo(host, NULL, &(struct addrinfo){.ai_flags = AI_NUMERICHOST}, &found) == 0) {
        int probe = socket(found->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
        is_bound = probe >= 0 && bind(probe, found->ai_addr, found->ai_addrlen) == 0;
        if (probe >= 0)
            close(probe);
        freeaddrinfo(found);
    }
    free(host);
    return is_bound;
}

struct listener listeners_find(const struct supervisor *supervisor, const char *address)
{
    if (address_is_unix(address))
        return (struct listener){find_on_path(supervisor, address), false};
    if (!text_starts(address, "127.") && !text_starts(address, "[::1]") && !is_local(address))
        return (struct listener){NULL, false};
    long port = strtol(strrchr(address, ':') + 1, NULL, 10);
    return find_on_tcp_port(supervisor, port, true);
}

struct process_tree *supervisor_find_caller(const struct supervisor *supervisor, int port)
{
    return port ? find_on_tcp_port(supervisor, port, false).tree : NULL;
}
