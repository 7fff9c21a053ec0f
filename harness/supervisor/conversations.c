/*
 * Keeps a conversation for each connection that a program opens. A statement may be prepared long
 * before the request that runs it, so sends are overheard even while nobody watches. That costs one
 * read of memory, and only on a connection whose protocol has something to prepare.
 */
#include "harness/supervisor/task.h"

#include "harness/base/memory.h"
#include "harness/protocols/conversation.h"

#include <stdlib.h>
#include <sys/stat.h>

/* A close is not seen, so an entry lasts until its descriptor next connects, or is the oldest. */
enum { MOST_CONNECTIONS = 512 };

struct connection {
    pid_t process;
    int descriptor;
    ino_t socket;
    struct conversation *conversation;
};

static void connection_free(void *item)
{
    struct connection *connection = item;
    conversation_free(connection->conversation);
    free(connection);
}

static struct connection *find_by_descriptor(const struct task *task, int descriptor)
{
    list_foreach (struct connection, connection, &task->tree->connections)
        if (connection->process == task->process && connection->descriptor == descriptor)
            return connection;
    return NULL;
}

void conversations_begin(const struct task *task, int descriptor, const char *link)
{
    struct list *connections = &task->tree->connections;
    struct stat facts;
    if (stat(link, &facts) < 0)
        return;
    struct connection *old = find_by_descriptor(task, descriptor);
    if (!old && connections->count >= MOST_CONNECTIONS)
        old = connections->items[0];
    if (old) {
        list_remove(connections, old);
        connection_free(old);
    }
    struct connection *connection = allocate(sizeof *connection);
    *connection = (struct connection){task->process, descriptor, facts.st_ino, conversation_new()};
    list_append(connections, connection);
}

struct conversation *conversations_listening_at(const struct task *task, int descriptor)
{
    const struct connection *connection = find_by_descriptor(task, descriptor);
    return connection && conversation_listens(connection->conversation) ? connection->conversation
                                                                        : NULL;
}

const struct conversation *conversations_find(const struct process_tree *tree, ino_t socket)
{
    list_foreach (struct connection, connection, &tree->connections)
        if (connection->socket == socket)
            return connection->conversation;
    return NULL;
}

void conversations_release(struct process_tree *tree)
{
    list_release(&tree->connections, connection_free);
}
