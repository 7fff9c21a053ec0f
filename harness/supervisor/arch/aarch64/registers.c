/*
 * On arm64 a program puts a call's number in x8 and its arguments in x0 to x5, and the result
 * replaces x0. The kernel keeps its own copies of the number, which a tracer can set, and of the
 * first argument, which it cannot set at a return.
 *
 * At a return the kernel shows a flag in x7, and afterwards puts the true value back over whatever
 * we wrote. So registers that were read at a return must be written back only at a return.
 */
#include "harness/supervisor/arch.h"

#include <elf.h>
#include <errno.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <time.h>

enum { NUMBER_REGISTER = 8, LINK_REGISTER = 30 };

/* Missing from the C library's headers. */
enum { STREAMING_VECTORS = 0x40b, VECTORS_ARE_IN_USE = 1 };

static const uint8_t svc[] = SYSCALL_INSTRUCTION;

/* Returns how many bytes the kernel gave. */
static size_t read_set(pid_t thread, long set, void *data, size_t size)
{
    struct iovec place = {data, size};
    return ptrace(PTRACE_GETREGSET, thread, set, &place) == 0 ? place.iov_len : 0;
}

static bool write_set(pid_t thread, long set, void *data, size_t size)
{
    return ptrace(PTRACE_SETREGSET, thread, set, &(struct iovec){data, size}) == 0;
}

bool tracee_get_call(pid_t thread, struct syscall *call)
{
    int number;
    *call = (struct syscall){0};
    struct user_regs_struct *r = &call->registers.general;
    size_t size = read_set(thread, NT_PRSTATUS, r, sizeof *r);
    if (!size || !read_set(thread, NT_ARM_SYSTEM_CALL, &number, sizeof number))
        return false;
    call->number = number;
    memcpy(call->arguments, r->regs, sizeof call->arguments);
    call->result = (long)r->regs[0];
    call->registers.is_native = size == sizeof *r;
    return true;
}

static bool write_call(pid_t thread, const struct syscall *call, uint64_t x0)
{
    int number = (int)call->number;
    struct user_regs_struct r = call->registers.general;
    memcpy(r.regs, call->arguments, sizeof call->arguments);
    r.regs[0] = x0;
    if (number >= 0)
        r.regs[NUMBER_REGISTER] = number; /* for when the call is restarted */
    return write_set(thread, NT_PRSTATUS, &r, sizeof r) &&
           write_set(thread, NT_ARM_SYSTEM_CALL, &number, sizeof number);
}

bool tracee_set_call(pid_t thread, const struct syscall *call)
{
    return write_call(thread, call, call->number < 0 ? (uint64_t)call->result : call->arguments[0]);
}

bool tracee_get_return(pid_t thread, uint64_t first_argument, struct syscall *call)
{
    if (!tracee_get_call(thread, call))
        return false;
    call->arguments[0] = first_argument;
    return true;
}

bool tracee_set_return(pid_t thread, const struct syscall *call)
{
    return write_call(thread, call, call->result);
}

static bool is_svc_at(pid_t thread, uint64_t address)
{
    long code = ptrace(PTRACE_PEEKTEXT, thread, address, 0);
    return memcmp(&code, svc, sizeof svc) == 0;
}

/* The code that a sleep returns when it is to be restarted. The kernel does not show it. */
static long restart_code_of(const struct syscall *call)
{
    int operation = (int)call->arguments[1] & FUTEX_CMD_MASK;
    switch (call->number) {
    case SYS_ppoll:
    case SYS_pselect6:
    case SYS_rt_sigsuspend:
    case SYS_msgrcv:
    case SYS_msgsnd:
        return RESTART_UNLESS_HANDLED;
    case SYS_clock_nanosleep:
        return call->arguments[1] & TIMER_ABSTIME ? RESTART_UNLESS_HANDLED : RESTART_WHERE_LEFT;
    case SYS_nanosleep:
    case SYS_restart_syscall:
        return RESTART_WHERE_LEFT;
    case SYS_futex:
        if (operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET)
            return RESTART_ALWAYS;
        return call->arguments[3] ? RESTART_WHERE_LEFT : RESTART_IF_HANDLER_ASKS;
    case SYS_clone:
    case SYS_clone3:
    case SYS_execve:
    case SYS_execveat:
        return RESTART_ALWAYS;
    default:
        return RESTART_IF_HANDLER_ASKS;
    }
}

/*
 * Before this stop the kernel forgets the call, and winds the thread back to the call's instruction
 * if it is to be restarted. Here that is undone, so that the thread reads as it did at the return.
 */
bool tracee_get_interrupted(pid_t thread, const struct syscall *seen, struct syscall *call)
{
    if (!tracee_get_call(thread, call))
        return false;
    struct user_regs_struct *r = &call->registers.general;
    call->registers.is_at_interrupt = true;
    if (seen->number < 0 || (long)r->regs[NUMBER_REGISTER] != seen->number ||
        memcmp(&r->regs[1], &seen->arguments[1], sizeof seen->arguments - sizeof r->regs[0]) != 0)
        return true;
    if (r->regs[0] == seen->arguments[0] && is_svc_at(thread, r->pc)) {
        r->pc += sizeof svc;
        call->result = restart_code_of(seen);
    } else if (call->result != -EINTR || !is_svc_at(thread, r->pc - sizeof svc)) {
        return true;
    }
    call->number = seen->number;
    call->arguments[0] = seen->arguments[0];
    return true;
}

static bool is_to_restart(const struct syscall *call)
{
    return call->number >= 0 && call->result >= RESTART_WHERE_LEFT &&
           call->result <= RESTART_IF_HANDLER_ASKS;
}

bool tracee_set_interrupted(pid_t thread, const struct syscall *call)
{
    struct syscall left = *call;
    if (is_to_restart(call))
        call_make_at(&left, call_instruction(call) - sizeof svc);
    left.number = -1;
    return write_call(thread, &left, left.result);
}

/*
 * By an interrupt the kernel has already chosen how to restart. At a return it has not, but it will
 * use its own copy of the first argument, which on newer kernels follows what we set at the start.
 */
bool call_cannot_restart(const struct syscall *found, const struct syscall *wanted)
{
    return is_to_restart(wanted) &&
           (found->registers.is_at_interrupt ? wanted->result != found->result
                                             : wanted->arguments[0] != found->arguments[0]);
}

/* A call keeps only the first 128 bits of each. With SVE, even memcpy holds data in the rest. */
void tracee_save_vectors(pid_t thread, struct vectors *vectors)
{
    static const long sets[] = {STREAMING_VECTORS, NT_ARM_SVE};
    vectors->set = 0;
    for (size_t i = 0; i < sizeof sets / sizeof *sets && !vectors->set; i++)
        if (read_set(thread, sets[i], &vectors->saved, sizeof vectors->saved) &&
            vectors->saved.flags & VECTORS_ARE_IN_USE)
            vectors->set = sets[i];
}

void tracee_restore_vectors(pid_t thread, struct vectors *vectors)
{
    if (vectors->set)
        write_set(thread, vectors->set, &vectors->saved, vectors->saved.size);
}

void call_make_at(struct syscall *call, uint64_t instruction)
{
    call->registers.general.pc = instruction;
    call->registers.general.regs[NUMBER_REGISTER] = call->number;
    call->result = (long)call->arguments[0];
    call->number = -1; /* so that the kernel restarts nothing */
}

uint64_t call_instruction(const struct syscall *call)
{
    return call->registers.general.pc;
}

uint64_t call_stack(const struct syscall *call)
{
    return call->registers.general.sp;
}

bool call_is_native(const struct syscall *call)
{
    return call->registers.is_native;
}

void call_dwarf_registers(const struct syscall *call, uint64_t registers[DWARF_REGISTERS])
{
    const struct user_regs_struct *r = &call->registers.general;
    memcpy(registers, r->regs, sizeof r->regs);
    registers[LINK_REGISTER + 1] = r->sp;
}

uint64_t tracee_signature_bits(pid_t thread)
{
    struct {
        uint64_t of_data, of_code;
    } bits = {0};
    read_set(thread, NT_ARM_PAC_MASK, &bits, sizeof bits);
    return bits.of_code;
}
