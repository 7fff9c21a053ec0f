#include "harness/supervisor/tracee.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>

enum {
    SYSCALL_INSTRUCTION = 0x050f,
    SYSCALL_INSTRUCTION_SIZE = 2,
    RED_ZONE = 128,
    NATIVE_CODE_SEGMENT = 0x33,
};

bool tracee_get_call(pid_t thread, struct syscall *call)
{
    struct user_regs_struct r;
    if (ptrace(PTRACE_GETREGS, thread, 0, &r) < 0)
        return false;
    *call = (struct syscall){
        (long)r.orig_rax, {r.rdi, r.rsi, r.rdx, r.r10, r.r8, r.r9}, (long)r.rax, r};
    return true;
}

bool tracee_set_call(pid_t thread, const struct syscall *call)
{
    struct user_regs_struct r = call->registers;
    r.orig_rax = call->number;
    r.rax = call->result;
    r.rdi = call->arguments[0];
    r.rsi = call->arguments[1];
    r.rdx = call->arguments[2];
    r.r10 = call->arguments[3];
    r.r8 = call->arguments[4];
    r.r9 = call->arguments[5];
    return ptrace(PTRACE_SETREGS, thread, 0, &r) == 0;
}

static struct iovec remote(uint64_t address, size_t size)
{
    return (struct iovec){(void *)address, size}; /* NOLINT(performance-no-int-to-ptr) */
}

static ssize_t read_some(pid_t thread, uint64_t address, void *data, size_t size)
{
    struct iovec here = {data, size};
    struct iovec there = remote(address, size);
    return process_vm_readv(thread, &here, 1, &there, 1, 0);
}

bool tracee_read(pid_t thread, uint64_t address, void *data, size_t size)
{
    return read_some(thread, address, data, size) == (ssize_t)size;
}

size_t tracee_read_some(pid_t thread, uint64_t address, void *data, size_t size)
{
    ssize_t read = read_some(thread, address, data, size);
    return read > 0 ? (size_t)read : 0;
}

bool tracee_write(pid_t thread, uint64_t address, const void *data, size_t size)
{
    struct iovec here = {(void *)data, size};
    struct iovec there = remote(address, size);
    return process_vm_writev(thread, &here, 1, &there, 1, 0) == (ssize_t)size;
}

bool tracee_is_unreadable(pid_t thread)
{
    char byte;
    return read_some(thread, 0, &byte, 1) < 0 && errno == EPERM;
}

void tracee_read_text(pid_t thread, uint64_t address, char *text, size_t capacity)
{
    text[tracee_read_some(thread, address, text, capacity - 1)] = '\0';
}

void call_rewind(struct syscall *call)
{
    call->registers.rip -= SYSCALL_INSTRUCTION_SIZE;
    call->result = call->number;
}

uint64_t call_instruction(const struct syscall *call)
{
    return call->registers.rip;
}

uint64_t call_stack(const struct syscall *call)
{
    return call->registers.rsp;
}

void call_dwarf_registers(const struct syscall *call, uint64_t registers[DWARF_REGISTERS])
{
    const struct user_regs_struct *r = &call->registers;
    const uint64_t ordered[DWARF_REGISTERS] = {r->rax, r->rdx, r->rcx, r->rbx, r->rsi, r->rdi,
                                               r->rbp, r->rsp, r->r8,  r->r9,  r->r10, r->r11,
                                               r->r12, r->r13, r->r14, r->r15, r->rip};
    memcpy(registers, ordered, sizeof ordered);
}

uint64_t call_scratch(const struct syscall *call)
{
    return (call->registers.rsp - RED_ZONE - CALL_SCRATCH_SIZE) & ~UINT64_C(15);
}

bool call_is_native(const struct syscall *call)
{
    return call->registers.cs == NATIVE_CODE_SEGMENT;
}

/* Any other event, such as the thread's death, is left for the supervisor to collect. */
static bool run_to_call_boundary(pid_t thread)
{
    siginfo_t event = {0};
    return ptrace(PTRACE_SYSCALL, thread, 0, 0) == 0 &&
           waitid(P_PID, thread, &event, WEXITED | WSTOPPED | WNOWAIT | __WALL) == 0 &&
           event.si_code == CLD_TRAPPED && event.si_status == (SIGTRAP | 0x80);
}

/* Borrows the program's first instruction to make one call. */
static long make_call_at_entry(pid_t thread, const struct syscall *entry, struct syscall call)
{
    uint64_t address = call_instruction(entry);
    long code = ptrace(PTRACE_PEEKTEXT, thread, address, 0);
    if (ptrace(PTRACE_POKETEXT, thread, address, (code & ~0xffffL) | SYSCALL_INSTRUCTION) < 0)
        return -1;
    call.registers = entry->registers;
    call.result = call.number;
    bool entered = tracee_set_call(thread, &call) && run_to_call_boundary(thread);
    bool returned = entered && run_to_call_boundary(thread) && tracee_get_call(thread, &call);
    ptrace(PTRACE_POKETEXT, thread, address, code);
    tracee_set_call(thread, entry);
    return returned ? call.result : -1;
}

uint64_t tracee_map_at_exec(pid_t thread, size_t size)
{
    uint64_t blocked = 0;
    uint64_t everything = UINT64_MAX;
    struct syscall entry;
    if (!run_to_call_boundary(thread) || !tracee_get_call(thread, &entry))
        return 0;

    struct syscall map = {.number = SYS_mmap,
                          .arguments = {0, size, PROT_READ | PROT_WRITE | PROT_EXEC,
                                        MAP_PRIVATE | MAP_ANONYMOUS, UINT64_MAX, 0}};
    ptrace(PTRACE_GETSIGMASK, thread, sizeof blocked, &blocked);
    ptrace(PTRACE_SETSIGMASK, thread, sizeof everything, &everything);
    long address = make_call_at_entry(thread, &entry, map);
    ptrace(PTRACE_SETSIGMASK, thread, sizeof blocked, &blocked);
    return address > 0 ? (uint64_t)address : 0;
}
