/*
 * We take a copy of the socket's descriptor and of the bytes, and send them ourselves later. The
 * copy also keeps the connection open if the process closes it meanwhile, as the kernel would.
 */
#include "harness/supervisor/delays.h"

#include "harness/base/memory.h"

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
};

static struct delay *find_delay(const struct task *task, int descriptor)
{
    char link[64];
    struct stat facts;
    if (!task->family->delays.count)
        return NULL;
    snprintf(link, sizeof link, "/proc/%d/fd/%d", task->thread, descriptor);
    if (stat(link, &facts) < 0 || !S_ISSOCK(facts.st_mode))
        return NULL;
    list_foreach (struct delay, delay, &task->family->delays)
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
    list_append(&task->family->delays, delay);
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

static bool copy_parts(const struct task *task, uint64_t address, size_t count,
                       struct buffer *bytes)
{
    for (size_t i = 0; i < count; i++) {
        struct iovec part;
        if (!tracee_read(task->thread, address + i * sizeof part, &part, sizeof part) ||
            !copy_bytes(task, (uint64_t)part.iov_base, part.iov_len, bytes))
            return false;
    }
    return true;
}

static bool copy_message(const struct task *task, const struct call *call, struct buffer *bytes)
{
    const uint64_t *arguments = call->arguments;
    struct msghdr message;
    switch (call->number) {
    case SYS_write:
    case SYS_sendto:
        return copy_bytes(task, arguments[1], arguments[2], bytes);
    case SYS_writev:
        return copy_parts(task, arguments[1], arguments[2], bytes);
    case SYS_sendmsg:
        return tracee_read(task->thread, arguments[1], &message, sizeof message) &&
               !message.msg_controllen &&
               copy_parts(task, (uint64_t)message.msg_iov, message.msg_iovlen, bytes);
    default:
        return false;
    }
}

bool delays_concern(const struct task *task, const struct call *call)
{
    long number = call->number;
    return (number == SYS_write || number == SYS_writev || number == SYS_sendto ||
            number == SYS_sendmsg || number == SYS_sendfile) &&
           find_delay(task, (int)call->arguments[0]);
}

bool delays_keep(struct task *task, struct call *call)
{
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
}

void delays_deliver(struct family *family)
{
    /* A socket that the watcher delays while we deliver waits for the next release. */
    for (size_t left = family->delays.count; left && family->delays.count; left--) {
        struct delay *delay = family->delays.items[0];
        deliver(family->supervisor, delay);
        list_remove(&family->delays, delay);
        delay_free(delay);
    }
}

void delays_drop(struct family *family)
{
    list_release(&family->delays, delay_free);
}

bool family_is_delayed(const struct family *family)
{
    return family->delays.count > 0;
}
