/*
 * We take a copy of the socket's descriptor and of the bytes, and send them ourselves later. The
 * copy also keeps the connection open if the process closes it meanwhile, as the kernel would.
 */
#include "harness/supervisor/delays.h"

#include "harness/base/memory.h"
#include "harness/supervisor/syscalls.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_KEPT_BYTES = 256 << 20, LONGEST_STALL_MS = 10000 };

struct delay {
    int socket;
    ino_t inode;
    struct buffer bytes;
    size_t delivered;
    bool is_finished; /* the process has shut its side down, which must follow the bytes */
};

static struct delay *find_delay(const struct task *task, int descriptor)
{
    char link[64];
    struct stat facts;
    snprintf(link, sizeof link, "/proc/%d/fd/%d", task->thread, descriptor);
    if (stat(link, &facts) < 0 || !S_ISSOCK(facts.st_mode))
        return NULL;
    list_foreach (struct delay, delay, &task->tree->delays)
        if (delay->inode == facts.st_ino)
            return delay;
    return NULL;
}

static struct delay *add_delay(const struct task *task, int descriptor)
{
    int process = (int)syscall(SYS_pidfd_open, task->process, 0);
    if (process < 0)
        return NULL;
    int socket = (int)syscall(SYS_pidfd_getfd, process, descriptor, 0);
    close(process);
    if (socket < 0)
        return NULL;
    struct stat facts = {0};
    fstat(socket, &facts);
    struct delay *delay = allocate(sizeof *delay);
    *delay = (struct delay){.socket = socket, .inode = facts.st_ino};
    list_append(&task->tree->delays, delay);
    return delay;
}

static void delay_free(void *item)
{
    struct delay *delay = item;
    close(delay->socket);
    buffer_release(&delay->bytes);
    free(delay);
}

static bool copy_bytes(const struct task *task, uint64_t address, size_t size, struct buffer *bytes)
{
    if (size > MOST_KEPT_BYTES - bytes->size)
        return false;
    char *copy = allocate(size + 1);
    bool whole = !size || tracee_read(task->thread, address, copy, size);
    buffer_add(bytes, copy, size);
    free(copy);
    return whole;
}

/* Descriptors that travel with a message cannot be copied, nor can a batch of messages. */
static bool copy_message(const struct task *task, const struct syscall *call, struct buffer *bytes)
{
    struct msghdr message;
    if (syscalls_find(call->number)->verb != WRITES || call->number == SYS_sendmmsg ||
        (call->number == SYS_sendmsg &&
         (!tracee_read(task->thread, call->arguments[1], &message, sizeof message) ||
          message.msg_controllen)))
        return false;
    struct iovec parts[IOV_MAX];
    size_t count = syscall_find_bytes(task->thread, call, parts);
    for (size_t i = 0; i < count; i++)
        if (!copy_bytes(task, (uint64_t)parts[i].iov_base, parts[i].iov_len, bytes))
            return false;
    return count > 0;
}

bool delays_concern(const struct task *task, const struct syscall *call)
{
    const struct syscall_spec *spec = task->tree->delays.count ? syscalls_find(call->number) : NULL;
    return spec && (spec->verb == WRITES || spec->verb == COPIES || spec->verb == SHUTS_DOWN) &&
           find_delay(task, (int)call->arguments[spec->object.descriptor]);
}

static bool keep_shutdown(struct task *task, struct syscall *call)
{
    struct delay *delay = find_delay(task, (int)call->arguments[0]);
    int how = (int)call->arguments[1];
    if (!delay)
        return false;
    delay->is_finished |= how != SHUT_RD;
    task_answer(task, call, how == SHUT_WR ? 0 : shutdown(delay->socket, SHUT_RD));
    return true;
}

bool delays_keep(struct task *task, struct syscall *call)
{
    if (call->number == SYS_shutdown)
        return keep_shutdown(task, call);
    int descriptor = (int)call->arguments[0];
    struct buffer bytes = {0};
    struct delay *delay = NULL;
    if (copy_message(task, call, &bytes)) {
        delay = find_delay(task, descriptor);
        delay = delay ? delay : add_delay(task, descriptor);
    }
    bool is_kept = delay && delay->bytes.size + bytes.size <= MOST_KEPT_BYTES;
    if (is_kept) {
        buffer_add(&delay->bytes, buffer_text(&bytes), bytes.size);
        task_answer(task, call, (long)bytes.size);
    }
    buffer_release(&bytes);
    return is_kept;
}

/*
 * The peer may need us to serve its own calls before it reads on. What the sender adds meanwhile
 * joins the end of the bytes, so their order holds. A peer that stops reading is hung up on.
 */
static void deliver(struct supervisor *supervisor, struct delay *delay)
{
    for (int stalled_ms = 0; delay->delivered < delay->bytes.size;) {
        ssize_t sent = send(delay->socket, delay->bytes.data + delay->delivered,
                            delay->bytes.size - delay->delivered, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent > 0) {
            delay->delivered += (size_t)sent;
            stalled_ms = 0;
        } else if (errno != EAGAIN || stalled_ms++ == LONGEST_STALL_MS) {
            shutdown(delay->socket, SHUT_RDWR);
            return;
        } else {
            supervisor_serve(supervisor);
            poll(&(struct pollfd){.fd = delay->socket, .events = POLLOUT}, 1, 1);
        }
    }
    if (delay->is_finished)
        shutdown(delay->socket, SHUT_WR);
}

void delays_deliver(struct process_tree *tree)
{
    /* A socket that the watcher delays while we deliver waits for the next release. */
    for (size_t left = tree->delays.count, kept = 0; left && kept < tree->delays.count; left--) {
        struct delay *delay = tree->delays.items[kept];
        if (tree->keeps_delay && tree->keeps_delay(tree->context, delay->inode)) {
            kept++;
            continue;
        }
        deliver(tree->supervisor, delay);
        list_remove(&tree->delays, delay);
        delay_free(delay);
    }
}

void delays_drop(struct process_tree *tree)
{
    list_release(&tree->delays, delay_free);
}

bool process_tree_is_delayed(const struct process_tree *tree)
{
    return tree->delays.count > 0;
}
