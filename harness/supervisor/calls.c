/* Reads a stopped call as a step, asks the family's watcher about it, and does as told. */
#include "harness/supervisor/task.h"

#include "harness/base/memory.h"
#include "harness/supervisor/delays.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NONE = -1 };

/* Which arguments name what a call acts on: a descriptor, a path, or a path below a descriptor. */
static const struct shape {
    long call;
    enum step_kind kind;
    int descriptor;
    int path;
} shapes[] = {
    {SYS_write, STEP_WRITE, 0, NONE},        {SYS_writev, STEP_WRITE, 0, NONE},
    {SYS_pwrite64, STEP_WRITE, 0, NONE},     {SYS_pwritev, STEP_WRITE, 0, NONE},
    {SYS_pwritev2, STEP_WRITE, 0, NONE},     {SYS_sendto, STEP_WRITE, 0, NONE},
    {SYS_sendmsg, STEP_WRITE, 0, NONE},      {SYS_sendfile, STEP_WRITE, 0, NONE},
    {SYS_fsync, STEP_SYNC, 0, NONE},         {SYS_copy_file_range, STEP_WRITE, 2, NONE},
    {SYS_fdatasync, STEP_SYNC, 0, NONE},     {SYS_msync, STEP_SYNC, NONE, NONE},
    {SYS_ftruncate, STEP_TRUNCATE, 0, NONE}, {SYS_flock, STEP_LOCK, 0, NONE},
    {SYS_fcntl, STEP_LOCK, 0, NONE},         {SYS_open, STEP_CREATE, NONE, 0},
    {SYS_openat, STEP_CREATE, 0, 1},         {SYS_mkdir, STEP_CREATE, NONE, 0},
    {SYS_mkdirat, STEP_CREATE, 0, 1},        {SYS_rename, STEP_RENAME, NONE, 1},
    {SYS_renameat, STEP_RENAME, 2, 3},       {SYS_renameat2, STEP_RENAME, 2, 3},
    {SYS_link, STEP_LINK, NONE, 1},          {SYS_linkat, STEP_LINK, 2, 3},
    {SYS_symlink, STEP_LINK, NONE, 1},       {SYS_symlinkat, STEP_LINK, 1, 2},
    {SYS_unlink, STEP_REMOVE, NONE, 0},      {SYS_unlinkat, STEP_REMOVE, 0, 1},
    {SYS_rmdir, STEP_REMOVE, NONE, 0},
};

/* The path behind a descriptor, or something like "socket:[1234]". */
static void name_descriptor(const struct task *task, int descriptor, char name[PATH_MAX])
{
    char link[64];
    if (descriptor == AT_FDCWD)
        snprintf(link, sizeof link, "/proc/%d/cwd", task->thread);
    else
        snprintf(link, sizeof link, "/proc/%d/fd/%d", task->thread, descriptor);
    ssize_t size = readlink(link, name, PATH_MAX - 1);
    name[size > 0 ? size : 0] = '\0';
}

static void name_object(const struct task *task, const struct call *call, const struct shape *shape,
                        char name[PATH_MAX])
{
    int descriptor = shape->descriptor == NONE ? AT_FDCWD : (int)call->arguments[shape->descriptor];
    char path[PATH_MAX] = "";
    if (shape->path != NONE)
        tracee_read_text(task->thread, call->arguments[shape->path], path, sizeof path);
    name[0] = '\0';
    if (path[0] != '/')
        name_descriptor(task, descriptor, name);
    size_t used = strlen(name);
    snprintf(name + used, PATH_MAX - used, "%s%s", used && path[0] ? "/" : "", path);
}

static void add_payload(const struct task *task, uint64_t address, size_t size, struct step *step)
{
    size_t room = sizeof step->payload - step->payload_size;
    size = size < room ? size : room;
    if (tracee_read(task->thread, address, step->payload + step->payload_size, size))
        step->payload_size += size;
}

static void add_payload_parts(const struct task *task, uint64_t address, size_t count,
                              struct step *step)
{
    struct iovec parts[16];
    count = count < COUNT_OF(parts) ? count : COUNT_OF(parts);
    if (tracee_read(task->thread, address, parts, count * sizeof parts[0]))
        for (size_t i = 0; i < count; i++)
            add_payload(task, (uint64_t)parts[i].iov_base, parts[i].iov_len, step);
}

static void read_payload(const struct task *task, const struct call *call, struct step *step)
{
    const uint64_t *arguments = call->arguments;
    struct msghdr message;
    switch (call->number) {
    case SYS_write:
    case SYS_pwrite64:
    case SYS_sendto:
        add_payload(task, arguments[1], arguments[2], step);
        break;
    case SYS_writev:
    case SYS_pwritev:
    case SYS_pwritev2:
        add_payload_parts(task, arguments[1], arguments[2], step);
        break;
    case SYS_sendmsg:
        if (tracee_read(task->thread, arguments[1], &message, sizeof message))
            add_payload_parts(task, (uint64_t)message.msg_iov, message.msg_iovlen, step);
        break;
    default:
        break;
    }
}

static void describe_lock(const struct task *task, const struct call *call, struct step *step)
{
    struct flock lock = {0};
    if (call->number == SYS_fcntl)
        tracee_read(task->thread, call->arguments[2], &lock, sizeof lock);
    else if (call->arguments[1] & (LOCK_UN | LOCK_EX))
        lock.l_type = call->arguments[1] & LOCK_UN ? F_UNLCK : F_WRLCK;
    step->kind = lock.l_type == F_UNLCK ? STEP_UNLOCK : STEP_LOCK;
    /* Which byte is locked can vary from one request to the next; the kind of lock does not. */
    if (lock.l_type == F_RDLCK)
        strcpy(step->detail, "shared");
}

static bool is_stored_file(const char *path)
{
    return path[0] == '/' && !text_starts(path, "/proc/") && !text_starts(path, "/sys/") &&
           (!text_starts(path, "/dev/") || text_starts(path, "/dev/shm/"));
}

/* A plain O_CREAT changes something only where the file is not there yet. */
static bool only_opens(const struct call *call, const char *path)
{
    if (call->number != SYS_open && call->number != SYS_openat)
        return false;
    uint64_t flags = call->arguments[call->number == SYS_open ? 1 : 2];
    return !(flags & (O_EXCL | O_TRUNC)) && access(path, F_OK) == 0;
}

static enum finding describe(struct task *task, const struct call *call, struct step *step)
{
    const struct shape *shape = shapes;
    while (shape->call != call->number)
        if (++shape == shapes + COUNT_OF(shapes))
            return NO_STEP;
    step->kind = shape->kind;
    name_object(task, call, shape, step->object);
    if (shape->kind == STEP_WRITE && text_starts(step->object, "socket:[")) {
        read_payload(task, call, step);
        return sockets_describe_write(task, call, step);
    }
    if (!is_stored_file(step->object) || only_opens(call, step->object))
        return NO_STEP;
    if (shape->kind == STEP_LOCK)
        describe_lock(task, call, step);
    read_payload(task, call, step);
    return IS_STEP;
}

static void report_failure(struct task *task, struct call *call)
{
    *call = task->entered;
    call->result = -task->forced_errno;
}

static void fail(struct task *task, struct call *call, enum step_kind kind)
{
    task->forced_errno = step_kind_errno(kind);
    if (kind == STEP_SEND || kind == STEP_ANSWER) {
        /* The connection must really break, or the caller would wait on it for a reply. */
        struct call hang_up = *call;
        hang_up.number = SYS_shutdown;
        hang_up.arguments[1] = SHUT_RDWR;
        task_go_and_return(task, call, &hang_up, report_failure);
    } else {
        task_answer(task, call, -task->forced_errno);
    }
}

/* A send must not overtake bytes that are kept back on its socket. */
static void let_go(struct task *task, struct call *call)
{
    if (delays_concern(task, call))
        task->held = !delays_keep(task, call);
    else
        task_go(task);
}

static void carry_out(struct task *task, struct call *call, const struct step *step)
{
    struct family *family = task->family;
    switch (family->watcher(family->context, family, step)) {
    case STEP_GOES:
        let_go(task, call);
        break;
    case STEP_IS_DELAYED:
        task->held = step->kind != STEP_SEND || !delays_keep(task, call);
        break;
    case STEP_IS_HELD:
        task->held = true;
        break;
    case STEP_FAILS:
        fail(task, call, step->kind);
        break;
    case STEP_SEEMS_FAILED:
        task->forced_errno = EIO;
        task_go_and_return(task, call, NULL, report_failure);
        break;
    }
}

static bool is_watched(const struct family *family)
{
    return family->watcher && (!family->attends || family->attends(family->context, family));
}

void calls_serve(struct task *task, struct call *call)
{
    struct step step;
    memset(&step, 0, offsetof(struct step, payload));
    step.process = task->process;
    step.thread = task->thread;

    /* Connections are noted even while nobody watches, since they are used later. */
    enum finding finding = NO_STEP;
    if (call->number == SYS_connect)
        finding = sockets_describe_connect(task, call, &step);
    else if (is_watched(task->family))
        finding = describe(task, call, &step);

    if (finding == IS_STEP && task->family->watcher)
        carry_out(task, call, &step);
    else if (finding != STILL_ASKING)
        let_go(task, call);
}
