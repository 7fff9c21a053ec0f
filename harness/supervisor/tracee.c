#include "harness/supervisor/tracee.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

/* Code may keep data this far below its stack pointer: x86-64's red zone, or Go's on arm64. */
enum { RED_ZONE = 128 };

static const uint8_t syscall_instruction[] = SYSCALL_INSTRUCTION;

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

bool tracee_write_code(pid_t thread, uint64_t address, const void *code, size_t size)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/mem", thread);
    int memory = open(path, O_WRONLY | O_CLOEXEC);
    if (memory < 0)
        return false;
    bool is_written = pwrite(memory, code, size, (off_t)address) == (ssize_t)size;
    close(memory);
    return is_written;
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
    call_make_at(call, call_instruction(call) - sizeof syscall_instruction);
}

uint64_t call_scratch(const struct syscall *call)
{
    return (call_stack(call) - RED_ZONE - CALL_SCRATCH_SIZE) & ~UINT64_C(15);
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
    long borrowed = code;
    memcpy(&borrowed, syscall_instruction, sizeof syscall_instruction);
    if (ptrace(PTRACE_POKETEXT, thread, address, borrowed) < 0)
        return -1;
    call.registers = entry->registers;
    call_make_at(&call, address);
    bool entered = tracee_set_return(thread, &call) && run_to_call_boundary(thread);
    bool returned = entered && run_to_call_boundary(thread) && tracee_get_return(thread, 0, &call);
    ptrace(PTRACE_POKETEXT, thread, address, code);
    tracee_set_return(thread, entry);
    return returned ? call.result : -1;
}

uint64_t tracee_map_at_exec(pid_t thread, size_t size)
{
    uint64_t blocked = 0;
    uint64_t everything = UINT64_MAX;
    struct syscall entry;
    if (!run_to_call_boundary(thread) || !tracee_get_return(thread, 0, &entry))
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
