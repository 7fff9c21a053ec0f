/* Reads a stopped call as a step, asks the process tree's watcher about it, and does as told. */
#include "harness/supervisor/task.h"

#include "harness/protocols/conversation.h"
#include "harness/supervisor/delays.h"
#include "harness/supervisor/guarding.h"
#include "harness/supervisor/syscalls.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static void read_payload(const struct task *task, const struct syscall *call, struct step *step)
{
    struct iovec parts[IOV_MAX];
    size_t count = syscall_find_bytes(task->thread, call, parts);
    for (size_t i = 0; i < count && step->payload_size < sizeof step->payload; i++) {
        size_t room = sizeof step->payload - step->payload_size;
        size_t size = parts[i].iov_len < room ? parts[i].iov_len : room;
        if (tracee_read(task->thread, (uint64_t)parts[i].iov_base,
                        step->payload + step->payload_size, size))
            step->payload_size += size;
    }
}

static void describe_lock(const struct task *task, const struct syscall *call, struct step *step)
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

/* A plain O_CREAT changes something only where the file is not there yet. */
static bool open_changes(int flags, const char *path)
{
    if (flags & O_PATH)
        return false;
    return flags & O_TRUNC || (flags & O_TMPFILE) == O_TMPFILE ||
           (flags & O_CREAT && (flags & O_EXCL || access(path, F_OK) != 0));
}

static bool keeps_id(uint64_t wanted, unsigned present)
{
    return (unsigned)wanted == present || (int)wanted == -1;
}

/*
 * An attribute can be a record, as a claim file's time is. It is none where nobody can look it up,
 * as on a worker's nameless heartbeat file, or where the call leaves it as it was.
 */
static bool describe_attribute(const struct syscall_spec *spec, const struct syscall *call,
                               struct step *step)
{
    static const char *const names[] = {[SETS_MODE] = "mode",
                                        [SETS_OWNER] = "owner",
                                        [SETS_TIMES] = "times",
                                        [SETS_XATTR] = "xattr"};
    const uint64_t *values = syscall_values(spec, call);
    struct stat facts;
    snprintf(step->detail, sizeof step->detail, "%s", names[spec->verb]);
    if (stat(step->object, &facts) < 0)
        return false;
    if (spec->verb == SETS_MODE)
        return (values[0] ^ facts.st_mode) & ALLPERMS;
    return spec->verb != SETS_OWNER || !keeps_id(values[0], facts.st_uid) ||
           !keeps_id(values[1], facts.st_gid);
}

/* A mapping's file is not looked up, so msync is generously taken to sync all files. */
static enum sync_reach reach_of(const struct syscall *call)
{
    switch (call->number) {
    case SYS_fsync:
    case SYS_fdatasync:
        return SYNCS_OBJECT;
    case SYS_pwritev2:
        return call->arguments[5] & (RWF_DSYNC | RWF_SYNC) ? SYNCS_OBJECT : SYNCS_NOTHING;
    case SYS_sync:
    case SYS_syncfs:
    case SYS_msync:
        return SYNCS_EVERYTHING;
    default:
        return SYNCS_NOTHING;
    }
}

static enum finding describe(struct task *task, const struct syscall_spec *spec,
                             const struct syscall *call, struct step *step)
{
    static const enum step_kind kinds[] = {
        [OPENS] = STEP_CREATE,         [WRITES] = STEP_WRITE,         [COPIES] = STEP_WRITE,
        [RESIZES] = STEP_TRUNCATE,     [MAKES] = STEP_CREATE,         [LINKS] = STEP_LINK,
        [RENAMES] = STEP_RENAME,       [REMOVES] = STEP_REMOVE,       [SETS_MODE] = STEP_ATTRIBUTE,
        [SETS_OWNER] = STEP_ATTRIBUTE, [SETS_TIMES] = STEP_ATTRIBUTE, [SETS_XATTR] = STEP_ATTRIBUTE,
        [SYNCS] = STEP_SYNC,           [LOCKS] = STEP_LOCK,
    };
    if (spec->verb == MAPS)
        shared_memory_note_mapping(task, (int)call->arguments[spec->object.descriptor]);
    if (spec->verb == MAPS || spec->verb == SHUTS_DOWN)
        return NO_STEP;
    int flags = spec->verb == OPENS ? syscall_open_flags(task->thread, spec, call) : 0;
    if (spec->verb == OPENS && !(flags & (O_CREAT | O_TRUNC | O_TMPFILE)))
        return NO_STEP;
    step->kind = kinds[spec->verb];
    syscall_name(task->thread, call, spec->object, step->object);
    if (!step->object[0])
        task_note_if_unreadable(task); /* it may be gone before anybody asks */
    bool is_sent = step->kind == STEP_WRITE && text_starts(step->object, "socket:[");
    if (!is_sent && !path_is_stored(step->object))
        return NO_STEP;
    if (spec->verb == WRITES)
        read_payload(task, call, step);
    if (is_sent)
        return sockets_describe_write(task, (int)call->arguments[spec->object.descriptor], call,
                                      step);
    step->syncs = reach_of(call);
    if (step->kind == STEP_WRITE)
        step->descriptor = (int)call->arguments[spec->object.descriptor];
    if (step->kind == STEP_RENAME)
        syscall_name(task->thread, call, spec->source, step->source);
    if (spec->verb == OPENS)
        return open_changes(flags, step->object) ? IS_STEP : NO_STEP;
    if (step->kind == STEP_ATTRIBUTE)
        return describe_attribute(spec, call, step) ? IS_STEP : NO_STEP;
    if (step->kind == STEP_LOCK)
        describe_lock(task, call, step);
    return IS_STEP;
}

static void report_failure(struct task *task, struct syscall *call)
{
    *call = task->entered;
    call->result = -task->forced_errno;
}

static void fail(struct task *task, struct syscall *call, enum step_kind kind)
{
    task->forced_errno = step_kind_errno(kind);
    if (kind == STEP_SEND || kind == STEP_ANSWER) {
        /* The connection must really break, or the caller would wait on it for a reply. */
        struct syscall hang_up = *call;
        hang_up.number = SYS_shutdown;
        hang_up.arguments[0] = call->arguments[syscalls_find(call->number)->object.descriptor];
        hang_up.arguments[1] = SHUT_RDWR;
        task_go_and_return(task, call, &hang_up, report_failure);
    } else {
        task_answer(task, call, -task->forced_errno);
    }
}

static void report_count(struct task *task, struct syscall *call)
{
    long written = call->result;
    *call = task->entered;
    call->result = written;
}

/* The call becomes a plain write of half of its first part, at the same place in the file. */
static void cut_short(struct task *task, struct syscall *call)
{
    struct iovec parts[IOV_MAX];
    size_t count = syscall_find_bytes(task->thread, call, parts);
    size_t first = 0;
    while (first + 1 < count && !parts[first].iov_len)
        first++;
    bool has_flags = call->number == SYS_pwritev2 && call->arguments[5];
    if (!count || has_flags) {
        task_go(task);
        return;
    }
    bool has_offset = call->number != SYS_write && call->number != SYS_writev &&
                      (int64_t)call->arguments[3] != -1;
    struct syscall shorter = *call;
    shorter.number = has_offset ? SYS_pwrite64 : SYS_write;
    shorter.arguments[1] = (uint64_t)parts[first].iov_base;
    shorter.arguments[2] = (parts[first].iov_len + 1) / 2;
    task_go_and_return(task, call, &shorter, report_count);
}

/* A held call is served again, so a send is noted only as it is made. `step` may lack its bytes. */
static void overhear(const struct task *task, const struct syscall *call, struct step *step)
{
    const struct syscall_spec *spec = syscalls_find(call->number);
    struct conversation *conversation =
        spec->verb == WRITES
            ? conversations_listening_at(task, (int)call->arguments[spec->object.descriptor])
            : NULL;
    if (!conversation)
        return;
    if (!step->payload_size)
        read_payload(task, call, step);
    conversation_note(conversation, step->payload, step->payload_size);
}

static void delay(struct task *task, struct syscall *call, struct step *step)
{
    struct syscall made = *call; /* keeping its bytes back turns it into no call at all */
    task->held = !delays_keep(task, call);
    if (!task->held)
        overhear(task, &made, step);
}

/* A send must not overtake bytes that are kept back on its socket. */
static void let_go(struct task *task, struct syscall *call, struct step *step)
{
    if (delays_concern(task, call)) {
        delay(task, call, step);
    } else if (task->tree->supervisor->skips_syncs && syscalls_find(call->number)->verb == SYNCS) {
        task_answer(task, call, 0);
    } else {
        overhear(task, call, step);
        task_go(task);
    }
}

static void carry_out(struct task *task, struct syscall *call, struct step *step)
{
    struct process_tree *tree = task->tree;
    switch (tree->watcher(tree->context, tree, step)) {
    case STEP_GOES:
        let_go(task, call, step);
        break;
    case STEP_IS_DELAYED:
        task->held = true;
        if (step->kind >= STEP_SEND)
            delay(task, call, step);
        break;
    case STEP_IS_HELD:
        task->held = true;
        break;
    case STEP_FAILS:
        fail(task, call, step->kind);
        break;
    case STEP_IS_CUT_SHORT:
        cut_short(task, call);
        break;
    case STEP_SEEMS_FAILED:
        task->forced_errno = EIO;
        task_go_and_return(task, call, NULL, report_failure);
        break;
    }
}

/* The watcher sees the attempt and may hold it, but nothing that it says lets it through. */
static void bar(struct task *task, struct syscall *call, const struct step *step)
{
    struct process_tree *tree = task->tree;
    task->held = tree->watcher && tree->watcher(tree->context, tree, step) == STEP_IS_HELD;
    if (!task->held)
        task_answer(task, call, -ECONNREFUSED);
}

/* TCP Fast Open connects by sending. Told that it is not supported, a client calls connect. */
static bool connects_by_sending(const struct syscall *call)
{
    return ((call->number == SYS_sendto || call->number == SYS_sendmmsg) &&
            call->arguments[3] & MSG_FASTOPEN) ||
           (call->number == SYS_sendmsg && call->arguments[2] & MSG_FASTOPEN);
}

static bool is_watched(const struct process_tree *tree)
{
    return tree->watcher && (!tree->attends || tree->attends(tree->context, tree));
}

void supervisor_skip_syncs(struct supervisor *supervisor, bool skips)
{
    supervisor->skips_syncs = skips;
}

void calls_serve(struct task *task, struct syscall *call)
{
    const struct syscall_spec *spec = syscalls_find(call->number);
    if (!spec) {
        task_go(task);
        return;
    }
    if (connects_by_sending(call)) {
        task_answer(task, call, -EOPNOTSUPP);
        return;
    }
    timed_files_note(task, spec, call);
    if (guard_serve_file_call(task, spec, call))
        return;
    struct step step;
    memset(&step, 0, offsetof(struct step, payload));
    step.process = task->process;
    step.thread = task->thread;

    /* Connections are noted even while nobody watches, since they are used later. */
    enum finding finding = NO_STEP;
    if (spec->verb == CONNECTS)
        finding = sockets_describe_connect(task, call, &step);
    else if (is_watched(task->tree))
        finding = describe(task, spec, call, &step);

    if (finding == IS_BARRED)
        bar(task, call, &step);
    else if (finding == IS_STEP && task->tree->watcher)
        carry_out(task, call, &step);
    else if (finding != STILL_ASKING)
        let_go(task, call, &step);
}
