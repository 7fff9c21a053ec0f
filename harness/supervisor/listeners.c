/* Finds which of our families listens at an address, from the kernel's tables. */
#include "harness/supervisor/task.h"

#include <dirent.h>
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

static struct family *find_holder(const struct supervisor *supervisor, const char *inode)
{
    list_foreach (struct task, task, &supervisor->tasks)
        if (task->thread == task->process && process_has_socket(task->process, inode))
            return task->family;
    return NULL;
}

/* Columns: slot, local address, remote address, state, ..., inode. Listeners come first. */
static struct family *find_on_port(const struct supervisor *supervisor, const char *table,
                                   long port)
{
    FILE *file = fopen(table, "re");
    if (!file)
        return NULL;
    struct family *family = NULL;
    char line[512];
    char *columns[MOST_COLUMNS];
    while (!family && fgets(line, sizeof line, file)) {
        if (split_columns(line, columns) < MOST_COLUMNS || !strchr(columns[1], ':'))
            continue;
        if (!text_is(columns[3], "0A"))
            break;
        if (strtol(strchr(columns[1], ':') + 1, NULL, 16) == port)
            family = find_holder(supervisor, columns[9]);
    }
    fclose(file);
    return family;
}

/* Columns: slot, references, protocol, flags, type, state, inode, path. */
static struct family *find_on_path(const struct supervisor *supervisor, const char *path)
{
    FILE *file = fopen("/proc/net/unix", "re");
    if (!file)
        return NULL;
    struct family *family = NULL;
    char line[512];
    char *columns[MOST_COLUMNS];
    while (!family && fgets(line, sizeof line, file))
        if (split_columns(line, columns) == 8 && text_is(columns[7], path))
            family = find_holder(supervisor, columns[6]);
    fclose(file);
    return family;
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

struct family *listeners_find(const struct supervisor *supervisor, const char *address)
{
    const char *colon = strrchr(address, ':');
    if (address[0] == '/' || address[0] == '@' || !colon)
        return find_on_path(supervisor, address);
    if (!text_starts(address, "127.") && !text_starts(address, "[::1]") &&
        !text_starts(address, "0.0.0.0:"))
        return NULL;
    long port = strtol(colon + 1, NULL, 10);
    struct family *family = find_on_port(supervisor, "/proc/net/tcp", port);
    return family ? family : find_on_port(supervisor, "/proc/net/tcp6", port);
}
